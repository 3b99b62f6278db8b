// Finds code that a route hides from some visitors by a check in its own body, or in a helper. The server cannot run
// such a check by itself, as it can middleware, so it does not protect the server fns of that page.

import { intrinsicOf } from "../../builtins/intrinsics.ts";
import type { Arm, Expr, FunctionNode, Match, Node, Sequential } from "../../syntax/ast.ts";
import { isWithin } from "../../syntax/walk.ts";
import { argumentFor } from "../graph/build.ts";
import {
  append,
  builtinOf,
  type Edge,
  isComponent,
  isFunction,
  type Reach,
  runs,
  type Vertex,
} from "../graph/graph.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { findOwn } from "../program/exits.ts";
import { parentsOf } from "../program/parents.ts";
import { eachPart } from "../program/survey.ts";
import { statusOf } from "./guard-tests.ts";
import { asksForMembership, asksForRole } from "./roles.ts";
import { strangersOf } from "./strangers.ts";

/** A test and its outcome, linked to the conditions that enclose it. */
export interface Condition {
  readonly test: Expr;
  readonly holds: boolean;
  readonly outer: Condition | null;
}

const REFUSING_STATUSES = [401, 403];

export const bodyChecksOf = oncePerProgram((analysis) => new BodyChecks(analysis, "all"));
export const roleChecksOf = oncePerProgram((analysis) => new BodyChecks(analysis, asksForRole));
export const memberChecksOf = oncePerProgram((analysis) => new BodyChecks(analysis, asksForMembership));

export class BodyChecks {
  /** The innermost condition under which each node is evaluated, within its function. */
  readonly conditions = new Map<Node, Condition>();
  /** For each function, the nodes by which it refuses a visitor directly, and not through a call. */
  private readonly refusals = new Map<Vertex, Node[]>();
  private readonly refusing: Reach;
  private readonly known = new Map<Node, boolean>();

  /** With a `kind` other than "all", only the checks that it accepts count, such as those that ask for a role. */
  constructor(
    private readonly analysis: ProgramAnalysis,
    private readonly kind: "all" | ((analysis: ProgramAnalysis, test: Expr) => boolean),
  ) {
    const { graph, names } = analysis;
    for (const file of names.files) this.visit(file, file, null);
    // A helper's `return` only ends the helper.
    const stopsCaller = (edge: Edge) => this.refusals.get(edge.to)?.some(({ kind }) => kind !== "return");
    // A call that is made only for some, as in `is_admin ? load_report() : null`, turns none of the others away.
    const isForSome = ({ node }: Edge) => this.some(this.conditions.get(node) ?? null, false, true);
    const follows = (edge: Edge) => runs(edge) && !isComponent(edge.to) && !isForSome(edge);
    this.refusing = graph.reach((edge) => follows(edge) && stopsCaller(edge), follows);
  }

  /** Whether some visitors are kept from running the call or tag of this edge, or from seeing its result. */
  hides({ from, node }: Edge): boolean {
    return isFunction(from) && this.isHidden(from, node);
  }

  /** Whether a function turns some visitors away, by itself or in a helper. */
  refusesIn(fn: FunctionNode): boolean {
    return this.refusals.has(fn) || this.refusing.goals.has(fn);
  }

  private visit(node: Node, code: Vertex, condition: Condition | null): void {
    if (condition) this.conditions.set(node, condition);
    if (this.isRefusal(node, condition)) append(this.refusals, code, node);
    eachPart(this.analysis, node, (part) => {
      if (node.kind === "function") return this.visit(part, node, null);
      const own = conditionOn(node, part);
      this.visit(part, code, own ? { ...own, outer: condition } : condition);
    });
  }

  private isRefusal(node: Node, condition: Condition | null): boolean {
    const [edge] = this.analysis.graph.edgesAt(node);
    const builtin = edge?.label === "call" ? builtinOf(edge) : null;
    if (REFUSING_STATUSES.includes(statusOf(this.analysis, node)))
      return this.kind === "all" || this.some(condition, true);
    if (node.kind !== "reply" && node.kind !== "return" && !(builtin && intrinsicOf(builtin) === "err")) return false;
    if (node.kind === "return" && node.value && condition?.holds && this.passesOnRefusal(node.value, condition.test))
      return true;
    // A check that turns away only those who are signed in hides nothing, since they can sign out.
    return this.some(condition, true) && !this.some(condition, false, true);
  }

