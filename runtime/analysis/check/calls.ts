import type { Builtin } from "../../builtins/declare.ts";
import { isIntrinsic } from "../../builtins/intrinsics.ts";
import { signatureText } from "../../builtins/signature-text.ts";
import type { Expr, FunctionNode, Span, Type } from "../../syntax/ast.ts";
import { printType } from "../../syntax/print-type.ts";
import { type CallShape, functionOf, isCall, moduleMemberOf } from "../program/calls.ts";
import { FN, MAP } from "../program/kinds.ts";
import { isAny, isRequired, signatureOf } from "../program/signatures.ts";
import { callbackArguments } from "./builtin-types.ts";
import * as problems from "./catalogue.ts";
import type { Checker, Rule } from "./checker.ts";
import { misfitOf } from "./fit.ts";
import { checkOptions } from "./options.ts";
import { describe, type StaticType } from "./static-type.ts";

/** What a function or builtin takes. */
interface Callable {
  /** As a message shows it. */
  readonly name: string;
  readonly parameters: readonly { readonly label: string; readonly type: Type | null }[];
  readonly least: number;
  readonly most: number;
  readonly hint: string;
}

export const parametersText = ({ params }: FunctionNode, written = (_: Span) => "..."): string =>
  params
    .map(
      ({ name, type, fallback }) =>
        `${name}${type ? `: ${printType(type)}` : ""}${fallback ? ` = ${written(fallback.at)}` : ""}`,
    )
    .join(", ");

const ofFunction = (name: string, fn: FunctionNode): Callable => ({
  name,
  parameters: fn.params.map((param) => ({ label: `the parameter \`${param.name}\``, type: param.type })),
  least: fn.params.findLastIndex(({ fallback }) => !fallback) + 1,
  most: fn.params.length,
  hint: `it takes (${parametersText(fn)})`,
});

function ofBuiltin(builtin: Builtin): Callable | null {
  const { params } = signatureOf(builtin);
  if (params === null) return null;
  return {
    name: `\`${builtin.name}\``,
    parameters: params.map(({ name, type }, index) => ({ label: `argument ${index + 1} (\`${name}\`)`, type })),
    least: params.findLastIndex((param) => isRequired(param) && !isAny(param)) + 1,
    most: params.some(({ rest }) => rest) ? Number.POSITIVE_INFINITY : params.length,
    hint: `it is ${signatureText(builtin)}`,
  };
}

function countText({ least, most }: Callable): string {
  const count =
    least === most ? `${most}` : most === Number.POSITIVE_INFINITY ? `at least ${least}` : `${least} to ${most}`;
  return `${count} argument${count === "1" || count === "at least 1" ? "" : "s"}`;
}

/** `types` stands in for the arguments' own, when a builtin supplies them to a callback. */
function checkArguments(
  checker: Checker,
  callable: Callable,
  at: Span,
  args: readonly Expr[],
  types?: readonly StaticType[],
): void {
  const { name, parameters, least, most, hint } = callable;
  if (args.length < least || args.length > most) {
    checker.report(problems.callArgumentCount(at, name, countText(callable), args.length, hint));
    return;
  }
  args.forEach((arg, index) => {
    const { label, type } = parameters[index] ?? parameters[parameters.length - 1];
    const misfit = type && misfitOf(checker.typer, arg, type, "testing", types?.[index]);
    const subject = index < parameters.length ? label : `argument ${index + 1}`;
    if (misfit) checker.report(problems.callArgumentType(misfit.node.at, name, subject, misfit, hint));
  });
}

function callbackOf({ analysis }: Checker, node: Expr, caller: string): Callable | null {
  const fn = analysis.namedFunctionOf(node) ?? analysis.lambdaOf(node);
  const named = (name: string) => `the callback ${name}of \`${caller}\``;
  if (fn) return ofFunction(named(node.kind === "name" ? `\`${node.name}\` ` : ""), fn);
  const meaning = node.kind === "name" ? analysis.meaningOf(node) : null;
  const declared = meaning?.kind === "builtin" ? meaning.builtin : moduleMemberOf(analysis, node);
  const builtin = declared && ofBuiltin(declared);
  return builtin && { ...builtin, name: named(`${builtin.name} `) };
}

function checkBuiltinCall(checker: Checker, call: CallShape, builtin: Builtin): void {
  const callable = ofBuiltin(builtin);
  if (!callable) {
    checker.report(problems.callNotFunction(call.at, builtin.name, "a constant"));
    return;
  }
  // `ask` with three arguments is reported by the rules for tools, whose message suggests `about`.
  if (isIntrinsic(call.callee, "ask") && call.args.length === 3) return;
  checkArguments(checker, callable, call.at, call.args);
  checkOptions(checker, call, builtin);
  call.args.forEach((arg, index) => {
    const callback = callbackOf(checker, arg, builtin.name);
    const given = callback && callbackArguments(checker.typer, call, index);
    if (!given) return;
    const types = given.map((type) => type());
    // No expression stands for what the builtin passes, so the callback itself is blamed for each.
    const blamed = given.map(() => arg);
    checkArguments(checker, callback, arg.at, blamed, types);
  });
}

export function checkCallable({ report }: Checker, at: Span, name: string, type: StaticType): void {
  if (type.kinds !== 0 && !(type.kinds & FN)) report(problems.callNotFunction(at, name, describe(type)));
}

const MIDDLEWARE_SHAPE =
  "middleware is `fn name(request)`, with no `next`: it gives nothing to let the request on, and replies to stop it";

export const callRule: Rule = (checker, node, { parent }) => {
  if (!isCall(node)) return;
  const { analysis, typer, report } = checker;
  const call = analysis.callOf(node);
  const { callee, name, at, args } = call;
  if (typer.mayCallEntry(call)) {
    const entry =
      call.receiver && typer.of(call.receiver).kinds === MAP && typer.of(call.receiver).fields?.get(name)?.();
    // The entry may be absent from some of the maps, and then a function of that name is called.
    if (entry && node.kind === "method" && analysis.meaningOf(node.name).kind === "unknown")
      checkCallable(checker, at, name, entry);
    return;
  }
  if (callee.kind === "builtin") checkBuiltinCall(checker, call, callee.builtin);
  const fn = functionOf(callee);
  if (fn) {
    const callable = ofFunction(name ? `\`${name}\`` : "this function", fn);
    const hint = parent?.kind === "group" ? `${callable.hint}, but ${MIDDLEWARE_SHAPE}` : callable.hint;
    checkArguments(checker, { ...callable, hint }, at, args);
  }
  if (callee.kind === "value") checkCallable(checker, at, name, typer.of(callee.expression));
  if (callee.kind === "type") {
    const hint = `write \`${name}({ ... })\``;
    const builder = { name: `\`${name}\``, parameters: [{ label: "", type: null }], least: 1, most: 1, hint };
    checkArguments(checker, builder, at, args);
    // Only a map literal is checked. `Box(v)` on any other value is how a program tests it at run time.
    const record = analysis.recordOf(name);
    const misfit = record && args[0]?.kind === "map" && misfitOf(typer, args[0], record, "building");
    if (misfit) report(problems.recordMismatch(misfit.node.at, name, misfit, printType(record)));
  }
};
