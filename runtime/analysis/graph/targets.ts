// Resolves a call to the function that it runs, where the program's text is enough to tell.

import type { Builtin } from "../../builtins/declare.ts";
import type { Expr, FunctionNode, TypeDef } from "../../syntax/ast.ts";
import { type CallShape, moduleMemberOf } from "../program/calls.ts";
import { resultsOf } from "../program/exits.ts";
import type { Lookup } from "../program/lookup.ts";
import type { Binding } from "../resolve/names.ts";

/** A `Binding` is a parameter, which holds whatever function its caller passed. */
export type Target = FunctionNode | Builtin | TypeDef | Binding;

/** Bounds the search through constants that are defined by each other. */
const MAX_STEPS = 32;

/** What a variable holds, if it is set once by a plain `let`. */
export function fixedValue(lookup: Lookup, node: Expr): Expr | null {
  const binding = lookup.variableOf(node);
  const isFixed = binding?.declaration.kind === "namePattern" && !binding.reassigned && binding.values.length === 1;
  return isFixed ? binding.values[0] : null;
}

/** The expression that supplies a value: through constants, the fields of map literals, and helpers with one result. */
export function definitionOf(lookup: Lookup, node: Expr, budget = { steps: MAX_STEPS }): Expr {
  if (budget.steps-- <= 0) return node;
  let next = node.kind === "try" ? node.value : fixedValue(lookup, node);
  if (node.kind === "field") next = entryOf(definitionOf(lookup, node.target, budget), node.name);
  const call = lookup.asCall(node);
  if (call?.callee.kind === "function" && !call.receiver && !call.callee.fn.server) {
    const results = resultsOf(call.callee.fn);
    if (results.length === 1) [next] = results;
  }
  return next ? definitionOf(lookup, next, budget) : node;
}

export function entryOf(map: Expr, key: string): Expr | null {
  // A spread after the entry may replace it.
  const last = map.kind === "map" ? map.entries.findLast((entry) => entry.kind !== "entry" || entry.key === key) : null;
  return last?.kind === "entry" ? last.value : null;
}

/** What calling an expression's value runs; null if that is not known. */
export function targetOf(lookup: Lookup, expression: Expr): Target | null {
  const node = definitionOf(lookup, expression);
  if (node.kind === "function") return node.form === "lambda" ? node : null;
  if (node.kind === "field") return moduleMemberOf(lookup, node);
  const meaning = node.kind === "name" ? lookup.meaningOf(node) : null;
  if (meaning?.kind === "builtin") return meaning.builtin;
  if (meaning?.kind === "type") return meaning.type;
  if (meaning?.kind !== "binding" || meaning.binding.reassigned) return null;
  const { declaration } = meaning.binding;
  return declaration.kind === "function" ? declaration : declaration.kind === "param" ? meaning.binding : null;
}

export interface ResolvedCall {
  readonly target: Target | null;
  /** With the arguments that `target` gets. */
  readonly call: CallShape;
  /** It is `x.f()`, and if `x` turns out to be a map with an entry `f`, that is called instead. */
  readonly mayCallEntry: boolean;
}

/** `lent` is `Survey.lent`: the builtins that may be entries of a map, as `exec` is of the result of `db.connect`. */
export function resolveCall(lookup: Lookup, call: CallShape, lent: ReadonlyMap<string, Builtin>): ResolvedCall {
  const { callee, receiver, name } = call;
  if (receiver) {
    const ofEntry = { ...call, receiver: null, args: call.args.slice(1) };
    const held = definitionOf(lookup, receiver);
    const entry = entryOf(held, name);
    if (entry) return { target: targetOf(lookup, entry), call: ofEntry, mayCallEntry: false };
    if (callee.kind === "missing") return { target: lent.get(name) ?? null, call: ofEntry, mayCallEntry: true };
  }
  const resolved = (target: Target | null) => ({ target, call, mayCallEntry: receiver !== null });
  switch (callee.kind) {
    case "builtin":
      return resolved(callee.builtin);
    case "function":
      return resolved(callee.fn);
    case "type":
      return resolved(targetOf(lookup, callee.name));
    case "missing":
      return resolved(null);
    case "value": {
      const held = definitionOf(lookup, callee.expression);
      const target = targetOf(lookup, held);
      // `sql | archive.exec`, or `let run = archive.exec`.
      const member = !target && held.kind === "field" && lent.get(held.name);
      return member ? { target: member, call, mayCallEntry: true } : resolved(target);
    }
  }
}
