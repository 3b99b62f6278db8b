// An insert stores null for an optional field that its record leaves out. An update does not, since that would erase what
// the row holds, and nor does a key that no type declares, which may be misspelt.

import type { Expr } from "../../syntax/ast.ts";
import { Typer } from "../check/typer.ts";
import { append } from "../graph/graph.ts";
import { oncePerProgram } from "../program/analysis.ts";
import { NULL } from "../program/kinds.ts";
import { statementsAt } from "./clauses.ts";

/** For each record that fills an insert's `:name` placeholders, the keys that it may lack. */
export const optionalFieldsInserted = oncePerProgram((analysis): ReadonlyMap<Expr, string[]> => {
  const found = new Map<Expr, string[]>();
  const statements = analysis.graph.edges.flatMap(({ node }) => statementsAt(analysis, node));
  const inserts = statements.filter(({ verb, whole }) => verb === "insert" && !whole.words.includes("update"));
  let typer: Typer | undefined;
  for (const { of, path } of inserts.flatMap(({ whole }) => whole.values)) {
    const key = path[0]?.startsWith(".") ? path[0].slice(1) : null;
    if (key === null) continue;
    typer ??= new Typer(analysis);
    if ((typer.of(of).fields?.get(key)?.().kinds ?? 0) & NULL) append(found, of, key);
  }
  return found;
});
