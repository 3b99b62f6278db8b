// Warns of code that is valid but probably does not do what its author meant.

import { parameterAt } from "../../builtins/declare.ts";
import type { Element, Node, Span } from "../../syntax/ast.ts";
import { isTextLevel } from "../../syntax/inline-tags.ts";
import { checkStatus } from "../../web/responses/status.ts";
import { type Checker, failureOf, type Rule } from "../check/checker.ts";
import { builtinOf, type Edge, isComponent, isFunction, leadsToIntrinsic, mentions, runs } from "../graph/graph.ts";
import { literalText } from "../graph/literal-text.ts";
import { fixedValue } from "../graph/targets.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import * as problems from "./catalogue.ts";
import { checkComponent } from "./components.ts";
import { checkFieldOfError } from "./error-fields.ts";

export const surpriseRule: Rule = (checker, node) => {
  if (node.kind === "function" && node.form === "component") checkComponent(checker, node);
  else if (node.kind === "field" || node.kind === "index") checkFieldOfError(checker, node);
  else if (node.kind === "element") (node.tag === "script" ? checkScript : checkJoinedWords)(checker, node);
  else if (node.kind === "reply") tryValue(checker, node.at, "reply", () => checkStatus(node.status));
  else if (isCall(node)) checkLiterals(checker, checker.analysis.callOf(node));
};

function checkScript({ analysis, report }: Checker, { children }: Element): void {
  children.forEach((child, index) => {
    const value = child.kind === "name" ? (fixedValue(analysis, child) ?? child) : child;
    const callee = analysis.asCall(value)?.callee;
    const before = children[index - 1];
    const wantsText = before?.kind === "text" && /(JSON\.parse\(|\bbody:|setItem\(.*,)\s*$/.test(before.value);
    if (callee?.kind === "builtin" && callee.builtin.givesJson && !wantsText)
      report(problems.scriptJsonTwice(child.at));
  });
}

/** Whether the node's text has a word at that end. An icon in a `<span>` has none. */
function hasWordAt(node: Node | undefined, end: 0 | -1): boolean {
  if (node?.kind === "text") return (end === 0 ? /^[\p{Sc}-]*[\p{L}\p{N}]/u : /[\p{L}\p{N}.,:;!?]$/u).test(node.value);
  if (node?.kind === "element") return isTextLevel(node.tag) && hasWordAt(node.children.at(end), end);
  return node !== undefined && (isCall(node) || ["name", "field", "index"].includes(node.kind));
}

function checkJoinedWords({ names, report }: Checker, { children, isXml }: Element): void {
  if (isXml) return;
  children.forEach((after, index) => {
    const before = children[index - 1];
    const [text, element] = before?.kind === "text" ? [before, after] : [after, before];
    if (text.kind !== "text" || element?.kind !== "element" || !hasWordAt(before, -1) || !hasWordAt(after, 0)) return;
    // No space is missing if a class or style may add one, or around `sub` and `sup`, which are meant to touch their
    // word.
    if (
      /^su[bp]$/.test(element.tag) ||
      element.attributes.some((one) => one.kind === "spread" || /^(class|style)/.test(one.name))
    )
      return;
    const written = names.textAt(text.at);
    const gap =
      text === before
        ? written.slice(written.trimEnd().length)
        : written.slice(0, written.length - written.trimStart().length);
    if (gap.includes("\n")) report(problems.wordsJoined(element.at, element.tag));
  });
}

/** Reports a written argument that `name` would refuse as the program runs. */
function tryValue({ report }: Checker, at: Span, name: string, test: () => unknown): void {
  const problem = failureOf(test);
  if (problem !== null) report(problems.argumentValue(at, name, problem));
}

function checkLiterals(checker: Checker, { callee, args, name }: CallShape): void {
  if (callee.kind !== "builtin") return;
  args.forEach((arg, index) => {
    const check = parameterAt(callee.builtin, index)?.checkLiteral;
    if (!check) return;
    const written = fixedValue(checker.analysis, arg) ?? arg;
    const value = written.kind === "int" ? Number(written.value) : literalText(checker.analysis, written);
    if (value !== null) tryValue(checker, arg.at, name, () => check(value));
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
  const anywhereOnServer = graph.reachedFrom(
    [...handlers, ...files],
    (edge) => onServer(edge) || edge.label === "later",
  );
  const inPages = graph.reachedFrom(
    functions.filter(isComponent),
    (edge) => mentions(edge) && !(isFunction(edge.to) && edge.to.server),
  );
  for (const edge of graph.edges) {
    const builtin = runs(edge) ? builtinOf(edge) : null;
    // A helper that is called from both places is not reported, since it may test which one it is in.
    if (builtin?.where === "top" && inRequests.has(edge.from) && !atStart.has(edge.from))
      report(problems.topLevelOnly(edge.at, builtin.name));
    if (builtin && leadsToIntrinsic(edge, "js", "js_new") && anywhereOnServer.has(edge.from) && !inPages.has(edge.from))
      report(problems.browserOnly(edge.at, builtin.name));
  }
}
