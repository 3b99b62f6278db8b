import { ANY, ERROR, FLOAT, FN, type Kinds } from "../analysis/program/kinds.ts";
import { viewParameters } from "../analysis/program/signatures.ts";
import { declaredEffects } from "../context/context.ts";
import type { EffectName, Expr, FunctionNode, Name, Span } from "../syntax/ast.ts";
import { Body } from "./body.ts";
import { emitTypeCall } from "./calls.ts";
import { enterFunction, leaveFunction } from "./components/server.ts";
import { emitReturn, leave } from "./control.ts";
import { emitBoxed } from "./expressions.ts";
import { cutResult } from "./hidden-fields.ts";
import { literal, type Operand, operand } from "./operand.ts";
import { checkType } from "./type-tests.ts";
import type { Unit } from "./unit.ts";
import { declareVariables, store, variableName } from "./variables.ts";

// A named function has a direct entry, `(c, d, ...arguments)`, for calls whose argument count the compiler has checked.
// Only one that is used as a value also gets a function value, `(c, ...arguments, surplus)`, which counts them itself.

export const directName = (unit: Unit, fn: FunctionNode): string => `${variableName(unit.names.bindingOf(fn))}$direct`;

/**
 * Emits the statements of `write` inside a `try` that adds the line and the function's name to any failure. They leave
 * their result in `r`. The statements of `finish` follow, and may still fail.
 */
export function writeFrame(body: Body, at: Span, name: string | null, write: () => void, finish?: () => void): void {
  body.line(`let L=${body.unit.site(at)},r=null;`);
  body.block("try", () => {
    body.block("body:", write);
    finish?.();
  });
  body.line(`catch(e){throw ${body.call("unwind", "e", "S[L]", literal(name))}}`);
}

/** Emits the check of a `with` list, and limits the effects to it. Gives the statement that restores them. */
function narrowEffects(body: Body, effects: readonly EffectName[] | null, name: string): string {
  if (effects === null) return "";
  const bits = declaredEffects(effects);
  const before = body.hold("c.effects").js;
  body.line(`if(${bits}&~${before})${body.call("missingEffect", "c", literal(name), `${bits}`)};c.effects=${bits};`);
  return `c.effects=${before};`;
}

const shownName = (fn: FunctionNode) => fn.name ?? "<fn>";

/**
 * The JavaScript names of the parameters. One that is stored in a special form, such as an unboxed float, arrives as
 * `a0`, `a1`...
 */
function parameterNames({ names, analysis }: Unit, fn: FunctionNode): string[] {
  return fn.params.map((param, index) => {
    const binding = names.bindingOf(param);
    const isPlain =
      binding.declaration === param && analysis.variableKinds(binding) !== FLOAT && !analysis.isEdited(binding);
    return isPlain ? variableName(binding) : `a${index}`;
  });
}

function functionBody(unit: Unit, fn: FunctionNode): Body {
  const { analysis, names } = unit;
  const body = new Body(unit, analysis.waits(fn));
  const name = shownName(fn);
  const parameters = parameterNames(unit, fn);
  if (analysis.facts.readsRequest.has(fn)) body.line("const request=c.request;");
  enterFunction(body, fn, parameters);
  const checkParameter = (index: number, kinds: Kinds, at: Span | null) => {
    const { type, name: parameter } = fn.params[index];
    if (type)
      checkType(body, operand(parameters[index], kinds), type, `\`${name}\`: the parameter \`${parameter}\``, at);
  };
  // The arguments are checked outside the `try`, so that a wrong one is reported at the caller's line.
  fn.params.forEach((param, index) => {
    const check = () => checkParameter(index, analysis.argumentKinds(param), null);
    if (param.fallback && param.type) body.block(`if(${parameters[index]}!==undefined)`, check);
    else check();
  });
  const widen = narrowEffects(body, fn.effects, name);
  const writeParameters = () => {
    const renamed = fn.params.filter((_, index) => parameters[index] === `a${index}`);
    const bindings = renamed
      .map((param) => names.bindingOf(param))
      .filter((binding) => renamed.some((one) => one === binding.declaration));
    declareVariables(body, [...new Set(bindings)]);
    fn.params.forEach((param, index) => {
      const { fallback } = param;
      if (fallback) {
        body.block(`if(${parameters[index]}===undefined)`, () => {
          body.line(`${parameters[index]}=${emitBoxed(body, fallback)};`);
          checkParameter(index, analysis.kindsOf(fallback), fallback.at);
        });
      }
      if (renamed.includes(param)) store(body, names.bindingOf(param), operand(parameters[index]));
    });
  };
  const write = () => {
    // Count each call toward the compute limit: a builtin such as `map` calls this in a loop that counts nothing
    // itself.
    if (analysis.isValue(fn)) body.burn(fn.at, 1);
    writeParameters();
    emitReturn(body, fn.body);
  };
  writeFrame(body, fn.at, name, write, () => {
    checkResult(body, fn);
    cutResult(body, fn);
    leaveFunction(body, fn);
  });
  // Restore `c.depth`, which a builtin such as `map` relies on when it calls this function again.
  body.line(`${widen}${body.makesCalls && analysis.isValue(fn) ? "c.depth=d-1;" : ""}return r;`);
  return body;
}

