import type { Builtin } from "../../builtins/declare.ts";
import type { Expr } from "../../syntax/ast.ts";
import { printType } from "../../syntax/print-type.ts";
import { walk } from "../../syntax/walk.ts";
import type { CallShape } from "../program/calls.ts";
import { ANY, builtinKinds, ERROR, INT, LIST, MAP, NULL, STR } from "../program/kinds.ts";
import { signatureOf } from "../program/signatures.ts";
import { itemType, type Lazy, lazy, ofKinds, restricted, type StaticType, UNKNOWN, union } from "./static-type.ts";
import type { Typer } from "./typer.ts";

// What a signature cannot say: how a list's items pass through a builtin, and what it gives its callback.

const CALLS_WITH_ITEM = new Set(["map", "filter", "find", "any", "all", "count", "sort_by", "group_by"]);
const KEEPS_ITEMS = new Set(["filter", "sort", "sort_by", "reverse", "unique", "slice", "take", "drop"]);
const GIVES_ITEM = new Set(["find", "first", "last", "min", "max"]);
const GIVES_TEXTS = new Set(["split", "keys", "re.split", "args", "classes"]);

const CALLBACK_ARGUMENT_COUNTS = new Map([
  ...["db.transaction", "with_tenant", "new_tenant", "with_locale", "parallel", "schedule", "unwatched", "quietly"].map(
    (name) => [name, 0] as const,
  ),
  ...["re.replace", "stream", "events", "tenant_from", "locale_from", "mcp_guard", "on_tool_call"].map(
    (name) => [name, 1] as const,
  ),
  ["error_page", 2],
]);

/** What a builtin calls its argument at `index` with, if that is a function; null if it is not known to call it. */
export function callbackArguments(typer: Typer, { callee, args }: CallShape, index: number): Lazy[] | null {
  if (callee.kind !== "builtin") return null;
  const { name } = callee.builtin;
  const item = lazy(() => (typer.of(args[0]).kinds & LIST ? itemType(typer.of(args[0])) : UNKNOWN));
  if (CALLS_WITH_ITEM.has(name)) return index === 1 ? [item] : null;
  if (name === "reduce") return index === 2 ? [() => UNKNOWN, item] : null;
  const count = CALLBACK_ARGUMENT_COUNTS.get(name);
  return count === undefined ? null : Array(count).fill(() => UNKNOWN);
}

/** As an annotation `float` takes an int too, but a builtin that gives a float gives nothing else. */
export function declaredResult(typer: Typer, builtin: Builtin): StaticType {
  const { result } = signatureOf(builtin);
  const isFloat = /^float(?: \| error.*)?$/.test(printType(result));
  return restricted(typer.written(result), isFloat ? ~INT : ANY);
}

export function builtinResult(typer: Typer, builtin: Builtin, args: readonly Expr[]): StaticType {
  const { name } = builtin;
  const [first, second] = [0, 1].map((index) => () => (args[index] ? typer.of(args[index]) : ofKinds(NULL)));
  const declared = declaredResult(typer, builtin);
  const listOf = (item: Lazy) => ({ kinds: LIST, item: lazy(item) });
  if (name === "err") return { kinds: ERROR, payload: first };
  if (name === "exit") return UNKNOWN;
  if (name === "unwrap") return restricted(first(), ~ERROR);
  if (name === "range") return listOf(() => ofKinds(INT));
  if (name === "db.query") return union([listOf(() => ofKinds(MAP)), restricted(declared, ERROR)]);
  if (name === "push") return listOf(() => union([first().item?.() ?? UNKNOWN, second()]));
  if (name === "map") return listOf(() => (args[1]?.kind === "function" ? lambdaResult(typer, args[1].body) : UNKNOWN));
  if (GIVES_TEXTS.has(name)) return listOf(() => ofKinds(STR));
  if (GIVES_ITEM.has(name)) return union([first().item?.() ?? UNKNOWN, ofKinds(NULL)]);
  if (KEEPS_ITEMS.has(name)) {
    const kinds = (first().kinds & STR & declared.kinds) | (first().kinds & (LIST | NULL) && LIST);
    return { kinds: kinds || declared.kinds, item: first().item };
  }
  return ofKindsOr(declared, builtinKinds(builtin, first().kinds));
}

const ofKindsOr = (type: StaticType, kinds: number) => (type.kinds & kinds ? restricted(type, kinds | ERROR) : type);

/** With a `return` or a `?`, a lambda has other results than its body. */
function lambdaResult(typer: Typer, body: Expr): StaticType {
  let leaves = false;
  walk(body, ({ kind }) => {
    leaves ||= kind === "return" || kind === "try";
  });
  return leaves ? UNKNOWN : typer.of(body);
}
