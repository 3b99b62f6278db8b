// Code that is valid, and does something else than its author meant.

import { parameterAt } from "../../builtins/declare.ts";
import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Element, Expr, Field, FunctionNode, Node } from "../../syntax/ast.ts";
import { isTextLevel } from "../../syntax/inline-tags.ts";
import { Failure } from "../../values/failure.ts";
import type { Checker, Rule } from "../check/checker.ts";
import { holds, stateOf } from "../components/answers.ts";
import { statementsOf } from "../components/pages.ts";
import { liveCallOf } from "../components/special-calls.ts";
import { builtinOf, type Edge, isComponent, isFunction, leadsToIntrinsic, mentions, runs } from "../graph/graph.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import { resultsOf } from "../program/exits.ts";
import * as problems from "./catalogue.ts";

export const surpriseRule: Rule = (checker, node) => {
  if (node.kind === "function" && node.form === "component") checkComponent(checker, node);
  else if (node.kind === "field") checkFieldOfError(checker, node);
  else if (node.kind === "element") (node.tag === "script" ? checkScript : checkJoinedWords)(checker, node);
  else if (isCall(node)) checkLiterals(checker, checker.analysis.callOf(node));
};

function checkComponent({ analysis, names, report }: Checker, component: FunctionNode): void {
  const statements = statementsOf(component);
  const drawn = statements.at(-1);
  for (const statement of statements) {
    // A state that something assigns is a copy on purpose, as a draft of a saved text is.
    if (statement.kind === "state" && !liveCallOf(analysis, statement.value)) {
      const binding = names.bindingOf(statement);
      const isBound = holds(
        analysis,
        component,
        (node) =>
          node.kind === "attribute" &&
          /^(bind:.*|value|checked|open)$/.test(node.name) &&
          analysis.bindingOf(node.value) === binding,
        true,
      );
      const isAssigned = holds(
        analysis,
        component,
        (node) => node.kind === "assign" && analysis.bindingOf(rootOf(node.target)) === binding,
        true,
      );
      if (isBound || isAssigned) continue;
      let other: string | undefined;
      holds(analysis, statement.value, (node) => {
        if (node.kind === "name") other ??= stateOf(analysis, node)?.name;
      });
      if (other) report(problems.stateReadsState(statement.nameAt, statement.name, other));
    }
    if (statement.kind !== "let" || statement.pattern.kind !== "namePattern" || !drawn) continue;
    const binding = names.bindingOf(statement.pattern);
    if (
      !binding.reassigned ||
      !holds(analysis, drawn, (node) => node.kind === "name" && analysis.bindingOf(node) === binding)
    )
      continue;
    for (const edge of analysis.graph.edgesFrom(component)) {
      const handler = edge.to;
      const isHandler = (edge.label === "value" || edge.label === "later") && isFunction(handler);
      if (!isHandler) continue;
      for (const fn of analysis.graph.reachedFrom([handler], runs)) {
        if (!isFunction(fn)) continue;
        holds(analysis, fn.body, (node) => {
          if (node.kind === "assign" && analysis.bindingOf(rootOf(node.target)) === binding)
            report(problems.letNotRedrawn(node.at, binding.name));
        });
      }
    }
  }
}

/** The variable of `a.b[0]`. */
const rootOf = (target: Expr): Expr =>
  target.kind === "field" || target.kind === "index" ? rootOf(target.target) : target;

/** Only a function that says so counts: nearly any call may pass on a database's error, and that fails loudly by itself. */
function checkFieldOfError({ analysis, report }: Checker, { target, name, nameAt }: Field): void {
  if (!isCall(target) || name === "error" || name === "message") return;
  const call = analysis.callOf(target);
  const makesError = (node: Expr | null) => node && isCall(node) && isIntrinsic(analysis.callOf(node).callee, "err");
  const mayGiveError = (node: Expr | null): unknown =>
    node?.kind === "logical"
      ? mayGiveError(node.right)
      : node?.kind === "return"
        ? mayGiveError(node.value)
        : makesError(node);
  const isDeclared =
    call.callee.kind === "function" && (call.callee.fn.error || resultsOf(call.callee.fn).some(mayGiveError));
  if (isDeclared) report(problems.fieldOfError(nameAt, call.name, name));
}

