// Reports misused rows and columns in places that the rules for single nodes do not see.

import { parameterAt } from "../../builtins/declare.ts";
import type { Attribute, Expr } from "../../syntax/ast.ts";
import { printType } from "../../syntax/print-type.ts";
import { walk } from "../../syntax/walk.ts";
import { recordMismatch } from "../check/catalogue.ts";
import type { Checker } from "../check/checker.ts";
import { misfitOf } from "../check/fit.ts";
import { itemType } from "../check/static-type.ts";
import { isFunction } from "../graph/graph.ts";
import { resultsOf } from "../program/exits.ts";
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
