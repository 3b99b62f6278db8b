import { holdsFilename } from "../analysis/flow/upload-names.ts";
import type { CallShape } from "../analysis/program/calls.ts";
import { ANY, builtinKinds, FN } from "../analysis/program/kinds.ts";
import { callbacksOf, isAny, isRequired, type SignatureParam, signatureOf } from "../analysis/program/signatures.ts";
import type { Builtin } from "../builtins/declare.ts";
import { intrinsicOf } from "../builtins/intrinsics.ts";
import { signatureText } from "../builtins/signature-text.ts";
import { type CallSite, effectBits } from "../context/context.ts";
import { printType } from "../syntax/print-type.ts";
import type { Body } from "./body.ts";
import { failIf, namedFunction, surplusArguments } from "./functions.ts";
import { emitIntrinsic } from "./intrinsics.ts";
import { literal, NULL_OPERAND, type Operand, operand, valueOperand } from "./operand.ts";
import { needsTest, typeTest } from "./type-tests.ts";
import type { Unit } from "./unit.ts";

/** How much a call of the builtin counts toward the compute limit. One iteration of a loop counts 1. */
const fuelFor = (builtin: Builtin) => (builtin.waits === "always" ? 2000 : 100);

const missingMessage = (builtin: Builtin, index: number) =>
  `\`${builtin.name}\` needs argument ${index + 1}: it is ${signatureText(builtin)}`;

/** The test that an argument is wrong, and the failure for it. */
function argumentCheck(
  unit: Unit,
  builtin: Builtin,
  { name, type }: SignatureParam,
  js: string,
  position: string,
): [string, string] {
  const subject = `${literal(`\`${builtin.name}\`: argument `)}+(${position})+${literal(` (\`${name}\`)`)}`;
  return [
    `!(${typeTest(unit, type, js)})`,
    `${unit.helper("wrongType")}(${subject},${literal(printType(type))},${js})`,
  ];
}

/**
 * The checks that a builtin's declaration implies, such as its effects. Each is a JavaScript expression that may fail.
 */
function preconditions(unit: Unit, builtin: Builtin): string[] {
  const steps: string[] = [];
  const name = literal(builtin.name);
  const bits = effectBits(builtin.effects ?? []);
  if (bits && unit.analysis.facts.narrowsEffects)
    steps.push(`${bits}&~c.effects&&${unit.helper("missingEffect")}(c,${name},${bits})`);
  if (builtin.effects?.includes("http") && unit.pages.components.length > 0) {
    const message = "a component's requests are sent by the browser, so it cannot make one while the server renders it";
    steps.push(`c.rendering&&${unit.helper("fail")}(${literal(message)})`);
  }
  if (builtin.where === "top") steps.push(`${unit.helper("onlyAtTopLevel")}(c)`);
  if (builtin.changes === "always" && unit.analysis.facts.hasTools)
    steps.push(`c.toolCall?.noteChange(${name},${builtin.onlyFetches === true})`);
  if (builtin.changes === "always" && !builtin.isRepeatable && unit.usesDatabase)
    steps.push("c.transaction?.noteOutsideEffect()");
  return steps;
}

function siteOf({ analysis }: Unit, builtin: Builtin, { at, offset, args }: CallShape): CallSite {
  const site = { file: at.file, line: at.line, offset, literals: args.map((arg) => arg.kind === "string") };
  const path = intrinsicOf(builtin) === "save_upload" ? args[1] : undefined;
  return path && holdsFilename(analysis, path) ? { ...site, holdsFilename: true } : site;
}

export function callBuiltin(
  body: Body,
  builtin: Builtin,
  given: readonly Operand[],
  call: CallShape,
  hidden: string[] = [],
): Operand {
  const { params } = signatureOf(builtin);
  const { at } = call;
  if (params === null) return body.fail(at, `\`${builtin.name}\` is a constant, not a function`);
  const rest = params.find((param) => param.rest);
  if (!rest && given.length > params.length) return body.fail(at, surplusArguments(builtin.name, params.length));
  const omitted = params.slice(given.length).filter(isRequired);
  if (!omitted.every(isAny)) return body.fail(at, missingMessage(builtin, given.length));
  const args = [...given, ...omitted.map(() => NULL_OPERAND)];

  const general = () => {
    const values = args.map((arg) => valueOperand(body, arg));
    values.forEach((value, index) => {
      const param = params[index] ?? rest;
      if (!needsTest(value, param.type)) return;
      const [isWrong, failure] = argumentCheck(body.unit, builtin, param, value.js, `${index + 1}`);
      body.line(`if(${isWrong})${body.at(at, failure)};`);
    });
    for (const step of preconditions(body.unit, builtin)) body.run(body.at(at, step, builtin.name));
    body.burn(at, fuelFor(builtin));
    if (builtin.needsDepth || (builtin.waits && callbacksOf(builtin).length > 0)) body.beforeIndirectCall(at);
    if (builtin.needsSite) body.line(`c.site=${body.unit.constant(literal(siteOf(body.unit, builtin, call)))};`);
    const js = body.at(
      at,
      `${body.unit.builtin(builtin)}(${["c", ...values.map((value) => value.js), ...hidden]})`,
      builtin.name,
    );
    const kinds = builtinKinds(builtin, args[0]?.kinds ?? ANY);
    const result = builtin.waits ? body.await(js, kinds) : body.hold(js, kinds);
    if (builtin.effects?.includes("db")) {
      // An unchecked error is reported when the request ends. Its line is known only now, so note it on the error.
      body.line(`if(${result.js} instanceof ${body.helper("ErrorValue")})${result.js}.place??=S[L];`);
    }
    return body.weighed(result);
  };
  return emitIntrinsic(body, intrinsicOf(builtin), args, at, general) ?? general();
}

/** The value of a builtin that is named without being called, as `trim` is in `map(xs, trim)`, or of a constant. */
export function builtinValue(unit: Unit, builtin: Builtin): Operand {
  const { params } = signatureOf(builtin);
  if (params === null) return operand(unit.builtin(builtin));
  const make = () => {
    const names = params.map(({ rest }, index) => `${rest ? "..." : ""}a${index}`);
    const checks = params.map((param, index) => {
      const name = `a${index}`;
      if (isAny(param)) return isRequired(param) ? `${name}??=null;` : "";
      const [isWrong, failure] = argumentCheck(
        unit,
        builtin,
        param,
        param.rest ? "a" : name,
        param.rest ? `${index + 1}+i` : `${index + 1}`,
      );
      if (param.rest) return `${name}.forEach((a,i)=>{if(${isWrong})${failure}});`;
      const missing = param.optional ? "" : failIf(unit, `${name}===undefined`, missingMessage(builtin, index));
      return `${missing}if(${name}!==undefined&&${isWrong})${failure};`;
    });
    const hasRest = params.some(({ rest }) => rest);
    if (!hasRest) checks.push(failIf(unit, "surplus!==undefined", surplusArguments(builtin.name, params.length)));
    const steps = [
      ...preconditions(unit, builtin),
      ...(builtin.needsSite ? ["c.site=null"] : []),
      `return ${unit.builtin(builtin)}(${["c", ...names]})`,
    ];
    const code = `${checks.join("")}try{${steps.join(";")}}catch(e){throw ${unit.helper("blame")}(e,${literal(builtin.name)})}`;
    return namedFunction(`builtin ${builtin.name}`, hasRest ? names : [...names, "surplus"], code);
  };
  return operand(unit.once(builtin, make), FN);
}
