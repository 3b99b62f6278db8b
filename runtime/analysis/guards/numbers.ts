// 0 is true, so a number is no condition: `{count && <Badge/>}` shows the badge for 0 as well.

import type { Expr, Node } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";
import type { Checker } from "../check/checker.ts";
import { argumentFor } from "../graph/build.ts";
import { isFunction } from "../graph/graph.ts";
import { definitionOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { branchesOf, earlyExits, resultsOf } from "../program/exits.ts";
import { DEC, ERROR, isOnly, NUM } from "../program/kinds.ts";
import type { Binding } from "../resolve/names.ts";

const MAX_STEPS = 500;

/** The variables that `bind:` lets an input write, which gives null for an empty one. */
export const boundVariables = oncePerProgram((analysis) => {
  const bound = new Set<Binding | null>();
  for (const view of analysis.facts.views) {
    walk(view, (node) => {
      if (node.kind === "attribute" && node.name.startsWith("bind:")) bound.add(analysis.variableOf(node.value));
    });
  }
  return bound;
});

/** The type of `added.changes` allows null, since `added` may be an error. But a test of it is meant for 0. */
function countsChanges(analysis: ProgramAnalysis, node: Expr): boolean {
  const write = node.kind === "field" && node.name === "changes" ? definitionOf(analysis, node.target) : null;
  return write !== null && analysis.asCallOf(write, "db.exec") !== null;
}

/**
 * Whether the value is always a number. Unlike the checker's types, this follows states, helpers' results and views'
 * props.
 */
export function isSurelyNumber({ analysis, typer }: Checker, root: Expr): boolean {
  /** A variable that is met again, as in `count = count + 1`, is assumed to be a number. Its other values decide. */
  const seen = new Set<Node | Binding>();
  const all = (nodes: readonly (Expr | null | undefined)[]) =>
    nodes.length > 0 && nodes.every((node) => !!node && isNumber(node));

  function isNumber(node: Expr): boolean {
    if (seen.has(node)) return true;
    if (countsChanges(analysis, node)) return true;
    const { kinds } = typer.of(node);
    if (seen.add(node).size > MAX_STEPS || !(kinds & (NUM | DEC))) return false;
    if (isOnly(kinds, NUM | DEC)) return true;
    if (node.kind === "name") return holdsNumbers(analysis.variableOf(node));
    if (node.kind === "binary") return all([node.left, node.right]);
    if (!isCall(node)) return branchesOf(node)[0] !== node && all(branchesOf(node));
    const [{ to }] = analysis.graph.edgesAt(node);
    if (!isFunction(to) || to.server || to.error || earlyExits(to.body).some(({ kind }) => kind === "try"))
      return false;
    if (!to.result) return all(resultsOf(to));
    return (
      isOnly(typer.written(to.result).kinds, NUM | DEC) && (!(analysis.resultKinds(to) & ERROR) || all(resultsOf(to)))
    );
  }

  function holdsNumbers(variable: Binding | null): boolean {
    if (!variable || variable.cell || boundVariables(analysis).has(variable)) return false;
    const { declaration, owner, values } = variable;
    if (declaration.kind === "state" || declaration.kind === "namePattern")
      return startsAsItsValue(variable) && all(values);
    // Only a view's parameter is judged by its current callers. A `fn` may be meant for arguments that no one passes
    // yet.
    if (declaration.kind !== "param" || declaration.type || !owner || owner.form === "fn" || analysis.isValue(owner))
      return false;
    const given = analysis.graph.edgesTo(owner).map((edge) => {
      const hasSpread = edge.node.kind === "element" && edge.node.attributes.some(({ kind }) => kind === "spread");
      return hasSpread ? null : (argumentFor(edge, owner, owner.params.indexOf(declaration)) ?? declaration.fallback);
    });
    return given.length > 0 && all([...given, ...values]);
  }

  /**
   * True for `let x = ...` and for a state. In `let [x] = ...` or `for x in ...`, the first value of `x` is not in
   * `values`.
   */
  const startsAsItsValue = ({ declaration, values }: Binding) =>
    declaration.kind === "state" || (values.length > 0 && letNames(analysis).has(declaration));

  return isNumber(root);
}

const letNames = oncePerProgram(({ names }) => {
  const found = new Set<Node>();
  for (const file of names.files) walk(file, (node) => void (node.kind === "let" && found.add(node.pattern)));
  return found;
});