function checkResult(body: Body, fn: FunctionNode): void {
  const { result, error } = fn;
  const subject = `\`${shownName(fn)}\`: the`;
  const checkValue = () =>
    result && checkType(body, operand("r", body.returned & ~ERROR), result, `${subject} result`, fn.nameAt);
  if (!(body.returned & ERROR) || !(result || error)) return void checkValue();
  body.block(`if(r instanceof ${body.helper("ErrorValue")})`, () => {
    if (error) checkType(body, body.hold("r.payload", ANY), error, `${subject} payload of its error`, fn.nameAt);
  });
  body.block("else", checkValue);
}

export const missingArgument = (callee: string, parameter: string): string =>
  `\`${callee}\` needs its parameter \`${parameter}\``;

export const surplusArguments = (callee: string, most: number): string =>
  `\`${callee}\` was given too many arguments: it takes ${most === 0 ? "none" : most}`;

/** Emit this outside the function's `try`, so that the failure is reported at the caller's line. */
export const failIf = (unit: Unit, condition: string, message: string): string =>
  `if(${condition})${unit.helper("fail")}(${literal(message)});`;

function countChecks(unit: Unit, fn: FunctionNode, parameters: string[]): string {
  const missing = fn.params.map(({ name, fallback }, index) =>
    fallback ? "" : failIf(unit, `${parameters[index]}===undefined`, missingArgument(shownName(fn), name)),
  );
  return missing.join("") + failIf(unit, "surplus!==undefined", surplusArguments(shownName(fn), fn.params.length));
}

/** A function expression with the name that printing shows. */
export const namedFunction = (name: string, parameters: string[], code: string): string =>
  `{${literal(name)}(${["c", ...parameters]}){${code}}}[${literal(name)}]`;

const withParameters = (unit: Unit, fn: FunctionNode, value: string) =>
  unit.analysis.facts.hasVariableTags ? `Object.assign(${value},{parameters:${literal(viewParameters(fn))}})` : value;

function directEntry(unit: Unit, fn: FunctionNode, name: string): string {
  const body = functionBody(unit, fn);
  return `function${body.waits ? "*" : ""} ${name}(${["c", "d", ...parameterNames(unit, fn)]}){\n${body.code}\n}`;
}

/** Counts the arguments, and runs the direct entry. */
function forward(unit: Unit, fn: FunctionNode, direct: string): [parameters: string[], code: string] {
  const parameters = fn.params.map((_, index) => `a${index}`);
  const call = `${direct}(${["c", "c.depth+1", ...parameters]})`;
  const result = unit.analysis.waits(fn) ? `${unit.helper("settle")}(${call})` : call;
  return [[...parameters, "surplus"], `${countChecks(unit, fn, parameters)}return ${result}`];
}

export function declareFunction(unit: Unit, fn: FunctionNode): string {
  const binding = unit.names.bindingOf(fn);
  // A program that skipped the checker may have two functions with one name. The first wins.
  if (binding.declaration !== fn) return "";
  const direct = directName(unit, fn);
  const entry = unit.overrides?.entry(fn, direct) ?? directEntry(unit, fn, direct);
  if (!unit.analysis.isValue(fn)) return entry;
  const value = namedFunction(`fn ${fn.name}`, ...forward(unit, fn, direct));
  return `${entry}\nlet ${variableName(binding)}=${withParameters(unit, fn, value)};`;
}

export function lambdaValue(unit: Unit, fn: FunctionNode): string {
  if (unit.analysis.waits(fn)) {
    const [parameters, code] = forward(unit, fn, "run");
    return `(run=>(${["c", ...parameters]})=>{${code}})(${directEntry(unit, fn, "")})`;
  }
  const body = functionBody(unit, fn);
  const parameters = parameterNames(unit, fn);
  const depth = body.makesCalls ? "const d=c.depth+1;" : "";
  return `(${["c", ...parameters, "surplus"]})=>{${countChecks(unit, fn, parameters)}${depth}\n${body.code}\n}`;
}

export const emitLambda = (body: Body, fn: FunctionNode): Operand =>
  body.hold(withParameters(body.unit, fn, lambdaValue(body.unit, fn)), FN);

/**
 * The JavaScript that runs `body` as a function value. It is for code that is no `fn`, such as a route or a file's top
 * level.
 */
export function entryFor(body: Body, parameters: string[]): string {
  const code = `const d=${body.isTopLevel ? "0" : "c.depth+1"};\n${body.code}\n${body.makesCalls && !body.isTopLevel ? "c.depth=d-1;" : ""}return r;`;
  if (!body.waits) return code;
  const run = body.unit.freshName("run");
  const list = ["c", ...parameters];
  body.unit.constants.push(`function* ${run}(${list}){${code}}`);
  return `return ${body.call("settle", `${run}(${list})`)}`;
}

/** A function that evaluates one expression, such as a record field's default or the text of a style. */
export function expressionFunction(unit: Unit, node: Expr, waits: boolean): string {
  const body = new Body(unit, waits);
  writeFrame(body, node.at, null, () => emitReturn(body, node));
  return `c=>{${entryFor(body, [])}}`;
}

/** A type that is used as a function, as `Box` is in `map(rows, Box)`. */
export function typeAsFunction(unit: Unit, type: Name): string {
  return unit.once(`function ${type.name}`, () => {
    const body = new Body(unit, unit.analysis.defaultsWait);
    body.line(
      `if(value===undefined||surplus!==undefined)${body.call("fail", literal(`\`${type.name}\` takes one argument`))};`,
    );
    writeFrame(body, type.at, null, () => leave(body, emitTypeCall(body, type, [operand("value")], type.at)));
    return namedFunction(`fn ${type.name}`, ["value", "surplus"], entryFor(body, ["value", "surplus"]));
  });
}
