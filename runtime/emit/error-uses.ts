// Emits what analysis/guards/error-uses.ts and analysis/guards/unread-statuses.ts have found.

import { literalText } from "../analysis/graph/literal-text.ts";
import { errorUsesOf } from "../analysis/guards/error-uses.ts";
import { mayReadStatus } from "../analysis/guards/unread-statuses.ts";
import type { CallShape } from "../analysis/program/calls.ts";
import { ERROR, LIST, MAP } from "../analysis/program/kinds.ts";
import type { Expr } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { literal, type Operand } from "./operand.ts";

const HELPER_FOR = { reported: "allowInText", tested: "isError", compared: "refuseCompared" } as const;

export function emitErrorUse(body: Body, node: Expr, { js, kinds }: Operand): void {
  const use = kinds & (ERROR | LIST | MAP) ? errorUsesOf(body.unit.analysis).get(node) : undefined;
  if (!use || (use !== "reported" && !(kinds & ERROR))) return;
  body.line(`if(typeof ${js}==="object")${body.callAt(node.at, HELPER_FOR[use], js)};`);
}

export function withRefusalAsError(body: Body, { node, callee, args, receiver }: CallShape, result: Operand): Operand {
  const { analysis } = body.unit;
  if (callee.kind !== "builtin" || !callee.builtin.givesStatus || mayReadStatus(analysis, node) || receiver)
    return result;
  const { name, onlyFetches, parameters } = callee.builtin;
  const method = parameters?.method && args[0] ? literalText(analysis, args[0]) : null;
  const mayGoUnused = onlyFetches || /^(?:GET|HEAD)$/i.test(method ?? "") || body.unit.isForBrowser;
  return body.hold(body.call("refusalAsError", result.js, literal(name), ...(mayGoUnused ? [] : ["c"])), result.kinds);
}
