// A visitor's text is still theirs after it has been in the database. This finds, column by column, what visitors' requests
// store, so that the search for a text's origin can go on from a query to the writes behind it. What only the staff can
// write is left out: `raw(page.html)` is how their pages are shown.

import { getOrAdd } from "../../context/maps.ts";
import type { Node } from "../../syntax/ast.ts";
import { type Clauses, statementsAt } from "../database/clauses.ts";
import { append } from "../graph/graph.ts";
import { runByVisitors } from "../guards/visitors.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import type { Part, Path } from "./parts.ts";

/** For each table, the values that go into each column. Those of an insert that lists no columns are under null. */
const storedByVisitors = oncePerProgram((analysis) => {
  const tables = new Map<string, Map<string | null, Part[]>>();
  for (const { node, from } of analysis.graph.edges)
    for (const { written, stores } of statementsAt(analysis, node)) {
      if (written === null || !runByVisitors(analysis).has(from)) continue;
      const columns = getOrAdd(tables, written, () => new Map());
      for (const { column, value } of stores) for (const one of value.values) append(columns, column, one);
    }
  return tables;
});

/** The words of the results that a field of the row is made from. `*` stands for every column. */
function wordsBehind({ results }: Clauses, field: string | undefined): string[] {
  const named = results.filter(({ words }) => field === undefined || words.at(-1) === field);
  const words = named.filter(({ words }) => words[0] !== "count").flatMap(({ words }) => words);
  return field !== undefined && named.length === 0 ? [field] : words;
}

/** What visitors store in each of the columns that a part of a query's result may come from. */
export function visitorsValuesBehind(analysis: ProgramAnalysis, query: Node, path: Path): (readonly Part[])[] {
  const field = path.find((step) => step.startsWith("."))?.slice(1);
  return statementsAt(analysis, query).flatMap((statement) => {
    const words = wordsBehind(statement, field?.toLowerCase());
    const isRead = (column: string | null) =>
      words.includes("*") || (column === null ? words.length > 0 : words.includes(column));
    const columns = statement.tables.flatMap((table) => [...(storedByVisitors(analysis).get(table) ?? [])]);
    return columns.filter(([column]) => isRead(column)).map(([, values]) => values);
  });
}
