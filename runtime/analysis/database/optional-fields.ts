// An insert stores null for an optional field that its record leaves out. An update does not, since that would erase what
// the row holds, and nor does a key that no type declares, which may be misspelt.

import type { Node } from "../../syntax/ast.ts";
import { Typer } from "../check/typer.ts";
import { append } from "../graph/graph.ts";
import { oncePerProgram } from "../program/analysis.ts";
import { NULL } from "../program/kinds.ts";
import { statementAt } from "./clauses.ts";

/** For each call that fills an insert's `:name` placeholders from a record, the keys that the record may lack. */
export const optionalFieldsInserted = oncePerProgram((analysis): ReadonlyMap<Node, string[]> => {
  const found = new Map<Node, string[]>();
  // The checker's own types are not at hand, since a program may run without the check.
  let typer: Typer | undefined;
  for (const node of new Set(analysis.graph.edges.map((edge) => edge.node))) {
    const { verb, whole } = statementAt(analysis, node, "db.exec", "db.one", "db.query") ?? {};
    if (verb !== "insert" || !whole || /^insert or replace |do update /.test(whole.text)) continue;
    for (const { of, path } of whole.values.filter(({ path }) => path.length > 0)) {
      typer ??= new Typer(analysis);
      const key = path[0].slice(1);
      if ((typer.of(of).fields?.get(key)?.().kinds ?? 0) & NULL) append(found, node, key);
    }
  }
  return found;
});
