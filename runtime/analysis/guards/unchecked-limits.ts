// An annotation tests a record's fields and their types, but only building the record checks its `where` limits:
//
//   type Order = { quantity: int where { min: 1 } }
//   fn place(order: Order) = ...
//   route POST /orders = place(request.json)      // takes a quantity of -5

import type { Expr } from "../../syntax/ast.ts";
import type { Rule } from "../check/checker.ts";
import { itemType } from "../check/static-type.ts";
import type { Typer } from "../check/typer.ts";
import { type Given, variablesOf } from "../flow/variables.ts";
import { definitionOf, entryOf } from "../graph/targets.ts";
import { findOwn } from "../program/exits.ts";
import { enclosing, parentsOf } from "../program/parents.ts";
import type { Names } from "../resolve/names.ts";
import { guardIneffective } from "./catalogue.ts";
import { isComparedNearby, supplierOf } from "./matches.ts";

/** Whether it is a part of the request as it came, such as an item that a loop takes from the body. */
function isOfBody(typer: Typer, value: Expr, seen = new Set<Expr>()): boolean {
  if (seen.has(value) || typer.of(value).fields || itemType(typer.of(value)).fields) return false;
  seen.add(value);
  const variable = typer.analysis.variableOf(value);
  const given = (variable && variablesOf(typer.analysis).given.get(variable)) ?? [];
  const isInBody = ({ source }: Given) => "of" in source && isOfBody(typer, source.of, seen);
  // The first parameter of a lambda in `map(items, ...)` is an item too.
  const callback = variable?.owner?.params[0] === variable?.declaration ? variable?.owner : null;
  const call = callback && typer.analysis.asCall(parentsOf(typer.analysis).get(callback) ?? callback);
  if (call?.callee.kind === "builtin" && call.args[1] === callback) return isOfBody(typer, call.args[0], seen);
  return supplierOf(typer.analysis, value) === "request" || given.some(isInBody);
}

const mentions = (code: string, name: string): boolean => new RegExp(`\\b${name}\\b`).test(code);

/** A record, and those that have it among their fields, since to build one of them checks it too. */
function typesHolding(names: Names, record: string): string[] {
  const found = new Set([record]);
  for (const inner of found)
    for (const { name, type } of names.types.values()) if (mentions(names.textAt(type.at), inner)) found.add(name);
  return [...found];
}

export const uncheckedLimitRule: Rule = ({ analysis, names, typer, report }, node) => {
  const call = analysis.asCall(node);
  if (call?.callee.kind !== "function" || call.callee.fn.server) return;
  for (const [index, { type }] of call.callee.fn.params.entries()) {
    const record = type?.kind === "namedType" ? names.types.get(type.name) : null;
    const given = record && call.args[index] && definitionOf(analysis, call.args[index]);
    if (!record || !given) continue;
    const fields = findOwn(record.type, (field) => field.kind === "recordField");
    const limited = fields.filter(({ constraints }) => constraints.length > 0);
    // A field that the program compares with a number has a limit of its own.
    const entries = limited
      .flatMap(({ name }) => entryOf(given, name) ?? [])
      .filter((value) => !isComparedNearby(analysis, value));
    if (limited.length === 0 || ![given, ...entries].some((value) => isOfBody(typer, value))) continue;
    // The caller or the function may check the limits itself, in a pattern, with `validate` or by building the record.
    const fn = enclosing(analysis, node, "function");
    const caller = enclosing(analysis, node, "route") ?? (fn?.kind === "function" && (fn.server || fn.mcp) ? fn : null);
    const code = caller && names.textAt(caller.at) + names.textAt(call.callee.fn.body.at);
    if (code && !typesHolding(names, record.name).some((name) => mentions(code, name)))
      report(
        guardIneffective(
          call.args[index].at,
          `an annotation does not check the limits of \`${record.name}\``,
          `build the record, as in \`${record.name}(${names.textAt(given.at)})?\`, or name it in the route's pattern`,
        ),
      );
  }
};