  /** As in `let denied = check_access(); if denied { return denied }`. */
  private passesOnRefusal(value: Expr, test: Expr): boolean {
    const variable = this.analysis.variableOf(value);
    const isTested =
      findOwn(test, (node) => node.kind === "name" && this.analysis.variableOf(node) === variable).length > 0;
    return this.kind === "all" && variable !== null && isTested && strangersOf(this.analysis).dependsOnVisitor(test);
  }

  /**
   * Whether one of the conditions asks who the visitor is, and a stranger meets it (`isMet`) or misses it. An unclear
   * one counts unless `isSure`.
   */
  private some(innermost: Condition | null, isMet: boolean, isSure = false): boolean {
    for (let condition = innermost; condition; condition = condition.outer) {
      if (this.kind !== "all" && !this.kind(this.analysis, condition.test)) continue;
      const outcome = strangersOf(this.analysis).outcomeOf(condition.test);
      if (outcome === "unclear" ? !isSure : outcome === (condition.holds === isMet)) return true;
    }
    return false;
  }

  private isHidden(fn: FunctionNode, node: Node): boolean {
    if (!this.known.has(node)) {
      this.known.set(node, false);
      const isHidden =
        this.some(this.conditions.get(node) ?? null, false) || this.isWithheld(node, fn) || this.isRefused(fn, node);
      this.known.set(node, isHidden);
    }
    return this.known.get(node) as boolean;
  }

  private isRefused(fn: FunctionNode, node: Node): boolean {
    const own = this.refusals.get(fn) ?? [];
    // The markup of the refusal itself, such as a sign-in form, is shown to everyone.
    return !own.some((refusal) => isWithin(node, refusal)) && this.refusesIn(fn);
  }

  /** As in `<StaffOnly><Tools/></StaffOnly>`, where the view shows its children only to some. */
  private isWithheld(node: Node, fn: FunctionNode): boolean {
    const { graph, names } = this.analysis;
    const parents = parentsOf(this.analysis);
    for (let outer = parents.get(node); outer && outer !== fn; outer = parents.get(outer)) {
      const [edge] = graph.edgesAt(outer);
      if (edge?.label !== "call" || !isFunction(edge.to)) continue;
      const callee = edge.to;
      const isChild = outer.kind === "element" && outer.children.some((child) => isWithin(node, child));
      const param = callee.params.find(({ name }, index) => {
        const argument = argumentFor(edge, callee, index);
        return argument ? isWithin(node, argument) : isChild && name === "children";
      });
      const uses = param ? names.bindingOf(param).references : [];
      if (uses.length > 0 && uses.every((use) => this.isHidden(callee, use))) return true;
    }
    return false;
  }
}

/** The test that decides whether a part of a node is evaluated. */
function conditionOn(node: Node, part: Node): Pick<Condition, "test" | "holds"> | null {
  switch (node.kind) {
    case "if":
    case "ternary":
      return part === node.condition ? null : { test: node.condition, holds: part === node.whenTrue };
    case "logical":
      return part === node.right ? { test: node.left, holds: node.operator === "&&" } : null;
    case "arm":
      return node.guard && part === node.body ? { test: node.guard, holds: true } : null;
    case "match":
      return part.kind === "arm" ? conditionOnArm(node, part) : null;
    // Early exits are refusals, which `isRefusal` finds. No one guards a page with a loop.
    case "return":
    case "reply":
    case "try":
    case "for":
    case "while":
    case "function":
      return null;
    default:
      node satisfies Sequential;
      return null;
  }
}

function conditionOnArm(node: Match, part: Arm): Pick<Condition, "test" | "holds"> {
  const { subject } = node;
  const equals = (right: Expr): Expr => ({
    kind: "binary",
    at: part.at,
    operator: "==",
    operatorAt: part.at,
    left: subject,
    right,
  });
  if (part.pattern.kind === "literalPattern") return { test: equals(part.pattern.value), holds: true };
  // An arm that takes anything gets null too, unless another arm is for null.
  const takesAnything = part.pattern.kind === "wildcardPattern" || part.pattern.kind === "namePattern";
  const hasNullArm = node.arms.some(
    ({ pattern }) => pattern.kind === "literalPattern" && pattern.value.kind === "null",
  );
  return { test: equals({ kind: "null", at: part.at }), holds: takesAnything && !hasNullArm };
}
