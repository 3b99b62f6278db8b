// Variables of a component that seem to follow a change, and do not.

import type { Expr, FunctionNode, Node, State } from "../../syntax/ast.ts";
import { isWithin, walk } from "../../syntax/walk.ts";
import type { Checker } from "../check/checker.ts";
import { statementsOf } from "../components/pages.ts";
import { liveCallOf } from "../components/special-calls.ts";
import { isFunction, runs } from "../graph/graph.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { containsNode } from "../program/contents.ts";
import { findOwn } from "../program/exits.ts";
import type { Binding } from "../resolve/names.ts";
import * as problems from "./catalogue.ts";

/** The variable of `a.b[0]`. */
const rootOf = (target: Expr): Expr =>
  target.kind === "field" || target.kind === "index" ? rootOf(target.target) : target;

const assignedBy = (analysis: ProgramAnalysis, node: Node): Binding | null =>
  node.kind === "assign" ? analysis.bindingOf(rootOf(node.target)) : null;

/** The component's variables that evaluating `root` reads: by itself, in what it calls, and through derived `let`s. */
function variablesRead(analysis: ProgramAnalysis, component: FunctionNode, root: Node): Set<Binding> {
  const read = new Set<Binding>();
  const code = new Set([root]);
  for (const part of code) {
    walk(part, (node) => {
      if (node.kind === "function") return false;
      for (const edge of analysis.graph.edgesAt(node))
        if (runs(edge) && isFunction(edge.to) && edge.to !== component && isWithin(edge.to, component))
          code.add(edge.to.body);
      const binding = node.kind === "name" ? analysis.bindingOf(node) : null;
      if (binding?.owner !== component) return true;
      read.add(binding);
      if (binding.declaration.kind === "namePattern" && !binding.reassigned)
        for (const value of binding.values) code.add(value);
      return true;
    });
  }
  return read;
}

function checkState({ analysis, names, report }: Checker, component: FunctionNode, state: State): void {
  if (liveCallOf(analysis, state.value)) return;
  const binding = names.bindingOf(state);
  const changesIt = (node: Node) =>
    node.kind === "attribute"
      ? /^(bind:.*|value|checked|open)$/.test(node.name) && analysis.bindingOf(node.value) === binding
      : assignedBy(analysis, node) === binding;
  // If the component changes the state, it is meant as a copy, as in `state draft = saved`.
  if (containsNode(analysis, component, changesIt, true)) return;
  const other = [...variablesRead(analysis, component, state.value)].find((one) => one.declaration.kind === "state");
  if (other) report(problems.stateReadsState(state.nameAt, state.name, other.name));
}

function checkHandlers({ analysis, report }: Checker, component: FunctionNode, drawn: Node): void {
  const { graph } = analysis;
  const shown = variablesRead(analysis, component, drawn);
  const handlers = graph
    .edgesFrom(component)
    .flatMap(({ label, to }) => ((label === "value" || label === "later") && isFunction(to) ? to : []));
  for (const fn of [...graph.reachedFrom(handlers, runs)].filter(isFunction)) {
    for (const assignment of findOwn(fn.body, (node) => node.kind === "assign")) {
      const binding = assignedBy(analysis, assignment);
      const isPlain = binding && binding.declaration.kind !== "state" && binding.declaration.kind !== "param";
      if (isPlain && shown.has(binding)) report(problems.letNotRedrawn(assignment.at, binding.name));
    }
  }
}

export function checkComponent(checker: Checker, component: FunctionNode): void {
  const statements = statementsOf(component);
  for (const statement of statements) if (statement.kind === "state") checkState(checker, component, statement);
  const drawn = statements.at(-1);
  if (drawn) checkHandlers(checker, component, drawn);
}