function checkScript({ analysis, report }: Checker, { children }: Element): void {
  children.forEach((child, index) => {
    const callee = isCall(child) ? analysis.callOf(child).callee : null;
    const before = children[index - 1];
    const wantsText = before?.kind === "text" && /(JSON\.parse\(|\bbody:|setItem\(.*,)\s*$/.test(before.value);
    if (callee?.kind === "builtin" && callee.builtin.givesJson && !wantsText)
      report(problems.scriptJsonTwice(child.at));
  });
}

/** Whether the element's own text has a letter at that end. An icon in a `<span>` has none. */
function hasWordAt(node: Node | undefined, end: 0 | -1): boolean {
  if (node?.kind === "text") return (end === 0 ? /^[\p{L}\p{N}]/u : /[\p{L}\p{N}.,:;!?]$/u).test(node.value);
  if (node?.kind === "element") return isTextLevel(node.tag) && hasWordAt(node.children.at(end), end);
  return node?.kind === "name" || node?.kind === "field";
}

function checkJoinedWords({ names, report }: Checker, { children, isXml }: Element): void {
  if (isXml) return;
  children.forEach((after, index) => {
    const before = children[index - 1];
    const [text, element] = before?.kind === "text" ? [before, after] : [after, before];
    if (text.kind !== "text" || element?.kind !== "element" || !hasWordAt(before, -1) || !hasWordAt(after, 0)) return;
    // A class may make the element a block or give it a margin, and these two belong against their word.
    if (
      /^su[bp]$/.test(element.tag) ||
      element.attributes.some((one) => one.kind === "spread" || /^(class|style)/.test(one.name))
    )
      return;
    const written =
      names.files.find(({ path }) => path === text.at.file)?.source.slice(text.at.start, text.at.end) ?? "";
    const gap =
      text === before
        ? written.slice(written.trimEnd().length)
        : written.slice(0, written.length - written.trimStart().length);
    if (gap.includes("\n")) report(problems.wordsJoined(element.at, element.tag));
  });
}

function checkLiterals({ report }: Checker, { callee, args, name }: CallShape): void {
  if (callee.kind !== "builtin") return;
  args.forEach((arg, index) => {
    if (arg.kind !== "string" && arg.kind !== "int") return;
    try {
      parameterAt(callee.builtin, index)?.checkLiteral?.(arg.kind === "int" ? Number(arg.value) : arg.value);
    } catch (thrown) {
      if (!(thrown instanceof Failure)) throw thrown;
      report(problems.argumentValue(arg.at, name, thrown.message));
    }
  });
}

/** Builtins that are called where they cannot work. */
export function checkPlaces({ analysis: { graph }, report }: Checker): void {
  const functions = [...graph.parents.keys()].filter(isFunction);
  const onServer = (edge: Edge) => runs(edge) && !isComponent(edge.to);
  const handlers = functions.filter((fn) => fn.form === "route" || fn.server || fn.mcp);
  const inRequests = graph.reachedFrom(handlers, onServer);
  const files = graph.edges.map(({ from }) => from).filter((from) => "source" in from);
  const atStart = graph.reachedFrom(files, onServer);
  const inPages = graph.reachedFrom(
    functions.filter(isComponent),
    (edge) => mentions(edge) && !(isFunction(edge.to) && edge.to.server),
  );
  for (const edge of graph.edges) {
    const builtin = runs(edge) ? builtinOf(edge) : null;
    // A helper that both sides call may tell them apart by itself.
    if (builtin?.where === "top" && inRequests.has(edge.from) && !atStart.has(edge.from))
      report(problems.topLevelOnly(edge.at, builtin.name));
    const isOnServer = inRequests.has(edge.from) || atStart.has(edge.from);
    if (builtin && leadsToIntrinsic(edge, "js", "js_new") && isOnServer && !inPages.has(edge.from))
      report(problems.browserOnly(edge.at, builtin.name));
  }
}
