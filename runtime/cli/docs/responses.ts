// The answers that a route can give, as far as its code shows them.

import type { Typer } from "../../analysis/check/typer.ts";
import { asRuntimeType } from "../../analysis/database/tool-results.ts";
import { isFunction, runs } from "../../analysis/graph/graph.ts";
import { isCall } from "../../analysis/program/calls.ts";
import { findOwn, resultsOf } from "../../analysis/program/exits.ts";
import { BOOL, BYTES, DEC, HTML, LIST, MAP, NULL, NUM, RESPONSE, STR } from "../../analysis/program/kinds.ts";
import type { TypeReader } from "../../analysis/tools/type-reader.ts";
import { intrinsicOf } from "../../builtins/intrinsics.ts";
import { alternatives } from "../../mcp/schema.ts";
import type { Expr, FunctionNode } from "../../syntax/ast.ts";
import type { Type } from "../../values/types.ts";

export interface Answer {
  /** "default" is OpenAPI's word for any status that is not listed. */
  readonly status: number | "default";
  readonly mediaType?: string;
  /** Of a JSON body, if that is known. */
  readonly type?: Type;
}

const JSON_KINDS = MAP | LIST | NUM | DEC | BOOL;
const OTHER_BODIES = [
  [HTML, "text/html"],
  [STR, "text/plain"],
  [BYTES, "application/octet-stream"],
] as const;
const NOT_JSON: readonly Type["kind"][] = ["str", "literal", "date", "html", "bytes", "response", "null", "error"];
const SEE_OTHER = 303;

const statusIn = (node: Expr) => (node.kind === "int" ? Number(node.value) : "default");

export function answersOf(typer: Typer, types: TypeReader, handler: FunctionNode): Answer[] {
  const { analysis } = typer;
  const entered = new Set<FunctionNode>();

  /** The checker's types know a row's fields, but only a declared one has a name and descriptions. */
  function declaredType(value: Expr): Type | null {
    const call = isCall(value) ? analysis.callOf(value) : null;
    if (call?.callee.kind === "type") return types.named(call.name);
    const result = call?.callee.kind === "function" ? call.callee.fn.result : null;
    return result && types.read(result);
  }

  function ofBody(value: Expr, status: Answer["status"] | null): Answer[] {
    const inferred = typer.of(value);
    const kinds = inferred.kinds & analysis.kindsOf(value);
    const answers: Answer[] = kinds & RESPONSE ? [{ status: status ?? "default" }] : [];
    const sent = { status: status ?? 200 };
    const isUnknown = kinds & HTML && kinds & MAP;
    if (isUnknown) return [sent, ...answers];
    if (kinds & JSON_KINDS) {
      const whole = declaredType(value.kind === "try" ? value.value : value) ?? asRuntimeType(inferred);
      const options = alternatives(whole).filter(({ kind }) => !NOT_JSON.includes(kind));
      answers.push({ ...sent, mediaType: "application/json", type: { kind: "union", options } });
    }
    for (const [kind, mediaType] of OTHER_BODIES) if (kinds & kind) answers.push({ ...sent, mediaType });
    return kinds & NULL ? [...answers, { status: status ?? 204 }] : answers;
  }

  /** `status` is that of the `reply` or `respond` which sends the value, if any does. */
  function ofValue(value: Expr | null | undefined, status: Answer["status"] | null): Answer[] {
    if (!value) return [{ status: status ?? 204 }];
    if (!isCall(value)) return ofBody(value, status);
    const { callee, args } = analysis.callOf(value);
    const builtin = callee.kind === "builtin" ? intrinsicOf(callee.builtin) : null;
    if (builtin === "redirect") return [{ status: status ?? (args[1] ? statusIn(args[1]) : SEE_OTHER) }];
    // Its headers may give the body any media type.
    if (builtin === "respond" && args.length > 0) return ofValue(args[2] ? null : args[1], status ?? statusIn(args[0]));
    if (callee.kind !== "function" || callee.fn.result || entered.has(callee.fn)) return ofBody(value, status);
    entered.add(callee.fn);
    return resultsOf(callee.fn).flatMap((result) => ofValue(result, status));
  }

  const reached = analysis.graph.reachedFrom([handler], (edge) => runs(edge) || edge.label === "middleware");
  const replies = [...reached].filter(isFunction).flatMap((fn) => findOwn(fn.body, (node) => node.kind === "reply"));
  return [
    ...resultsOf(handler).flatMap((result) => ofValue(result, null)),
    ...replies.flatMap(({ value, status }) => ofValue(value, status)),
  ];
}
