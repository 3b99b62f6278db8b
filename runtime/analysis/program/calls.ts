import type { Builtin } from "../../builtins/declare.ts";
import type {
  Call,
  Expr,
  FunctionNode,
  MethodCall,
  Name,
  Node,
  Pipe,
  Span,
  Stage,
  Template,
} from "../../syntax/ast.ts";
import type { Meaning } from "../resolve/names.ts";

/** The part of `Lookup` that resolving a callee needs. */
interface Meanings {
  meaningOf(name: Name): Meaning;
  memberOf(module: string, name: string): Builtin | undefined;
  namedFunctionOf(node: Expr): FunctionNode | null;
  lambdaOf(node: Expr): FunctionNode | null;
}

export type Callee =
  | { readonly kind: "builtin"; readonly builtin: Builtin }
  | { readonly kind: "function"; readonly fn: FunctionNode }
  | { readonly kind: "type"; readonly name: Name }
  /** `lambda` is set when the expression is one, or names a variable that never holds anything else. */
  | { readonly kind: "value"; readonly expression: Expr; readonly lambda: FunctionNode | null }
  | { readonly kind: "missing"; readonly message: string };

/** A call in any of its written forms. Its parts are evaluated in the order `input`, `receiver`, `written`. */
export interface CallShape {
  readonly node: Call | MethodCall | Pipe | Template;
  readonly callee: Callee;
  /** The callee as written, for messages; "" if it has no name. */
  readonly name: string;
  readonly at: Span;
  /** Where the call, or a pipe's stage, starts. */
  readonly offset: number;
  /** What is piped in. */
  readonly input: Expr | null;
  /** The `x` of `x.f(a)`. If that is a map with an entry `f`, the entry is called in place of `callee`. */
  readonly receiver: Expr | null;
  readonly written: readonly Expr[];
  /** Every argument that `callee` gets: the receiver, the input, then those in brackets. */
  readonly args: readonly Expr[];
}

/** The function or lambda of the program that a callee is known to be. */
export function functionOf(callee: Callee): FunctionNode | null {
  if (callee.kind === "function") return callee.fn;
  return callee.kind === "value" ? callee.lambda : null;
}

/** The `f(a)` of `x | f(a)`. Any other node is given back as it is. */
export const withoutPipe = <Other extends Node>(node: Pipe | Other): Stage | Other =>
  node.kind === "pipe" ? node.stage : node;

/** The two sides of the dot in `owner.name` or `owner.name(...)`. `at` is the place of the name. */
export function dottedName(node: Node): { owner: Expr; name: string; at: Span } | null {
  if (node.kind === "field") return { owner: node.target, name: node.name, at: node.nameAt };
  return node.kind === "method" ? { owner: node.receiver, name: node.name.name, at: node.name.at } : null;
}

/** The builtin that `db.query` names when no brackets follow it, as in `text | db.query`. */
export function moduleMemberOf(analysis: Meanings, node: Node): Builtin | null {
  if (node.kind !== "field" || node.target.kind !== "name") return null;
  const isModule = analysis.meaningOf(node.target).kind === "module";
  return (isModule && analysis.memberOf(node.target.name, node.name)) || null;
}

function calleeOf(analysis: Meanings, expression: Expr): Callee {
  if (expression.kind === "name") {
    const meaning = analysis.meaningOf(expression);
    if (meaning.kind === "builtin") return meaning;
    if (meaning.kind === "type") return { kind: "type", name: expression };
    if (meaning.kind === "unknown") return { kind: "missing", message: `unknown name \`${expression.name}\`` };
    const fn = analysis.namedFunctionOf(expression);
    if (fn) return { kind: "function", fn };
  }
  return { kind: "value", expression, lambda: analysis.lambdaOf(expression) };
}

export function shapeOf(analysis: Meanings, node: CallShape["node"]): CallShape {
  const input = node.kind === "pipe" ? node.input : null;
  const call = withoutPipe(node);
  const shape = (
    callee: Callee,
    name: string,
    at: Span,
    receiver: Expr | null,
    written: readonly Expr[],
  ): CallShape => {
    const args = [...[receiver, input].filter((one) => one !== null), ...written];
    return { node, callee, name, at, offset: call.at.start, input, receiver, written, args };
  };
  if (call.kind === "template") {
    const tag = call.tag as Name;
    return shape(calleeOf(analysis, tag), tag.name, call.at, null, [{ ...call, tag: null }]);
  }
  if (call.kind === "call") {
    const member = moduleMemberOf(analysis, call.callee);
    if (member) return shape({ kind: "builtin", builtin: member }, member.name, call.at, null, call.args);
    const name = call.callee.kind === "name" ? call.callee.name : "";
    return shape(calleeOf(analysis, call.callee), name, call.at, null, call.args);
  }
  const { receiver, name, args } = call;
  if (receiver.kind !== "name" || analysis.meaningOf(receiver).kind !== "module") {
    return shape(calleeOf(analysis, name), name.name, name.at, receiver, args);
  }
  const builtin = analysis.memberOf(receiver.name, name.name);
  const callee: Callee = builtin
    ? { kind: "builtin", builtin }
    : { kind: "missing", message: `\`${receiver.name}\` has no \`${name.name}\`` };
  return shape(callee, `${receiver.name}.${name.name}`, name.at, null, args);
}

export const isCall = (node: {
  kind: string;
  tag?: unknown;
}): node is Call | MethodCall | Pipe | (Template & { tag: Name }) =>
  node.kind === "call" ||
  node.kind === "method" ||
  node.kind === "pipe" ||
  (node.kind === "template" && node.tag !== null);
