// Finds templates and `+` whose result is used as an address or as CSS. Only at the join can the program's own text be
// told from an inserted value, so the emitter adds its guard there.

import { parameterAt } from "../../builtins/declare.ts";
import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Element, Expr, Node } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";
import { ruleFor } from "../../values/attributes.ts";
import { argumentFor } from "../graph/build.ts";
import { definitionOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { branchesOf, resultsOf } from "../program/exits.ts";
import { LIST, MAP, STR } from "../program/kinds.ts";
import { joinedPieces } from "./addresses.ts";

export interface JoinedText {
  /** Joins such as `/${page}`, which must not become `//another.site`. */
  readonly ownPaths: ReadonlySet<Node>;
  /** The addresses that say where a page's scripts come from: `<script src>` and `<base href>`. */
  readonly scriptSources: readonly Expr[];
  /** Values in CSS that the program did not write, each with whether it stands after a property's colon. */
  readonly cssValues: ReadonlyMap<Node, { readonly isAfterColon: boolean }>;
  /**
   * The `cssValues` that stand where a whole declaration or rule would. Escaping those is seldom what the author meant.
   */
  readonly escapedRules: readonly Node[];
}

/**
 * The expressions whose value this one passes on, such as the two sides of `a ?? b`. Null if it creates its own value.
 */
function suppliersOf(analysis: ProgramAnalysis, node: Expr): readonly (Expr | null | undefined)[] | null {
  if (node.kind === "logical") return node.operator === "&&" ? [node.right] : [node.left, node.right];
  if (node.kind === "for") return [node.body];
  if (node.kind === "list") return node.items.map((item) => (item.kind === "spread" ? item.value : item));
  if (node.kind === "function") return resultsOf(node);
  const [branch, ...others] = branchesOf(node);
  if (branch !== node) return [branch, ...others];
  const call = isCall(node) ? analysis.callOf(node) : null;
  if (call?.callee.kind === "function") return resultsOf(call.callee.fn);
  const builtin = call?.callee.kind === "builtin" ? call.callee.builtin : null;
  if (call && builtin?.resultHolds === "callback-results") return [call.args[1]];
  if (call && builtin?.textOrigin === "joined") return call.args;
  const variable = analysis.variableOf(node);
  if (variable?.declaration.kind === "param" && variable.owner) {
    const { owner: fn, declaration } = variable;
    const callers = analysis.graph.edgesTo(fn);
    if (analysis.isValue(fn)) return null;
    return [
      ...callers.map((edge) => argumentFor(edge, fn, fn.params.indexOf(declaration))),
      declaration.fallback,
      ...variable.values,
    ];
  }
  if (
    variable?.declaration.kind === "state" ||
    (variable?.declaration.kind === "namePattern" && variable.values.length > 0)
  )
    return variable.values;
  const defined = definitionOf(analysis, node);
  return defined === node ? null : [defined];
}

/** Follows variables, branches and helpers back from `starts` to the expressions that create their values. */
export function makersOf(
  analysis: ProgramAnalysis,
  starts: readonly Expr[],
  alsoBehind?: (maker: Expr) => Expr | null,
  stopsAt?: (node: Expr) => boolean,
): Expr[] {
  const reached = new Set(starts);
  const makers: Expr[] = [];
  for (const node of reached) {
    const suppliers = stopsAt?.(node) ? null : suppliersOf(analysis, node);
    if (suppliers === null) makers.push(node);
    for (const next of suppliers ?? [alsoBehind?.(node)]) if (next) reached.add(next);
  }
  return makers;
}

/** A join's parts, less the empty texts. */
const partsOf = (analysis: ProgramAnalysis, node: Expr): (Expr | string)[] =>
  (joinedPieces(analysis, node) ?? []).filter((part) => part !== "");

/** The text of a part that is a literal or a constant; else null. */
function spelling(analysis: ProgramAnalysis, part: Expr | string | undefined): string | null {
  if (typeof part !== "object") return part ?? null;
  const defined = definitionOf(analysis, part);
  return defined.kind === "string" ? defined.value : null;
}

function ownPathsAmong(analysis: ProgramAnalysis, addresses: readonly Expr[]): Set<Node> {
  const openingValue = (join: Expr) => {
    const [first] = partsOf(analysis, join);
    return typeof first === "object" ? first : null;
  };
  const isOwnPath = (join: Expr) => {
    const [first, second] = partsOf(analysis, join);
    return spelling(analysis, first) === "/" && typeof second === "object";
  };
  return new Set(makersOf(analysis, addresses, openingValue).filter(isOwnPath));
}

/** Whether the program spells the value out, or vouches for it with `css` or `raw`, or names the file that holds it. */
function isOwnCss(analysis: ProgramAnalysis, node: Expr): boolean {
  if (node.kind === "string" || !(analysis.kindsOf(node) & (STR | LIST | MAP))) return true;
  if (node.kind === "template" && node.holes.length === 0) return true;
  const call = isCall(node) ? analysis.callOf(node) : null;
  if (call?.callee.kind !== "builtin") return false;
  const readsOwnFile = call.callee.builtin.effects?.includes("fs") && call.args.every(({ kind }) => kind === "string");
  return readsOwnFile || isIntrinsic(call.callee, "css", "raw");
}

/** Whether what follows this CSS is part of a property's value. */
export const endsAfterColon = (css: string): boolean => (css.split(/[;{}]/).at(-1) as string).includes(":");

class CssValues {
  readonly found = new Map<Node, { isAfterColon: boolean }>();
  readonly escapedRules: Node[] = [];
  private readonly joins = new Set<Expr>();

  constructor(private readonly analysis: ProgramAnalysis) {}

  /** A `style` attribute. A whole value from elsewhere can style only its own element, and is left as it is. */
  addDeclarations(value: Expr): void {
    for (const maker of makersOf(this.analysis, [value])) if (this.isJoin(maker)) this.addJoin(maker);
  }

  /** A value that stands where declarations or rules do. */
  private addRules(value: Expr, standsAlone: boolean): void {
    const makers = makersOf(this.analysis, [value]);
    if (makers.every((maker) => this.isJoin(maker) || isOwnCss(this.analysis, maker))) {
      this.addDeclarations(value);
      return;
    }
    this.found.set(value, { isAfterColon: false });
    if (standsAlone) this.escapedRules.push(value);
  }

  addParts(parts: readonly (Expr | string)[]): void {
    let written = "";
    const isEdge = (side: Expr | string | undefined, edge: RegExp) => typeof side !== "string" || edge.test(side);
    for (const [index, part] of parts.entries()) {
      if (typeof part === "string" || part.kind === "string") {
        written += spelling(this.analysis, part);
      } else if (endsAfterColon(written)) {
        const isSpelledHere = branchesOf(part).every((choice) => choice === null || choice.kind === "string");
        if (!isSpelledHere) this.found.set(part, { isAfterColon: true });
      } else {
        this.addRules(part, isEdge(parts[index - 1], /(?:^|[;{}])\s*$/) && isEdge(parts[index + 1], /^\s*(?:$|[;}])/));
      }
    }
  }

  private isJoin(node: Expr): boolean {
    return (this.analysis.kindsOf(node) & STR) !== 0 && joinedPieces(this.analysis, node) !== null;
  }

  private addJoin(join: Expr): void {
    if (this.joins.has(join)) return;
    this.joins.add(join);
    this.addParts(partsOf(this.analysis, join));
  }
}

