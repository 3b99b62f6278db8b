// An annotation tests a record's fields and their types, but only building the record checks its `where` limits:
//
//   type Order = { quantity: int where { min: 1 } }
//   fn place(order: Order) = ...
//   route POST /orders = place(request.json)      // takes a quantity of -5

import type { Expr } from "../../syntax/ast.ts";
import type { Rule } from "../check/checker.ts";
import { definitionOf, entryOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { findOwn } from "../program/exits.ts";
import { enclosing } from "../program/parents.ts";
import { guardIneffective } from "./catalogue.ts";
import { supplierOf } from "./matches.ts";

/** Whether it is the request's body, or a map that takes one of these fields from the request. */
function holdsRequest(analysis: ProgramAnalysis, given: Expr, fields: readonly string[]): boolean {
  const isBody = given.kind === "field" && ["json", "form", "query"].includes(given.name);
  const values = isBody ? [given] : fields.flatMap((name) => entryOf(given, name) ?? []);
  return values.some((value) => supplierOf(analysis, value) === "request");
}

export const uncheckedLimitRule: Rule = ({ analysis, names, report }, node) => {
  const call = analysis.asCall(node);
  if (call?.callee.kind !== "function" || call.callee.fn.server) return;
  for (const [index, { type }] of call.callee.fn.params.entries()) {
    const record = type?.kind === "namedType" ? names.types.get(type.name) : null;
    const given = record && call.args[index] && definitionOf(analysis, call.args[index]);
    if (!record || !given) continue;
    const fields = findOwn(record.type, (field) => field.kind === "recordField");
    const limited = fields.filter(({ constraints }) => constraints.length > 0);
    if (
      limited.length === 0 ||
      !holdsRequest(
        analysis,
        given,
        limited.map(({ name }) => name),
      )
    )
      continue;
    // The route or the function may check the limits itself, in a pattern, with `validate` or by building the record.
    const route = enclosing(analysis, node, "route");
    const namesRecord = new RegExp(`\\b${record.name}\\b`).test(
      route ? names.textAt(route.at) + names.textAt(call.callee.fn.body.at) : record.name,
    );
    if (!namesRecord)
      report(
        guardIneffective(
          call.args[index].at,
          `an annotation does not check the limits of \`${record.name}\``,
          `build the record, as in \`${record.name}(${names.textAt(given.at)})?\`, or name it in the route's pattern`,
        ),
      );
  }
};
