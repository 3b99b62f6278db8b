// `http.post(payments, order)?` reads as "stop unless it worked", but a 402 is an answer and no error value. Where the
// program has no way to tell the two apart, the emitter makes a refusal an error value. This finds those calls.

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { FunctionNode, Node, Pattern } from "../../syntax/ast.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import { parentsOf } from "../program/parents.ts";
import type { Binding } from "../resolve/names.ts";

const STATUS_FIELDS = ["ok", "status"];

/** Many services repeat their verdict in the body, and a program that reads it there knows of a refusal too. */
const VERDICT_FIELDS = [...STATUS_FIELDS, "error", "errors", "success"];

/** What is followed: the answer or a list of answers, or else the answer's parsed body. */
type Held = "answer" | "json";

/** Whether anything may learn the status of what this call gives. A use that is not understood here may. */
export function mayReadStatus(analysis: ProgramAnalysis, call: Node): boolean {
  const parents = parentsOf(analysis);
  const seen = { answer: new Set<Node>(), json: new Set<Node>() };

  const inVariable = ({ references }: Binding, held: Held) =>
    references.some((name) => !analysis.names.written.has(name) && inUse(name, held));

  const inField = (name: string, held: Held, inJson: () => boolean) =>
    held === "json" ? VERDICT_FIELDS.includes(name) : STATUS_FIELDS.includes(name) || (name === "json" && inJson());

  const inPattern = (pattern: Pattern, held: Held): boolean => {
    if (pattern.kind === "namePattern") return inVariable(analysis.names.bindingOf(pattern), held);
    if (pattern.kind !== "mapPattern") return pattern.kind !== "wildcardPattern";
    return pattern.entries.some((entry) =>
      inField(
        entry.keys[0],
        held,
        () => entry.keys.length > 1 || !!entry.pattern || inVariable(analysis.names.bindingOf(entry), "json"),
      ),
    );
  };

  /** Nothing reads the result of a job or a hook, except to see whether it is an error. */
  const inResult = (fn: FunctionNode, held: Held): boolean => {
    if (fn.server || fn.mcp || parents.get(fn)?.kind === "route") return true;
    return analysis.graph.edgesTo(fn).some(({ label, node, argument }) => {
      if (label === "call" || (label === "callback" && argument)) return inUse(node, held);
      return label === "escape" || label === "callback";
    });
  };

  const inArgument = ({ callee, args }: CallShape, node: Node, held: Held): boolean => {
    const parameter = callee.kind === "function" && callee.fn.params[(args as readonly Node[]).indexOf(node)];
    if (parameter) return inVariable(analysis.names.bindingOf(parameter), held);
    return !isIntrinsic(callee, "is_err", "len");
  };

  const inUse = (node: Node, held: Held): boolean => {
    const parent = parents.get(node);
    if (!parent || seen[held].has(node)) return false;
    seen[held].add(node);
    if (isCall(parent)) {
      const call = analysis.callOf(parent);
      return isIntrinsic(call.callee, "unwrap") ? inUse(parent, held) : inArgument(call, node, held);
    }
    switch (parent.kind) {
      case "field":
        return inField(parent.name, held, () => inUse(parent, "json"));
      case "let":
        return inPattern(parent.pattern, held);
      case "assign": {
        const variable = parent.target.kind === "name" && analysis.variableOf(parent.target);
        return !variable || inVariable(variable, held);
      }
      case "block":
        return parent.body.at(-1) === node && inUse(parent, held);
      case "if":
      case "ternary":
        return parent.condition !== node && inUse(parent, held);
      case "match":
        return parent.subject === node || inUse(parent, held);
      case "for":
        return parent.source === node ? inPattern(parent.pattern, held) : inUse(parent, held);
      case "try":
      case "logical":
      case "arm":
      case "list":
        return inUse(parent, held);
      case "return": {
        let around: Node | undefined = parent;
        while (around && around.kind !== "function") around = parents.get(around);
        return !around || inResult(around, held);
      }
      case "function":
        return parent.body !== node || inResult(parent, held);
      case "file":
        return analysis.names.loaded.interactive;
      case "unary":
      case "while":
        return false;
      default:
        return true;
    }
  };

  return inUse(call, "answer");
}
