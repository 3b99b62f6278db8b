// A visitor's text is still theirs after it has been in the database. This finds, column by column, what visitors' requests
// store, so that the search for a text's origin can go on from a query to the writes behind it. What only the staff can
// write is left out: `raw(page.html)` is how their pages are shown.

import { getOrAdd } from "../../context/maps.ts";
import type { Node } from "../../syntax/ast.ts";
import type { Typer } from "../check/typer.ts";
import { type Clauses, type ColumnName, columnNamed, type Phrase, statementsAt } from "../database/clauses.ts";
import { append } from "../graph/graph.ts";
import { visitorsReach } from "../guards/visitors.ts";
import { oncePerProgram } from "../program/analysis.ts";
import type { Part, Path } from "./parts.ts";

/** Whether the value may hold the text of the columns and placeholders in it. A count does not, nor does a subquery. */
const passesTextOn = ({ words }: Phrase): boolean =>
  !words.some((word) => /^(?:count|sum|avg|length|where|select)$/.test(word));

/** For each table, the values that go into each column. */
const storedByVisitors = oncePerProgram((analysis) => {
  const tables = new Map<string, Map<string | number, Part[]>>();
  for (const edge of analysis.graph.edges)
    for (const { written, stores } of statementsAt(analysis, edge.node)) {
      if (written === null || !visitorsReach(analysis)(edge)) continue;
      const columns = getOrAdd(tables, written, () => new Map());
      for (const { column, value } of stores)
        for (const one of passesTextOn(value) ? value.values : []) append(columns, column, one);
    }
  return tables;
});

/** The columns that a field of the row is made from, or with no field, that the whole row is. */
function columnsBehind({ results }: Clauses, field: string | undefined): ColumnName[] {
  const named = results.filter(({ words }) => field === undefined || words.at(-1) === field);
  if (named.length > 0) return named.filter(passesTextOn).flatMap(({ columns }) => columns);
  const stars = results.filter(({ text }) => text === "*").flatMap(({ columns }) => columns);
  return stars.map(({ tables }) => ({ tables, name: `${field}` }));
}

/** What visitors store in each of the columns that a part of a query's result may come from. */
export function visitorsValuesBehind({ analysis, database }: Typer, query: Node, path: Path): (readonly Part[])[] {
  const field = path.find((step) => step.startsWith("."))?.slice(1);
  const shapeOf = (table: string) =>
    database.possible[0]?.inspection.tables.find(({ name }) => name.toLowerCase() === table);
  const valuesIn = (table: string, wanted: string) =>
    [...(storedByVisitors(analysis).get(table) ?? [])].flatMap(([column, values]) => {
      // With no schema, a value of an insert that lists no columns may go into any.
      const name = columnNamed(shapeOf(table), column) ?? wanted;
      return wanted === "*" || name === wanted ? [values] : [];
    });
  return statementsAt(analysis, query)
    .flatMap((statement) => columnsBehind(statement, field?.toLowerCase()))
    .flatMap(({ tables, name }) => tables.flatMap((table) => valuesIn(table, name)));
}
