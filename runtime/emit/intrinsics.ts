import { endsAfterColon } from "../analysis/flow/joined-text.ts";
import type { CallShape } from "../analysis/program/calls.ts";
import { BOOL, FLOAT, isOnly, LIST, NUM, STR } from "../analysis/program/kinds.ts";
import type { Builtin } from "../builtins/declare.ts";
import { type Intrinsic, intrinsicOf, isIntrinsic } from "../builtins/intrinsics.ts";
import type { Expr, Span, Template } from "../syntax/ast.ts";
import { plainItems } from "../syntax/nodes.ts";
import type { Body } from "./body.ts";
import { callBuiltin } from "./builtin-calls.ts";
import { emitLength } from "./collections.ts";
import { emitExpression, emitTemplate, emitValue } from "./expressions.ts";
import { bareFloat, boxed, literal, numberOf, type Operand, operand, textOf } from "./operand.ts";
import { allOf, emitBinary, smallIntTests } from "./operators.ts";
import { areNumbers, emitSplit, joined } from "./splits.ts";
import { emitBorrowed } from "./variables.ts";

// The few builtins that the compiler knows: for rules that depend on how a call is written, and for speed.

export function emitFirstArgument(body: Body, { callee, args }: CallShape): Operand {
  // These only read their first argument and keep no reference to it, so a list that is edited in place stays private.
  const isReader = isIntrinsic(callee, "len", "get", "has", "first", "last", "contains", "index_of");
  return isReader
    ? emitBorrowed(body, args[0], args.slice(1), !isIntrinsic(callee, "len"))
    : emitExpression(body, args[0]);
}

const QUOTIENT_MODES: Partial<Record<Intrinsic, string>> = {
  floor: "floor",
  ceil: "ceiling",
  round: "half_up",
  "math.trunc": "down",
};

/** Emits a call whose written form matters, such as `floor(a / b)` or `raw(t(key))`. Gives null for any other. */
export function emitSpecialForm(body: Body, call: CallShape): Operand | null {
  const { callee, args, at, node } = call;
  if (callee.kind !== "builtin") return null;
  if (args.length === 2 && call.written.length === 2 && isIntrinsic(callee, "min", "max"))
    return emitExtreme(body, callee.builtin, call, args);
  if (args.length !== 1) return null;
  const { builtin } = callee;
  const [arg] = args;
  const intrinsic = intrinsicOf(builtin);
  if (intrinsic === "css" && node.kind === "template") {
    const template = arg as Template;
    return emitTemplate(body, template, (hole, index) => {
      const isAfterColon = endsAfterColon(template.texts.slice(0, index + 1).join(""));
      return body.hold(body.call("cssHole", boxed(body, hole), "c.mask", `${isAfterColon}`)).js;
    });
  }
  if (intrinsic === "raw" && (arg.kind === "call" || arg.kind === "pipe")) {
    const inner = body.unit.analysis.asCallOf(arg, "t");
    if (inner?.callee.kind !== "builtin" || inner.receiver || ![1, 2].includes(inner.args.length)) return null;
    // `raw(t(key, values))` keeps the markup of the translation, so `t` must escape the values, and the key if it is
    // missing.
    const values = inner.args.map((one) => emitExpression(body, one));
    const extra = values.length === 1 ? ["null", "true"] : ["true"];
    return callBuiltin(body, builtin, [callBuiltin(body, inner.callee.builtin, values, inner, extra)], call);
  }
  if (intrinsic === "sqrt" && !call.receiver && !body.unit.isForBrowser) return emitRoot(body, builtin, call);
  const items = plainItems(arg);
  if (items?.length === 2 && isIntrinsic(callee, "min", "max")) return emitExtreme(body, builtin, call, items);
  const mode = intrinsic && QUOTIENT_MODES[intrinsic];
  if (!mode || arg.kind !== "binary" || arg.operator !== "/") return null;

  const [a, b] = [arg.left, arg.right].map((side) => emitValue(body, side));
  const result = body.slot();
  // Dividing two safe ints as floats never rounds up to the next whole number, so `Math.floor(a / b)` is exact.
  const direct = intrinsic === "round" ? "false" : `${allOf(smallIntTests(a, b))}&&${b.js}!==0`;
  body.line(`if(${direct})${result}=Math.${builtin.name.replace("math.", "")}(${a.js}/${b.js})+0;`);
  const exact = body.callAt(at, "roundedQuotient", a.js, b.js, literal(mode));
  body.line(`else if(${body.call("isInt", a.js)}&&${body.call("isInt", b.js)})${result}=${exact};`);
  body.block("else", () => {
    const quotient = emitBinary(body, "/", a, b, arg.operatorAt);
    body.line(`${result}=${boxed(body, callBuiltin(body, builtin, [quotient], call))};`);
  });
  return operand(result, body.unit.analysis.kindsOf(node));
}

function emitRoot(body: Body, sqrt: Builtin, call: CallShape): Operand {
  const split = emitSplit(body, call.args[0]);
  const root = body.slot();
  body.line(`if(${areNumbers(split)})${root}=Math.sqrt(${split.number});`);
  body.block("else", () =>
    body.line(`${root}=${numberOf(body, callBuiltin(body, sqrt, [joined(body, split)], call))};`),
  );
  return bareFloat(root);
}

/** `min(a, b)`, `min([a, b])` and the same of `max`, with no list made for two numbers. */
function emitExtreme(body: Body, builtin: Builtin, call: CallShape, pair: readonly Expr[]): Operand {
  const [a, b] = pair.map((item) => emitValue(body, item).js);
  const [wins, loses] = intrinsicOf(builtin) === "max" ? [">=", "<"] : ["<=", ">"];
  const result = body.slot(
    `typeof ${a}==="number"&&typeof ${b}==="number"?${a}${wins}${b}?${a}:${a}${loses}${b}?${b}:null:null`,
  );
  body.block(`if(${result}===null)`, () =>
    body.line(`${result}=${callBuiltin(body, builtin, [body.hold(`[${a},${b}]`, LIST)], call).js};`),
  );
  return operand(result);
}

/**
 * Inlines the usual case of a builtin such as `len` or `abs`. `general` emits the ordinary call. Gives null if there is
 * no inline form.
 */
export function emitIntrinsic(
  body: Body,
  name: Intrinsic | null,
  args: readonly Operand[],
  at: Span,
  general: () => Operand,
): Operand | null {
  const [first] = args;
  /** Emits `js` for when `condition` holds, and the ordinary call for when it does not. */
  const when = (condition: string, js: string) => {
    const result = body.slot();
    let kinds = 0;
    body.line(`if(${condition})${result}=${js};`);
    body.block("else", () => {
      const value = general();
      kinds = value.kinds;
      body.line(`${result}=${value.js};`);
    });
    return operand(result, kinds);
  };
  const isNumber = () => `typeof ${first.js}==="number"`;
  switch (args.length === 1 && name) {
    case "len":
      return emitLength(body, first, at);
    case "str":
      return operand(textOf(body, first), STR);
    case "is_err":
      return body.hold(body.call("isError", first.js), BOOL);
    case "float":
      return isOnly(first.kinds, NUM) ? bareFloat(body.hold(numberOf(body, first)).js) : null;
    case "abs":
      if (first.kinds === FLOAT) return bareFloat(body.hold(`Math.abs(${numberOf(body, first)})`).js);
      return when(isNumber(), `Math.abs(${first.js})`);
    case "floor":
    case "ceil":
      return when(`${isNumber()}&&Math.abs(${first.js})<${Number.MAX_SAFE_INTEGER}`, `Math.${name}(${first.js})+0`);
    default:
      return null;
  }
}
