import { declaredEffects, EFFECTS, type Effect, effectBits, effectNames } from "../../context/context.ts";
import type { FunctionNode, Node, Span } from "../../syntax/ast.ts";
import { isCall } from "../program/calls.ts";
import { eachPart } from "../program/survey.ts";
import * as problems from "./catalogue.ts";
import type { Checker } from "./checker.ts";
import { nearName } from "./near.ts";

/** A `with` list in force. */
interface Limit {
  readonly bits: number;
  readonly owner: string;
}

export function checkEffects({ analysis, names, typer, report }: Checker): void {
  if (!analysis.facts.narrowsEffects) return;
  /** For functions without `with`: what they use, and who calls them. */
  const needs = new Map<FunctionNode, number>();
  const callers = new Map<FunctionNode, FunctionNode[]>();
  const helperCalls: [Span, FunctionNode, Limit][] = [];

  const need = (at: Span, callee: string, bits: number, limit: Limit | null, within: FunctionNode | null) => {
    if (limit && bits & ~limit.bits)
      report(problems.effectMissing(at, callee, effectNames(bits & ~limit.bits), limit.owner));
    if (within) needs.set(within, (needs.get(within) ?? 0) | bits);
  };
  const useFunction = (at: Span, fn: FunctionNode, limit: Limit | null, within: FunctionNode | null) => {
    if (fn.effects) return need(at, `${fn.name}`, declaredEffects(fn.effects), limit, within);
    if (limit) helperCalls.push([at, fn, limit]);
    if (within && !callers.get(fn)?.push(within)) callers.set(fn, [within]);
  };

  const visit = (node: Node, outer: Limit | null, within: FunctionNode | null): void => {
    let limit = outer;
    const declared = node.kind === "function" || node.kind === "group" ? node.effects : null;
    if (declared) {
      for (const { name, at } of declared)
        if (!EFFECTS.includes(name as Effect))
          report(problems.effectUnknown(at, name, nearName(name, EFFECTS), EFFECTS));
      const name = node.kind === "function" ? node.name : null;
      const form = node.kind === "group" ? "group" : "route";
      if (name === null)
        need(declared[0].at, node.kind === "group" ? "routes" : form, declaredEffects(declared), outer, null);
      limit = {
        bits: declaredEffects(declared),
        owner: `the \`with\` of ${name === null ? `the ${form}` : `\`${name}\``}`,
      };
    }
    if (isCall(node) && !typer.mayCallEntry(analysis.callOf(node))) {
      const { callee, at, args } = analysis.callOf(node);
      if (callee.kind === "function") useFunction(at, callee.fn, limit, within);
      if (callee.kind === "builtin")
        need(at, callee.builtin.name, effectBits(callee.builtin.effects ?? []), limit, within);
      for (const arg of callee.kind === "builtin" && callee.builtin.waits && !callee.builtin.keepsCallback
        ? args
        : []) {
        const callback = analysis.namedFunctionOf(arg);
        if (callback) useFunction(arg.at, callback, limit, within);
      }
    }
    const view = node.kind === "element" && node.view && analysis.namedFunctionOf(node.view);
    if (view && view.form !== "component") useFunction(node.at, view, limit, within);
    eachPart(analysis, node, (part) =>
      visit(part, limit, node.kind === "function" && node.name !== null ? node : within),
    );
  };
  for (const file of names.files) visit(file, null, null);

  const changed = new Set(needs.keys());
  for (const fn of changed) {
    changed.delete(fn);
    for (const caller of callers.get(fn) ?? []) {
      const before = needs.get(caller) ?? 0;
      needs.set(caller, before | (needs.get(fn) ?? 0));
      if (needs.get(caller) !== before) changed.add(caller);
    }
  }
  for (const [at, fn, limit] of helperCalls) {
    const missing = (needs.get(fn) ?? 0) & ~limit.bits;
    if (missing) report(problems.effectThroughHelper(at, `${fn.name}`, effectNames(missing), limit.owner));
  }
}
