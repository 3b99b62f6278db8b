import { type Builtin, parameterAt } from "../../builtins/declare.ts";
import type { Entry, Expr } from "../../syntax/ast.ts";
import { parseDeclaredType } from "../../syntax/declared-type.ts";
import { int } from "../../values/numbers.ts";
import { describeRule, type OptionRule, type OptionRules, readOption } from "../../values/options.ts";
import type { Value } from "../../values/value.ts";
import { fixedValue } from "../graph/targets.ts";
import type { CallShape } from "../program/calls.ts";
import { NULL } from "../program/kinds.ts";
import { optionRange, optionUnknown, optionValue } from "./catalogue.ts";
import { type Checker, failureOf } from "./checker.ts";
import { misfitOf } from "./fit.ts";
import { nearName } from "./near.ts";
import { describe } from "./static-type.ts";

/** How many variables and spreads are followed, which ends `let a = { ...a }` too. */
const MAX_DEPTH = 4;

/** The entries that a map is sure to have: those written in it, in a variable that is set once, or in a spread of one. */
function writtenEntries(checker: Checker, node: Expr, depth = 0): Entry[] {
  if (depth > MAX_DEPTH) return [];
  if (node.kind === "map") {
    return node.entries.flatMap((one) => (one.kind === "entry" ? one : writtenEntries(checker, one.value, depth + 1)));
  }
  const value = fixedValue(checker.analysis, node);
  return value ? writtenEntries(checker, value, depth + 1) : [];
}

function literalValue(node: Expr): Value | undefined {
  if (node.kind === "int") return int(node.value);
  return node.kind === "string" ? node.value : undefined;
}

function checkValue({ typer, report }: Checker, name: string, { key, value }: Entry, option: OptionRule): void {
  const literal = literalValue(value);
  if (literal === undefined) {
    const type = typer.of(value);
    const misfit = !(type.kinds & NULL) && misfitOf(typer, value, parseDeclaredType(option.type));
    const found = misfit && (misfit.path ? `one that holds ${describe(typer.of(misfit.node))}` : describe(type));
    if (found)
      report(optionValue(value.at, name, `option \`${key}\` must be ${describeRule(option)}, not ${found}`, null));
    return;
  }
  const wrongType = failureOf(() => readOption(key, literal, { type: option.type }));
  if (wrongType) {
    const choices = [...option.type.matchAll(/"[^"]*"/g)].map(([choice]) => choice);
    report(optionValue(value.at, name, wrongType, nearName(`"${literal}"`, choices)));
    return;
  }
  const outOfRange = failureOf(() => readOption(key, literal, option));
  if (outOfRange) report(optionRange(value.at, name, outOfRange));
}

/** `owner` is what takes the map, for messages. */
export function checkOptionMap(checker: Checker, owner: string, map: Expr, rules: OptionRules): void {
  const names = Object.keys(rules);
  // Of two entries with one key, the later is the one that counts.
  for (const entry of new Map(writtenEntries(checker, map).map((one) => [one.key, one])).values()) {
    if (names.includes(entry.key)) checkValue(checker, owner, entry, rules[entry.key]);
    else checker.report(optionUnknown(entry.at, owner, entry.key, nearName(entry.key, names), names));
  }
}

export function checkOptions(checker: Checker, { args }: CallShape, builtin: Builtin): void {
  args.forEach((arg, index) => {
    const options = parameterAt(builtin, index)?.options;
    if (options) checkOptionMap(checker, builtin.name, arg, options);
  });
}
