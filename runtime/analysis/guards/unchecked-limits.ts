// An annotation tests a record's fields and their types, but only building the record checks its `where` limits:
//
//   type Order = { quantity: int where { min: 1 } }
//   fn place(order: Order) = ...
//   route POST /orders = place(request.json)      // takes a quantity of -5

import type { Rule } from "../check/checker.ts";
import { definitionOf } from "../graph/targets.ts";
import { findOwn } from "../program/exits.ts";
import { enclosing } from "../program/parents.ts";
import { guardIneffective } from "./catalogue.ts";
import { supplierOf } from "./matches.ts";

export const uncheckedLimitRule: Rule = ({ analysis, names, report }, node) => {
  const call = analysis.asCall(node);
  if (call?.callee.kind !== "function" || call.callee.fn.server) return;
  for (const [index, { type }] of call.callee.fn.params.entries()) {
    const record = type?.kind === "namedType" ? names.types.get(type.name) : null;
    const given = record && call.args[index] && definitionOf(analysis, call.args[index]);
    const isBody = given?.kind === "field" && ["json", "form", "query"].includes(given.name);
    if (!record || !isBody || supplierOf(analysis, given) !== "request") continue;
    const isLimited = findOwn(record.type, (field) => field.kind === "recordField" && field.constraints.length > 0);
    // The route or the function may check the limits itself, in a pattern, with `validate` or by building the record.
    const route = enclosing(analysis, node, "route");
    const namesRecord = new RegExp(`\\b${record.name}\\b`).test(
      route ? names.textAt(route.at) + names.textAt(call.callee.fn.body.at) : record.name,
    );
    if (isLimited.length > 0 && !namesRecord)
      report(
        guardIneffective(
          call.args[index].at,
          `an annotation does not check the limits of \`${record.name}\``,
          `build the record, as in \`${record.name}(${names.textAt(given.at)})?\`, or name it in the route's pattern`,
        ),
      );
  }
};
