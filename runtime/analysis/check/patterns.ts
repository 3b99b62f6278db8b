import type { Arm, Expr, Pattern } from "../../syntax/ast.ts";
import { plainItems } from "../../syntax/nodes.ts";
import { counted } from "../../values/plural.ts";
import { DEC, LIST, MAP, NULL, NUM, STR } from "../program/kinds.ts";
import { alternativesOf, boundNames, mayBeMissing, repeatedNames, testsFor } from "../program/patterns.ts";
import * as problems from "./catalogue.ts";
import type { Checker, Rule } from "./checker.ts";
import { describe, type StaticType, UNKNOWN } from "./static-type.ts";
import type { Typer } from "./typer.ts";

export const patternRule: Rule = (checker, node) => {
  const { typer, report } = checker;
  if (node.kind === "match") checkArms(checker, node.arms);
  if (node.kind !== "let" && node.kind !== "for" && node.kind !== "arm") return;
  for (const { name, nameAt } of repeatedNames(boundNames(node.pattern)))
    report(problems.patternBindsTwice(nameAt, name));
  if (node.kind === "arm") return;
  const why =
    node.kind === "let"
      ? whyNever(typer, node.pattern, typer.of(node.value), node.value)
      : whyNever(typer, node.pattern, typer.roundOf(typer.of(node.source)));
  if (why) report(problems.patternNeverMatches(node.pattern.at, why));
};

/** `written` is the value's own expression, if it has one. */
function whyNever(typer: Typer, pattern: Pattern, type: StaticType, written?: Expr): string | null {
  const unless = (kinds: number) => (type.kinds === 0 || type.kinds & kinds ? null : `the value is ${describe(type)}`);
  const numbersAlike = (kinds: number) => (kinds & (NUM | DEC) ? kinds | NUM | DEC : kinds);
  switch (pattern.kind) {
    case "asPattern":
      return whyNever(typer, pattern.pattern, type, written);
    case "orPattern": {
      const reasons = pattern.options.map((option) => whyNever(typer, option, type, written));
      return reasons.includes(null) ? null : reasons[0];
    }
    case "literalPattern":
      return unless(numbersAlike(typer.of(pattern.value).kinds));
    case "typePattern": {
      const { kinds } = typer.written(pattern.type);
      return unless(kinds | (kinds & DEC && NUM | STR) | (pattern.optional ? NULL : 0));
    }
    case "listPattern": {
      const items = written && plainItems(written);
      if (!items) return unless(LIST);
      if (pattern.rest ? items.length < pattern.items.length : items.length !== pattern.items.length)
        return `the list has ${counted(items.length, "item")}`;
      return (
        pattern.items.map((item, index) => whyNever(typer, item, typer.of(items[index]), items[index])).find(Boolean) ??
        null
      );
    }
    case "mapPattern":
      for (const { keys, pattern: inner, fallback } of type.kinds & MAP && type.fields ? pattern.entries : []) {
        const field = type.fields?.get(keys[0]);
        if (fallback || mayBeMissing(inner)) continue;
        const why = field
          ? inner && whyNever(typer, inner, keys.length === 1 ? field() : UNKNOWN)
          : `the map has no \`${keys[0]}\``;
        if (why) return why;
      }
      return unless(MAP);
    default:
      return null;
  }
}

function checkArms({ report }: Checker, arms: readonly Arm[]): void {
  let catchAll: number | null = null;
  const literals = new Map<string, number>();
  for (const { pattern, guard, at } of arms) {
    const options = alternativesOf(pattern);
    const keys = options.flatMap((option) => {
      if (option.kind !== "literalPattern") return [];
      const { at: _, ...value } = option.value;
      return Object.values(value).join(" ");
    });
    const earlier = catchAll ?? keys.map((key) => literals.get(key)).find(Boolean);
    if (earlier) report(problems.armUnreachable(at, earlier));
    if (guard) continue;
    for (const key of keys) literals.set(key, at.line);
    const takesAll = options.some(({ kind }) => kind === "wildcardPattern" || kind === "namePattern");
    if (takesAll || testsFor(pattern, "any")) catchAll ??= at.line;
  }
}
