// Finds the values that are sent out of the server. With `fn user() -> { name: str }`, a `password` field of the result
// must not be sent. A server fn or a tool drops undeclared fields as it returns. Any other function keeps them, except
// at a call whose result is sent out.

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Node, Type } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";
import { oncePerProgram, type ProgramAnalysis } from "./analysis.ts";
import { type CallShape, functionOf, isCall } from "./calls.ts";
import { branchesOf, resultsOf } from "./exits.ts";

/** Whether a value of this type may hold a record whose fields it names. */
export function namesFields(analysis: ProgramAnalysis, type: Type | null, seen = new Set<string>()): boolean {
  if (type?.kind === "listType") return namesFields(analysis, type.item, seen);
  if (type?.kind === "unionType") return type.options.some((option) => namesFields(analysis, option, seen));
  if (type?.kind !== "namedType") return type?.kind === "recordType";
  return (
    !seen.has(type.name) &&
    namesFields(analysis, analysis.names.types.get(type.name)?.type ?? null, seen.add(type.name))
  );
}

/**
 * The calls whose result is sent out, as in `route GET /members = { members: members()? }`, with the type that they
 * declare. A `reply 200` in a server fn is among them, with that function's type.
 */
export const callsThatLeave = oncePerProgram((analysis): ReadonlyMap<Node, Type> => {
  const leaving = new Map<Node, Type>();
  const sent = new Set<Node>();
  const send = (node: Node | null | undefined) => node && sent.add(node);

  const followCall = ({ node, callee, args }: CallShape) => {
    const fn = functionOf(callee);
    if (fn?.result && namesFields(analysis, fn.result)) leaving.set(node, fn.result);
    else if (fn) send(fn);
    // The result of a builtin such as `respond`, `filter` or `db.transaction` is made from its arguments, so those are
    // sent too.
    else if (callee.kind === "builtin" && !isIntrinsic(callee, "len")) args.forEach(send);
  };

  const follow = (node: Node) => {
    if (isCall(node)) followCall(analysis.callOf(node));
    else if (node.kind === "function") resultsOf(node).forEach(send);
    else if (node.kind === "name") (analysis.bindingOf(node)?.values ?? []).forEach(send);
    else partsOfValue(node).forEach(send);
  };

  const addReplies = (body: Node, type: Type) =>
    walk(body, (node) => {
      if (node.kind === "reply" && node.status < 300) leaving.set(node, type);
    });

  for (const file of analysis.names.files) {
    walk(file, (node) => {
      if (node.kind === "function" && node.server && node.result && namesFields(analysis, node.result))
        addReplies(node.body, node.result);
      if (node.kind === "route") send(node.handler);
      else if (node.kind === "function" && (node.server || node.mcp) && !namesFields(analysis, node.result)) send(node);
      else if (node.kind === "reply" || node.kind === "state") send(node.value);
      else if (node.kind === "element" && node.view && analysis.namedFunctionOf(node.view)?.form === "component") {
        for (const { value } of node.attributes) send(value);
      }
    });
  }
  // `follow` adds to `sent`, and this loop visits what it adds.
  for (const node of sent) follow(node);
  return leaving;
});

/** The expressions whose values become this one's value, or a part of it. */
function partsOfValue(node: Node): readonly (Node | null | undefined)[] {
  if (node.kind === "block" || node.kind === "if" || node.kind === "ternary" || node.kind === "match")
    return branchesOf(node);
  if (node.kind === "logical") return [node.left, node.right];
  if (node.kind === "for") return [node.body];
  if (node.kind === "list") return node.items;
  if (node.kind === "map") return node.entries;
  if (node.kind === "index") return [node.target];
  return node.kind === "try" || node.kind === "entry" || node.kind === "spread" ? [node.value] : [];
}
