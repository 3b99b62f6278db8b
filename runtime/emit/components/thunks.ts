// Emits thunks: closures that the browser's runtime calls again whenever a state that they read has changed.

import { containsNode, containsWait } from "../../analysis/program/contents.ts";
import { mayReturnEarly } from "../../analysis/program/exits.ts";
import { HTML, LIST } from "../../analysis/program/kinds.ts";
import type { Binding } from "../../analysis/resolve/names.ts";
import type { Expr, For, Node } from "../../syntax/ast.ts";
import { isWithin } from "../../syntax/walk.ts";
import { Body } from "../body.ts";
import { emitBranches, emitCondition, leave } from "../control.ts";
import { emitBoxed, emitExpression } from "../expressions.ts";
import { writeFrame } from "../functions.ts";
import { boxed, operand } from "../operand.ts";
import { emitPatternOrFail } from "../patterns.ts";
import { declarePatternVariables } from "../variables.ts";
import type { BrowserUnit } from "./browser-unit.ts";

/** The body of a thunk that renders. Markup in it updates when a state changes, unlike markup that a handler builds. */
class DrawingBody extends Body {}

interface ThunkOptions {
  readonly draws?: boolean;
  readonly parameters?: readonly string[];
}

/** Emits `(c) => ...` with the statements of `write`. The thunk can wait only if `node` may. */
export function thunk(unit: BrowserUnit, node: Node, write: (body: Body) => void, options: ThunkOptions = {}): string {
  const body = new (options.draws ? DrawingBody : Body)(unit, containsWait(unit.analysis, node));
  writeFrame(body, node.at, null, () => write(body));
  const [enter, exit] = body.makesCalls ? ["const d=c.depth+1;", "c.depth=d-1;"] : ["", ""];
  const code = `${enter}${body.code}${exit}return r`;
  const run = body.waits ? body.call("settle", `function*(){${code}}()`) : `{${code}}`;
  return `(${["c", ...(options.parameters ?? [])]})=>${run}`;
}

export const leaveWith = (body: Body, js: string): void => leave(body, operand(js));

/** The binding of a name, if it is a local of a block, loop or `match` arm that encloses `within`. */
function outerLocal(unit: BrowserUnit, name: Node, within: Node): Binding | null {
  const binding = name.kind === "name" ? unit.analysis.bindingOf(name) : null;
  if (!binding?.owner || unit.instanceVariables.has(binding)) return null;
  return isWithin(binding.declaration, within) ? null : binding;
}

/** Whether the node means the same when it is evaluated later, on its own. */
function canBeDeferred(unit: BrowserUnit, body: Body, node: Expr): boolean {
  const changesLater = (inner: Node) => outerLocal(unit, inner, node)?.reassigned;
  return body instanceof DrawingBody && !mayReturnEarly(node) && !containsNode(unit.analysis, node, changesLater);
}

/** Whether the node's value can neither change nor fail, so that it needs no thunk. */
function isInert(unit: BrowserUnit, node: Expr): boolean {
  if (node.kind === "name") return !unit.isCell(unit.analysis.bindingOf(node));
  return ["function", "string", "int", "float", "dec", "bool", "null"].includes(node.kind);
}

/**
 * Emits the value of an attribute, a prop or a hole. Where possible this is a thunk, so that only that part of the page
 * updates.
 */
export function deferred(
  unit: BrowserUnit,
  body: Body,
  node: Expr,
  write = (inner: Body) => emitBoxed(inner, node),
): string {
  const isFunction = node.kind === "function" && body instanceof DrawingBody;
  if (!isFunction && (isInert(unit, node) || !canBeDeferred(unit, body, node))) return write(body);
  const lazy = () =>
    `${unit.library("lazy")}(${thunk(unit, node, (inner) => leaveWith(inner, write(inner)), { draws: true })})`;
  const make = isFunction ? () => write(body) : lazy;
  if (containsNode(unit.analysis, node, (inner) => outerLocal(unit, inner, node), true)) return body.hold(make()).js;
  // Create the closure once. In `open ? <p>{name}</p> : null`, the <p> then gets the same closure each time the
  // condition is evaluated again, and keeps its DOM nodes.
  const kept = unit.freshName("z");
  unit.keptNames.push(kept);
  body.block(`if(!${kept})`, () => body.line(`${kept}=${make()};`));
  return kept;
}

export const deferredChild = (unit: BrowserUnit, body: Body, node: Expr): string =>
  deferred(unit, body, node, (inner) => emitShown(unit, inner, node));

const isChoice = (node: Node): boolean =>
  node.kind === "block" ? node.body.slice(-1).some(isChoice) : ["if", "ternary", "match"].includes(node.kind);

/**
 * Emits an expression whose value is shown in the page as it is. Its loops and branches can then keep their DOM nodes.
 */
export function emitShown(unit: BrowserUnit, body: Body, node: Expr): string {
  const result = body.slot("null");
  emitBranches(body, node, (leaf) => {
    if (leaf === null) return;
    const value = shownLeaf(unit, body, leaf);
    // Tag each branch's value, so that changing branch replaces the nodes. An element needs no tag: its template
    // identifies it.
    const needsMark = isChoice(node) && leaf.kind !== "element" && unit.analysis.kindsOf(leaf) & (HTML | LIST);
    body.line(`${result}=${needsMark ? unit.through(value) : value};`);
  });
  return result;
}

function shownLeaf(unit: BrowserUnit, body: Body, leaf: Expr): string {
  if (leaf.kind === "for" && canBeDeferred(unit, body, leaf)) return eachLoop(unit, leaf);
  if (leaf.kind !== "logical" || leaf.operator !== "&&" || leaf.right.kind !== "for") return emitBoxed(body, leaf);
  const left = unit.evaluateOnce(body, leaf.left);
  const result = body.slot(left.js);
  body.block(`if(${emitCondition(body, leaf.left)})`, () =>
    body.line(`${result}=${shownLeaf(unit, body, leaf.right)};`),
  );
  return result;
}

function eachLoop(unit: BrowserUnit, node: For): string {
  const source = thunk(unit, node.source, (body) => {
    const walked = boxed(body, emitExpression(body, node.source));
    leaveWith(body, body.callAt(node.source.at, "roundsOf", walked));
  });
  const round = (body: Body) => {
    declarePatternVariables(body, node.pattern);
    emitPatternOrFail(body, node.pattern, operand("item", unit.analysis.roundKinds(node)), "for");
    leaveWith(body, emitShown(unit, body, node.body));
  };
  return `${unit.library("each")}(${source},${thunk(unit, node.body, round, { draws: true, parameters: ["item"] })})`;
}
