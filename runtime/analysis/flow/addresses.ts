// Which parts of an address can choose the site that it leads to.

import type { Expr } from "../../syntax/ast.ts";
import { definitionOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { branchesOf } from "../program/exits.ts";

/** Stands for text that the program does not spell out. */
const UNKNOWN_TEXT = "x";
const MAX_SPELLINGS = 16;
const MAX_STEPS = 200;

/**
 * Matches a prefix after which nothing can change the site: `https://a.example/`, `/a`, `a/`, or anything with a `?` or
 * `#`.
 */
const SETTLES_SITE = /^(?:(?:[a-z][a-z\d+.-]*:?)?\/\/[^/\\]+\/|\/[^/\\\s]|[^/:\\\s]+\/(?![/\\])|[^?#]*[?#])/i;

/** The pieces that an expression joins into one text, in order; null if it is no such expression. */
export function joinedPieces(analysis: ProgramAnalysis, node: Expr): (Expr | string)[] | null {
  if (node.kind === "template" && !node.tag) return node.texts.flatMap((text, at) => [text, node.holes[at] ?? ""]);
  if (node.kind === "binary" && node.operator === "+")
    return [...(joinedPieces(analysis, node.left) ?? [node.left]), node.right];
  const call = isCall(node) ? analysis.callOf(node) : null;
  const [list, separator = ""] =
    call?.callee.kind === "builtin" && call.callee.builtin.textOrigin === "joined" ? call.args : [];
  if (list?.kind !== "list" || list.items.some(({ kind }) => kind === "spread")) return null;
  return (list.items as Expr[]).flatMap((item) => [separator, item]).slice(1);
}

/** The ways in which the start of an address may be spelled, as far as the program says. */
export class Start {
  private spellings = [""];

  constructor(private readonly analysis: ProgramAnalysis) {}

  get settlesSite(): boolean {
    return this.spellings.every((text) => SETTLES_SITE.test(text));
  }

  get isOneSlash(): boolean {
    return this.spellings.every((text) => text === "/");
  }

  get isInHost(): boolean {
    return this.spellings.some((text) => text.includes("//"));
  }

  add(piece: Expr | string): void {
    this.spellings = this.followedBy(this.spellings, piece, { steps: MAX_STEPS });
  }

  private followedBy(before: string[], piece: Expr | string, budget: { steps: number }): string[] {
    const { analysis } = this;
    if (typeof piece === "string") return before.map((text) => text + piece);
    if (budget.steps-- <= 0) return this.followedBy(before, UNKNOWN_TEXT, budget);
    const node = definitionOf(analysis, piece);
    if (node.kind === "string") return this.followedBy(before, node.value, budget);
    const pieces = joinedPieces(analysis, node);
    if (pieces) return pieces.reduce<string[]>((texts, next) => this.followedBy(texts, next, budget), before);
    const after = new Set(this.choicesOf(node).flatMap((choice) => this.followedBy(before, choice, budget)));
    return after.size > 0 && after.size <= MAX_SPELLINGS ? [...after] : this.followedBy(before, UNKNOWN_TEXT, budget);
  }

  private choicesOf(node: Expr): (Expr | string)[] {
    const variable = this.analysis.variableOf(node);
    if (variable?.declaration.kind !== "namePattern")
      return branchesOf(node).flatMap((one) => (one === node ? [] : (one ?? "")));
    return variable.values.filter((value) => !appendedValues(this.analysis).has(value));
  }
}

/** The right sides of `url += more` and `url = url + more`, which keep the start that `url` had. */
const appendedValues = oncePerProgram((analysis) => {
  const appending = analysis.facts.assignments.filter(({ target, operator, value }) => {
    const first = joinedPieces(analysis, value)?.find((piece) => piece !== "");
    return (
      operator === "+=" || (typeof first === "object" && analysis.variableOf(first) === analysis.variableOf(target))
    );
  });
  return new Set(appending.map(({ value }) => value));
});