export const joinedTextOf = oncePerProgram((analysis): JoinedText => {
  const addresses: Expr[] = [];
  const scriptSources: Expr[] = [];
  const css = new CssValues(analysis);
  const inElement = ({ tag, attributes, children }: Element) => {
    for (const attribute of attributes) {
      if (attribute.kind !== "attribute") continue;
      const rule = ruleFor(attribute.name);
      if (rule === "urlText") addresses.push(attribute.value);
      if (/^(?:script src|base href)$/i.test(`${tag} ${attribute.name}`)) scriptSources.push(attribute.value);
      if (rule === "styleText") css.addDeclarations(attribute.value);
    }
    if (tag.toLowerCase() === "style")
      css.addParts(children.map((child) => (child.kind === "text" ? child.value : child)));
  };
  for (const file of analysis.names.files) {
    walk(file, (node) => {
      if (node.kind === "element" && !node.view) inElement(node);
      // `respond(303, null, { location: ... })`, and `<a {...{ href: ... }}>`.
      if (node.kind === "entry" && /^(?:location|href|src|action)$/i.test(node.key)) addresses.push(node.value);
      const { callee, args } = isCall(node) ? analysis.callOf(node) : { callee: null, args: [] };
      if (callee?.kind === "builtin")
        addresses.push(...args.filter((_, index) => parameterAt(callee.builtin, index)?.usedAs === "redirect"));
    });
  }
  return {
    ownPaths: ownPathsAmong(analysis, addresses),
    scriptSources,
    cssValues: css.found,
    escapedRules: css.escapedRules,
  };
});
