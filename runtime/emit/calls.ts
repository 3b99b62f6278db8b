import { kindsTestedBy } from "../analysis/guards/error-kinds.ts";
import type { Callee, CallShape } from "../analysis/program/calls.ts";
import { ANY, ERROR, FN, MAP } from "../analysis/program/kinds.ts";
import type { Expr, FunctionNode, Name, Span } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { callBuiltin } from "./builtin-calls.ts";
import { withRefusalAsError } from "./error-uses.ts";
import { emitExpression, emitValue } from "./expressions.ts";
import { refuseFalseMatch, refuseHalfTransfer } from "./false-matches.ts";
import { directName, missingArgument, surplusArguments } from "./functions.ts";
import { cutIfLeaving } from "./hidden-fields.ts";
import { emitFirstArgument, emitSpecialForm } from "./intrinsics.ts";
import { boxed, literal, type Operand, operand, valueOperand } from "./operand.ts";
import { refuseUnevenTransfer, withOptionalFields } from "./sql-values.ts";
import { emitBuild } from "./type-data.ts";
import { entryRead, wordTest } from "./type-tests.ts";
import { refuseEqualToUnset } from "./unset-secrets.ts";

/** Every form of call: `f(a)`, `x.f(a)`, `x | f(a)` and a tagged template. */
export function emitCall(body: Body, node: CallShape["node"]): Operand {
  const call = body.unit.analysis.callOf(node);
  const result = withRefusalAsError(body, call, emitCallShape(body, call));
  refuseEqualToUnset(body, call, result);
  refuseHalfTransfer(body, call, result);
  return cutIfLeaving(body, node, result);
}

function emitCallShape(body: Body, call: CallShape): Operand {
  const special = emitSpecialForm(body, call);
  if (special) return special;
  const { callee, receiver, input, written } = call;
  const evaluate = (arg: Expr) =>
    arg === call.args[0] && !(receiver && input) ? emitFirstArgument(body, call) : emitExpression(body, arg);
  const piped = input ? [evaluate(input)] : [];
  if (!receiver) {
    const value = calleeValue(body, callee);
    return invoke(body, call, value, [...piped, ...written.map(evaluate)]);
  }
  const self = valueOperand(body, evaluate(receiver));
  const args = [...piped, ...written.map(evaluate)];
  const freeCall = () => invoke(body, call, calleeValue(body, callee), [self, ...args]);
  if (!body.unit.analysis.mayHaveMapReceiver(call)) return freeCall();

  const entry = body.hold(
    `${wordTest(body.unit, "map", self.js)}?${entryRead(body.unit, self.js, call.name)}:undefined`,
  );
  const result = body.slot();
  body.block(`if(${entry.js}===undefined)`, () => body.line(`${result}=${boxed(body, freeCall())};`));
  body.block("else", () => {
    const values = args.map((arg) => boxed(body, arg));
    body.line(`${result}=${callValue(body, entry, values, call.name, call.at).js};`);
  });
  return operand(result);
}

const calleeValue = (body: Body, callee: Callee) =>
  callee.kind === "value" ? emitValue(body, callee.expression) : null;

function invoke(body: Body, call: CallShape, value: Operand | null, args: Operand[]): Operand {
  const { callee, at, name } = call;
  const values = () => args.map((arg) => boxed(body, arg));
  switch (callee.kind) {
    case "builtin": {
      const kinds = kindsTestedBy(body.unit.analysis, call);
      if (kinds) return body.hold(body.call("errorKindAmong", values()[0], body.unit.constant(literal(kinds))));
      refuseUnevenTransfer(body, call, args);
      const result = callBuiltin(body, callee.builtin, withOptionalFields(body, call, args), call);
      refuseFalseMatch(body, call, args, result);
      return result;
    }
    case "type":
      return emitTypeCall(body, callee.name, args, at);
    case "missing":
      return body.fail(at, callee.message);
    case "value":
      return callValue(body, value as Operand, values(), name, at, callee.lambda);
    case "function": {
      const { params } = callee.fn;
      const missing = params.find(({ fallback }, index) => index >= args.length && !fallback);
      if (missing) return body.fail(at, missingArgument(name, missing.name));
      if (args.length > params.length) return body.fail(at, surplusArguments(name, params.length));
      return callDirectly(body, callee.fn, values(), at);
    }
  }
}

export function callDirectly(body: Body, fn: FunctionNode, args: string[], at: Span): Operand {
  const { analysis } = body.unit;
  body.beforeCall(at);
  const call = `${analysis.waits(fn) ? "yield*" : ""}${directName(body.unit, fn)}(${["c", "d+1", ...args]})`;
  return body.hold(body.at(at, call), analysis.resultKinds(fn));
}

/** `lambda`: the function that the value is known to be. */
export function callValue(
  body: Body,
  value: Operand,
  args: string[],
  name: string,
  at: Span,
  lambda?: FunctionNode | null,
): Operand {
  if (value.kinds !== FN) {
    body.line(
      `if(typeof ${value.js}!=="function")${body.callAt(at, "notCallable", literal(name && `\`${name}\``), value.js)};`,
    );
  }
  body.beforeIndirectCall(at);
  return body.await(
    body.at(at, `(0,${value.js})(${["c", ...args]})`),
    lambda ? body.unit.analysis.resultKinds(lambda) : ANY,
  );
}

export function emitTypeCall(body: Body, { name }: Name, args: Operand[], at: Span): Operand {
  if (args.length !== 1) return body.fail(at, `\`${name}\` takes one argument`);
  const { js } = emitBuild(body, { kind: "namedType", name, at }, valueOperand(body, args[0]).js, at);
  const kinds = body.unit.analysis.recordOf(name) ? MAP | ERROR : ANY;
  return body.hold(
    `${js} instanceof ${body.helper("Mismatch")}?${body.call("notBuilt", literal(name), js)}:${js}`,
    kinds,
  );
}
