import { declaredEffects, EFFECTS, type Effect, effectBits, effectNames } from "../../context/context.ts";
import type { EffectName } from "../../syntax/ast.ts";
import { builtinOf, type Edge, isComponent, isFunction, nameCalled, runs, type Vertex } from "../graph/graph.ts";
import * as problems from "./catalogue.ts";
import type { Checker } from "./checker.ts";
import { nearName } from "./near.ts";

/** The `with` list of a function, a route or a group. */
const listOf = (code: Vertex): EffectName[] | null =>
  isFunction(code) || "members" in code ? (code.effects as EffectName[] | null) : null;

const nameOf = (code: Vertex): string => (isFunction(code) ? (code.name ?? "route") : "routes");

const describeList = (code: Vertex): string =>
  `the \`with\` of ${isFunction(code) ? (code.name ? `\`${code.name}\`` : "the route") : "the group"}`;

export function checkEffects({ analysis, typer, report }: Checker): void {
  if (!analysis.facts.narrowsEffects) return;
  const { graph } = analysis;
  /** The innermost function, route or group that has a `with` list, starting from this one. */
  const limitOf = (code: Vertex | undefined): Vertex | undefined =>
    !code || listOf(code) ? code : limitOf(graph.parents.get(code));
  const refused = (bits: number, limit: Vertex) => bits & ~declaredEffects(listOf(limit) ?? []);

  for (const [code, parent] of graph.parents) {
    const list = listOf(code);
    if (!list) continue;
    for (const { name, at } of list)
      if (!EFFECTS.includes(name as Effect)) report(problems.effectUnknown(at, name, nearName(name, EFFECTS), EFFECTS));
    // A named function's `with` list is checked where it is called, and not where it is written.
    const outer = isFunction(code) && code.name ? undefined : limitOf(parent);
    const extra = outer && refused(declaredEffects(list), outer);
    if (extra) report(problems.effectMissing(list[0].at, nameOf(code), effectNames(extra), describeList(outer)));
  }

  const surelyRuns = (edge: Edge) =>
    runs(edge) && !isComponent(edge.to) && !(edge.call && typer.mayCallEntry(edge.call));
  const declaredBy = (edge: Edge) =>
    surelyRuns(edge) ? effectBits(builtinOf(edge)?.effects ?? []) | declaredEffects(listOf(edge.to) ?? []) : 0;
  // What a lambda uses counts for the function that it is written in.
  const follows = (edge: Edge) =>
    !listOf(edge.to) && (surelyRuns(edge) || (edge.label === "value" && edge.node === edge.to));
  const users = EFFECTS.map((effect) => {
    const bit = effectBits([effect]);
    return { bit, goals: graph.reach((edge) => declaredBy(edge) & bit, follows).goals };
  });

  for (const edge of graph.edges) {
    const { from, to, at } = edge;
    const limit = surelyRuns(edge) && limitOf(from);
    if (!limit) continue;
    const missing = refused(declaredBy(edge), limit);
    if (missing)
      report(
        problems.effectMissing(at, builtinOf(edge)?.name ?? nameOf(to), effectNames(missing), describeList(limit)),
      );
    // A function that is declared under the same `with` list is checked by itself, so its calls need no second report.
    if (!isFunction(to) || to.effects || limitOf(to) === limit) continue;
    const needed = users.reduce((bits, { bit, goals }) => (goals.has(to) ? bits | bit : bits), 0);
    if (refused(needed, limit))
      report(
        problems.effectThroughHelper(at, nameCalled(edge), effectNames(refused(needed, limit)), describeList(limit)),
      );
  }
}
