import type { FunctionNode, Type } from "../../syntax/ast.ts";
import type { Report } from "../../syntax/diagnostic.ts";
import { someNode } from "../../syntax/walk.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { ANY, ERROR, HTML, type Kinds, RESPONSE, typeKinds } from "../program/kinds.ts";
import { signatureOf } from "../program/signatures.ts";
import {
  toolNameInvalid,
  toolParameterNotJson,
  toolParameterUntyped,
  toolResultNotData,
  toolUndescribed,
} from "./catalogue.ts";
import { componentTools } from "./components.ts";

export const kindOf = ({ mcp }: FunctionNode): string => mcp?.kind ?? "tool";

const TOOL_NAME = /^\w{1,64}$/;
const NOT_SENT: Record<string, string> = {
  fn: "a function",
  html: "html",
  response: "a response",
  error: "an error value",
};

/** Describes the part of the type that JSON cannot carry. Null if a client can send a value of it. */
function unsendable(analysis: ProgramAnalysis, type: Type, seen: ReadonlySet<string> = new Set()): string | null {
  const within = (inner: Type) => unsendable(analysis, inner, seen);
  switch (type.kind) {
    case "kindType":
      return NOT_SENT[type.name] ?? null;
    case "listType":
      return within(type.item);
    case "recordType":
      return type.fields.map((field) => within(field.type)).find((found) => found !== null) ?? null;
    case "unionType": {
      const found = type.options.filter((option) => option.kind !== "kindType" || option.name !== "null").map(within);
      return found.includes(null) ? null : (found[0] ?? null);
    }
    case "namedType": {
      const definition = analysis.names.types.get(type.name)?.type;
      if (!definition) return `the undeclared type \`${type.name}\``;
      return seen.has(type.name) ? null : unsendable(analysis, definition, new Set([...seen, type.name]));
    }
    default:
      return null;
  }
}

/**
 * The kinds of the result, for a body with no `return` that ends in a builtin such as `redirect`. Inference does not
 * know those.
 */
function builtinResult(analysis: ProgramAnalysis, { body }: FunctionNode): Kinds | null {
  if (someNode(body, ({ kind }) => kind === "return")) return null;
  const last = body.kind === "block" ? body.body.at(-1) : body;
  const callee = last && analysis.asCall(last)?.callee;
  return callee?.kind === "builtin" ? typeKinds(signatureOf(callee.builtin).result) : null;
}

function checkResult(analysis: ProgramAnalysis, tool: FunctionNode, report: Report): void {
  const kinds = analysis.resultKinds(tool) & (builtinResult(analysis, tool) ?? ANY) & ~ERROR;
  // Only a resource, or a tool that shows a component, may give html.
  const refused = kindOf(tool) === "resource" || componentTools(analysis).has(tool) ? RESPONSE : HTML | RESPONSE;
  if (kinds === 0 || (kinds & ~refused) !== 0) return;
  const what = kinds & HTML ? "a page (html)" : "a response";
  report(toolResultNotData(tool.result?.at ?? tool.nameAt, `${tool.name}`, what, kindOf(tool)));
}

/** Checks a tool's name, parameters and result type. */
export function checkSignature(analysis: ProgramAnalysis, tool: FunctionNode, report: Report): void {
  const name = `${tool.name}`;
  if (!TOOL_NAME.test(name)) report(toolNameInvalid(tool.nameAt, name));
  if (!tool.doc?.trim()) report(toolUndescribed(tool.nameAt, name, kindOf(tool)));
  for (const param of tool.params) {
    const lacking = param.type && unsendable(analysis, param.type);
    if (lacking) report(toolParameterNotJson(param.at, name, param.name, lacking, kindOf(tool)));
    if (!param.type) report(toolParameterUntyped(param.at, name, param.name, kindOf(tool)));
  }
  checkResult(analysis, tool, report);
}
