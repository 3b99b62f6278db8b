// How code treats a stranger: a visitor with no session and no cookies.

import type { Expr, Node } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";
import type { Source } from "../flow/parts.ts";
import { variablesOf } from "../flow/variables.ts";
import { argumentFor } from "../graph/build.ts";
import { builtinOf, isFunction, type Reach, runs } from "../graph/graph.ts";
import { definitionOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import type { Binding } from "../resolve/names.ts";

/** The fields of `request` that can tell who is asking. */
const IDENTIFYING = new Set(["headers", "cookies", "ip", "mcp"]);
const MAX_DEPTH = 16;

/** "anyone": the test does not ask who the visitor is. "unclear": it does, but the outcome for a stranger is not known. */
export type Outcome = boolean | "anyone" | "unclear";

const negated = (outcome: Outcome): Outcome => (typeof outcome === "boolean" ? !outcome : outcome);

export const strangersOf = oncePerProgram((analysis) => new Strangers(analysis));

class Strangers {
  private readonly identifying: Reach;
  private readonly variables = new Map<Binding, boolean>();

  constructor(private readonly analysis: ProgramAnalysis) {
    this.identifying = analysis.graph.reach((edge) => runs(edge) && builtinOf(edge)?.usesSession, runs);
  }

  /** How a test comes out for a stranger. Whatever is looked up by the visitor's identity is taken to be missing. */
  outcomeOf(written: Expr, depth = 0): Outcome {
    if (!this.dependsOnVisitor(written)) return "anyone";
    if (depth > MAX_DEPTH) return "unclear";
    const test = definitionOf(this.analysis, written);
    const inner = (node: Expr) => this.outcomeOf(node, depth + 1);
    if (test.kind === "unary" && test.operator === "!") return negated(inner(test.operand));
    if (test.kind === "logical" && test.operator !== "??") {
      const sides = [inner(test.left), inner(test.right)];
      const deciding = test.operator === "||";
      return sides.includes(deciding) ? deciding : sides.every((side) => side === !deciding) ? !deciding : "unclear";
    }
    if (test.kind === "binary") {
      if (test.operator !== "==" && test.operator !== "!=") return "unclear";
      const isNothing = (side: Expr) => side.kind === "null" || (side.kind === "int" && side.value === 0n);
      const [tested, other] = isNothing(test.left) ? [test.right, test.left] : [test.left, test.right];
      const isEqual = isNothing(other) || (other.kind === "bool" && !other.value) ? negated(inner(tested)) : false;
      return test.operator === "==" ? isEqual : negated(isEqual);
    }
    return this.analysis.asCallOf(test, "is_err") !== null;
  }

  dependsOnVisitor(root: Node, depth = 0): boolean {
    const { analysis } = this;
    let depends = false;
    walk(root, (node, parent) => {
      const meaning = node.kind === "name" ? analysis.meaningOf(node) : null;
      depends ||=
        meaning?.kind === "request"
          ? parent?.kind !== "field" || IDENTIFYING.has(parent.name)
          : meaning?.kind === "binding"
            ? this.holdsIdentity(meaning.binding, depth + 1)
            : analysis.graph.edgesAt(node).some(this.identifying.through);
      return !depends;
    });
    return depends;
  }

  private holdsIdentity(variable: Binding, depth: number): boolean {
    if (!this.variables.has(variable) && depth <= MAX_DEPTH) {
      this.variables.set(variable, false);
      const depends = (source: Source) =>
        "of" in source ? this.dependsOnVisitor(source.of, depth) : IDENTIFYING.has(source.field ?? "");
      const given = variablesOf(this.analysis).given.get(variable) ?? [];
      const passed = argumentsFor(this.analysis, variable).some((argument) => this.dependsOnVisitor(argument, depth));
      this.variables.set(variable, passed || given.some(({ source }) => depends(source)));
    }
    return this.variables.get(variable) ?? false;
  }
}

/** What the calls of a function pass for a variable that is its parameter. */
export function argumentsFor({ graph }: ProgramAnalysis, { declaration, owner }: Binding): Expr[] {
  if (declaration.kind !== "param" || !isFunction(owner)) return [];
  return graph.edgesTo(owner).flatMap((edge) => argumentFor(edge, owner, owner.params.indexOf(declaration)) ?? []);
}
