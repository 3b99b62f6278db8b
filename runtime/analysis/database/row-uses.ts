// Reports misused rows and columns in places that the rules for single nodes do not see.

import { parameterAt } from "../../builtins/declare.ts";
import type { Attribute, Expr } from "../../syntax/ast.ts";
import { printType } from "../../syntax/print-type.ts";
import { walk } from "../../syntax/walk.ts";
import { recordMismatch } from "../check/catalogue.ts";
import type { Checker } from "../check/checker.ts";
import { misfitOf } from "../check/fit.ts";
import { itemType } from "../check/static-type.ts";
import { append, builtinOf, isFunction } from "../graph/graph.ts";
import { definitionOf } from "../graph/targets.ts";
import { namesFlagOrCount, supplierOf } from "../guards/matches.ts";
import { oncePerProgram } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { resultsOf } from "../program/exits.ts";
import { NULL } from "../program/kinds.ts";
import * as problems from "./catalogue.ts";
import { columnName, isIntegerColumn } from "./rows.ts";

/** `map(rows, Plant)` and `filter(rows, (row) => row.admin)`, which no rule for one node can see. */
export function checkCallbacks({ analysis, typer, report }: Checker): void {
  for (const { to, call, argument } of analysis.graph.edges) {
    if (!argument || call?.callee.kind !== "builtin") continue;
    const callback = parameterAt(call.callee.builtin, argument.index)?.callback;
    if (callback?.isTest && isFunction(to)) {
      for (const result of resultsOf(to))
        if (result && isIntegerColumn(typer.of(result)))
          report(problems.integerCondition(result.at, columnName(result)));
    }
    const item = callback?.arguments?.[0] === "item" ? itemType(typer.of(call.args[0])) : null;
    if (item?.stored !== "row" || !("kind" in to) || to.kind !== "typedef") continue;
    const misfit = misfitOf(typer, argument.value, to.type, "building", item);
    if (misfit) report(recordMismatch(argument.value.at, to.name, misfit, printType(to.type)));
  }
}

/** An attribute that is on whatever its value, unless that is false or null. */
const SWITCH = /^(class:.*|checked|selected|disabled|hidden|open|readonly|required|multiple)$/;

/** `checked={task.done}` and `class={{ done: task.done }}` are conditions too. */
export function checkSwitchesInMarkup({ names, typer, report }: Checker): void {
  const switchesOf = ({ name, value }: Attribute): Expr[] => {
    if (name !== "class") return SWITCH.test(name) ? [value] : [];
    const maps = (value.kind === "list" ? value.items : [value]).filter((one) => one.kind === "map");
    return maps.flatMap(({ entries }) => entries.flatMap((entry) => (entry.kind === "entry" ? entry.value : [])));
  };
  for (const file of names.files)
    walk(file, (node, parent) => {
      if (node.kind !== "attribute" || parent?.kind !== "element" || parent.view || parent.isXml) return;
      for (const value of switchesOf(node))
        if (isIntegerColumn(typer.of(value))) report(problems.integerCondition(value.at, columnName(value)));
    });
}

/** A column that is null until something happens, as `deleted_at` is, or that may name a row, is rightly tested for null. */
const MOMENT_OR_KEY = /(?:_at|_on|_sent|_time|expires|expiry|until|_id|_by)$|^(?:assigned_to|assignee)$/;

/** Whether a condition is an integer column, also by way of a helper or of the session. */
export function holdsIntegerFlag({ analysis, typer }: Checker, condition: Expr): boolean {
  const source = definitionOf(analysis, condition);
  if (source.kind === "field" && MOMENT_OR_KEY.test(source.name) && typer.of(source).kinds & NULL) return false;
  if (isIntegerColumn(typer.of(condition))) return true;
  // Further from its query, a column is as likely to be someone's id, which is tested for being there.
  if (source.kind !== "field" || !namesFlagOrCount(source.name)) return false;
  if (isIntegerColumn(typer.of(source))) return true;
  const isOfSession = isCall(definitionOf(analysis, source.target));
  if (!isOfSession || supplierOf(analysis, source) !== "visitor") return false;
  return (sessionEntries(analysis).get(source.name) ?? []).some(
    (value) => typer.of(value).stored === "column" && isIntegerColumn(typer.of(value)),
  );
}

/** The values that the program writes under each key of the session. */
const sessionEntries = oncePerProgram((analysis) => {
  const entries = new Map<string, Expr[]>();
  for (const edge of analysis.graph.edges) {
    const given = builtinOf(edge)?.usesSession ? edge.call?.args[0] : undefined;
    const map = given && definitionOf(analysis, given);
    if (map?.kind !== "map") continue;
    for (const entry of map.entries) if (entry.kind === "entry") append(entries, entry.key, entry.value);
  }
  return entries;
});
