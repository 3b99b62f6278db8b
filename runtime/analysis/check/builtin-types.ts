import { type Builtin, parameterAt } from "../../builtins/declare.ts";
import { intrinsicOf } from "../../builtins/intrinsics.ts";
import type { Expr } from "../../syntax/ast.ts";
import { printType } from "../../syntax/print-type.ts";
import type { CallShape } from "../program/calls.ts";
import { mayReturnEarly } from "../program/exits.ts";
import { ANY, BYTES, builtinKinds, ERROR, INT, LIST, NULL, STR } from "../program/kinds.ts";
import { signatureOf } from "../program/signatures.ts";
import { itemType, type Lazy, lazy, ofKinds, restricted, type StaticType, UNKNOWN, union } from "./static-type.ts";
import type { Typer } from "./typer.ts";

/**
 * The types of the arguments that a builtin passes to its callback at `index`. Null if it is not known to call that
 * argument.
 */
export function callbackArguments(typer: Typer, { callee, args }: CallShape, index: number): Lazy[] | null {
  if (callee.kind !== "builtin") return null;
  const item = lazy(() => (typer.of(args[0]).kinds & LIST ? itemType(typer.of(args[0])) : UNKNOWN));
  const given = parameterAt(callee.builtin, index)?.callback?.arguments;
  return given?.map((what) => (what === "item" ? item : () => UNKNOWN)) ?? null;
}

/** As an annotation `float` takes an int too, but a builtin that gives a float gives nothing else. */
export function declaredResult(typer: Typer, builtin: Builtin): StaticType {
  const { result } = signatureOf(builtin);
  const isFloat = /^float(?: \| error.*)?$/.test(printType(result));
  return restricted(typer.written(result), isFloat ? ~INT : ANY);
}

export function builtinResult(typer: Typer, builtin: Builtin, args: readonly Expr[]): StaticType {
  const [first, second] = [0, 1].map((index) => () => (args[index] ? typer.of(args[index]) : ofKinds(NULL)));
  const declared = declaredResult(typer, builtin);
  const listOf = (item: Lazy) => ({ kinds: LIST, item: lazy(item) });
  switch (intrinsicOf(builtin)) {
    case "err":
      return { kinds: ERROR, payload: first };
    case "unwrap":
      return restricted(first(), ~ERROR);
    case "min":
    case "max":
      if (args.length > 1) return union(args.map((arg) => typer.of(arg)));
      break;
    case "push":
      return listOf(() => union([first().item?.() ?? UNKNOWN, second()]));
    case "validate": {
      const record = args[0]?.kind === "name" ? typer.analysis.names.types.get(args[0].name) : undefined;
      if (!record) break;
      const value = lazy(() => union([typer.written(record.type), ofKinds(NULL)]));
      return { ...declared, fields: new Map(declared.fields).set("value", value) };
    }
  }
  if (builtin.neverReturns) return UNKNOWN;
  if (builtin.resultHolds === "callback-results")
    return listOf(() => (args[1]?.kind === "function" ? lambdaResult(typer, args[1].body) : UNKNOWN));
  if (builtin.resultHolds === "one-item") return union([first().item?.() ?? UNKNOWN, ofKinds(NULL)]);
  if (builtin.resultHolds === "same-items") {
    const kinds = (first().kinds & (STR | BYTES) & declared.kinds) | (first().kinds & (LIST | NULL) && LIST);
    return { kinds: kinds || declared.kinds, item: first().item };
  }
  return ofKindsOr(declared, builtinKinds(builtin, first().kinds));
}

const ofKindsOr = (type: StaticType, kinds: number) => (type.kinds & kinds ? restricted(type, kinds | ERROR) : type);

/** The type of a lambda's result. It is unknown if a `return` or a `?` can give another value than the body's. */
const lambdaResult = (typer: Typer, body: Expr): StaticType => (mayReturnEarly(body) ? UNKNOWN : typer.of(body));
