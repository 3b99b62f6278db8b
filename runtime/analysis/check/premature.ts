import type { FunctionNode, Name, Node, SourceFile } from "../../syntax/ast.ts";
import { isCall } from "../program/calls.ts";
import { boundNames } from "../program/patterns.ts";
import { calleeName, eachPart } from "../program/survey.ts";
import type { Binding } from "../resolve/names.ts";
import { nameBeforeLet } from "./catalogue.ts";
import type { Checker } from "./checker.ts";

/** Code that does not run where it stands. */
const DEFERRED = new Set(["function", "route", "group", "typedef", "test"]);

/** Finds top-level calls that reach a top-level variable whose `let` is still to come. */
export function checkPrematureCalls({ analysis, names, report }: Checker): void {
  const users = new Map<Binding | FunctionNode, FunctionNode[]>();
  const topLevelCalls: [Pick<Name, "at" | "name">, FunctionNode][] = [];
  const functions = new Set<FunctionNode>();

  const noteUse = (used: Binding | FunctionNode | null, from: FunctionNode | null) => {
    if (from && used && !users.get(used)?.push(from)) users.set(used, [from]);
  };
  const noteCall = (call: Pick<Name, "at" | "name">, callee: FunctionNode, from: FunctionNode | null) => {
    functions.add(callee);
    noteUse(callee, from);
    if (!from) topLevelCalls.push([call, callee]);
  };
  const visit = (node: Node, from: FunctionNode | null) => {
    const name = isCall(node) ? calleeName(node) : node.kind === "element" ? node.view : null;
    const callee = name && (analysis.namedFunctionOf(name) ?? analysis.lambdaOf(name));
    if (name && callee) noteCall(name, callee, from);
    else if (node.kind === "name") noteUse(analysis.variableOf(node), from);
    const call = isCall(node) ? analysis.callOf(node) : null;
    const builtin = call?.callee.kind === "builtin" ? call.callee.builtin : null;
    for (const arg of call && builtin?.waits === "with-callback" && !builtin.keepsCallback ? call.args : []) {
      const callback = analysis.namedFunctionOf(arg) ?? analysis.lambdaOf(arg);
      if (callback) noteCall({ at: arg.at, name: callback.name ?? `${builtin?.name}` }, callback, from);
    }
    eachPart(analysis, node, (part) => DEFERRED.has(part.kind) || visit(part, from));
  };
  for (const file of names.files) visit(file, null);
  for (const fn of functions) visit(fn, fn);

  /** For each function, the file's variable that it reaches whose `let` comes last. */
  const latestNeeds = (file: SourceFile) => {
    const needs = new Map<FunctionNode, { binding: Binding; setAt: number }>();
    for (const statement of file.body.toReversed()) {
      if (statement.kind !== "let") continue;
      for (const bound of boundNames(statement.pattern)) {
        const binding = names.bindingOf(bound);
        const reached = binding.declaration === bound ? [...(users.get(binding) ?? [])] : [];
        for (const fn of reached) {
          if (needs.has(fn)) continue;
          needs.set(fn, { binding, setAt: statement.at.end });
          for (const caller of users.get(fn) ?? []) reached.push(caller);
        }
      }
    }
    return needs;
  };
  const needsByFile = new Map(names.files.map((file) => [file.path, latestNeeds(file)]));
  for (const [{ at, name }, fn] of topLevelCalls) {
    const need = needsByFile.get(at.file)?.get(fn);
    if (need && need.setAt > at.start)
      report(nameBeforeLet(at, need.binding.name, need.binding.declaration.at.line, name));
  }
}
