import { ANY, BOOL, ERROR, FLOAT, HTML, INT, isOnly, type Kinds, NULL, STR } from "../analysis/program/kinds.ts";
import type { Span } from "../syntax/ast.ts";
import type { HelperName } from "./helpers.ts";

/** An evaluated expression: JavaScript that has no effect, cannot fail, and may be written more than once. */
export interface Operand {
  readonly js: string;
  readonly kinds: Kinds;
  /** `js` is a float's bare number or html's bare markup, which `boxed` turns into the value. */
  readonly bare?: boolean;
}

/** The part of a `Body` that it takes to work with operands. */
export interface Writer {
  helper(name: HelperName): string;
  call(name: HelperName, ...args: string[]): string;
  hold(js: string, kinds?: Kinds): Operand;
  at(at: Span, js: string): string;
}

export const operand = (js: string, kinds: Kinds = ANY): Operand => ({ js, kinds });
export const bareFloat = (js: string): Operand => ({ js, kinds: FLOAT, bare: true });
export const bareHtml = (js: string): Operand => ({ js, kinds: HTML, bare: true });

export const NULL_OPERAND = operand("null", NULL);

/** The operand of an expression that never gives a value, such as `return`. */
export const NEVER = operand("null", 0);

/** Program text reaches emitted code only through this. */
export const literal = (data: string | number | boolean | null | object): string => JSON.stringify(data);

export const text = (value: string): Operand => operand(literal(value), STR);

export function boxed(body: Writer, { js, kinds, bare }: Operand): string {
  if (!bare) return js;
  return kinds === HTML ? `new ${body.helper("Html")}(${js})` : body.call("float", js);
}

/** The operand, boxed if it was bare. */
export const valueOperand = (body: Writer, one: Operand): Operand =>
  one.bare ? body.hold(boxed(body, one), one.kinds) : one;

/** The JavaScript number of an operand that is an int or a float. */
export const numberOf = (body: Writer, { js, bare }: Operand): string =>
  bare ? js : `(typeof ${js}==="number"?${js}:${body.call("toNumber", js)})`;

export function truthOf(body: Writer, { js, kinds }: Operand, at: Span, test: HelperName = "isTruthy"): string {
  if (isOnly(kinds, BOOL)) return js;
  if (kinds & ERROR) return body.at(at, body.call(test, js));
  if (kinds & BOOL) return `(${js}!==false&&${js}!==null)`;
  return kinds & NULL ? `(${js}!==null)` : "true";
}

/** A value's text, as templates and `+` write it. `at` is blamed if the value holds an error. */
export function textOf(body: Writer, one: Operand, at?: Span): string {
  if (isOnly(one.kinds, STR) || (one.bare && one.kinds === HTML)) return one.js;
  if (isOnly(one.kinds, INT | BOOL | NULL)) return `(""+${one.js})`;
  const call = body.call("textOf", boxed(body, one), "c.mask");
  const general = at ? body.at(at, call) : call;
  return body.hold(one.kinds & STR ? `typeof ${one.js}==="string"?${one.js}:${general}` : general).js;
}
