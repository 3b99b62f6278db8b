import { describeOperand } from "./access.ts";
import { fail } from "./failure.ts";
import { nestedText } from "./print.ts";
import { type Mismatch, type Type, whyNot } from "./types.ts";
import { ErrorValue, kindOf, type Value } from "./value.ts";

// The failures that emitted checks raise.

const LONGEST_SHOWN = 60;

/** Numbers, bools and short text say more than their kind; collections may be large. */
function shown(value: Value): string {
  const text = typeof value === "object" || typeof value === "function" ? "" : nestedText(value);
  return text === "" || text.length > LONGEST_SHOWN ? describeOperand(value) : `the ${kindOf(value)} ${text}`;
}

/** `subject` names the place: "`stars`: the parameter `amount`". A declared type also says which part is wrong. */
export function wrongType(subject: string, wanted: string, value: Value, declared?: Type): never {
  const mismatch = declared && whyNot(declared, value);
  const detail = mismatch?.path ? `but ${mismatch.message}` : `not ${shown(value)}`;
  return fail(`${subject} must be ${wanted}, ${detail}`);
}

export const notCallable = (callee: string, value: Value): never =>
  fail(`${callee || "what is called"} is ${describeOperand(value)}, not a function`);

/** What `Box(v)` gives for a wrong value. It is about what the caller sent, so a visitor may see it. */
export const notBuilt = (type: string, mismatch: Mismatch): ErrorValue =>
  new ErrorValue(`${type}: ${mismatch.message}`, "program");

export const noMatch = (what: string, value: Value): never => fail(`${what} ${shown(value)}`);

export const errorAtTopLevel = (error: Value): never =>
  fail(`\`?\` met an error at the top level: ${nestedText(error)}`);
