import { isBytes, toHex } from "./bytes.ts";
import { Dec, decText, trimZeros } from "./dec.ts";
import { fail } from "./failure.ts";
import { isList, itemsOf } from "./list.ts";
import { entriesOf, isMap, type Key, valuesOf } from "./map.ts";
import { inSlices, joinMapped } from "./memory.ts";
import { floatText, WholeFloat } from "./numbers.ts";
import { ErrorValue, type Fn, Html, type Mask, type Value, visiblePayload } from "./value.ts";

/** What `print`, `str` and templates write. Pass `ctx.mask` wherever the text may reach a visitor. */
export function textOf(value: Value, mask?: Mask): string {
  if (typeof value === "string") return value;
  return value instanceof Dec ? decText(value) : nestedText(value, mask);
}

/** A list or map that took fewer steps than this to search is not worth remembering. */
const STEPS_REMEMBERED = 256;

/** Visits the errors in a value, however deep. */
export function eachError(value: Value, visit: (error: ErrorValue) => unknown): void {
  if (typeof value !== "object") return;
  // A value may hold one part many times: forty rounds of `x = [x, x]` would otherwise take days to search.
  let searched: Set<Value> | undefined;
  let steps = 0;
  const search = (part: Value): void => {
    const before = steps++;
    if (typeof part !== "object" || searched?.has(part)) return;
    if (part instanceof ErrorValue) visit(part);
    else if (isList(part)) for (const item of itemsOf(part)) search(item);
    else if (isMap(part)) for (const item of valuesOf(part)) search(item);
    if (steps - before < STEPS_REMEMBERED) return;
    searched ??= new Set();
    searched.add(part);
  };
  search(value);
}

/** For a value that is being reported, or whose text is asked for by name. */
export const allowInText = (value: Value): void =>
  eachError(value, (error) => {
    error.isSeen ||= !error.mustBeSeen;
  });

/** An error that nothing has looked at would be kept or sent as if it were the result that the program expected. */
function refuseAsData({ isSeen, mustBeSeen, payload }: ErrorValue): void {
  // One that must be seen fails the work at its end, unless the text is reported before that.
  if (!isSeen && !mustBeSeen)
    fail(`an error was used as data: ${textOf(payload)} (pass it on with \`?\`, or give a fallback with \`??\`)`);
}

/** For a text or JSON that is being made. With no mask at all, not even null, that is for the programmer to read. */
export function payloadInText(error: ErrorValue, mask: Mask | undefined): Value {
  if (mask !== undefined) refuseAsData(error);
  const staysUnseen = mask !== undefined && !error.isSeen;
  error.inText = visiblePayload(error, mask ?? null);
  error.isSeen = !staysUnseen;
  // The errors inside its payload are a part of what it reports.
  allowInText(error.inText);
  return error.inText;
}

const WORD = /^[\p{L}_][\p{L}\p{Nd}_]*$/u;

/** The text of a value inside a list, map or error. */
export function nestedText(value: Value, mask?: Mask): string {
  if (typeof value === "number") return Number.isSafeInteger(value) ? `${value}` : floatText(value);
  if (typeof value === "string") return quoted(value);
  if (typeof value === "function") return functionText(value);
  if (typeof value !== "object" || value === null) return `${value}`;
  if (value instanceof WholeFloat) return floatText(value.value);
  if (value instanceof Html) return value.markup;
  if (value instanceof Dec) return `${decText(value)}m`;
  if (isBytes(value)) return `<bytes${value.length > 0 ? " " : ""}${toHex(value)}>`;
  if (value instanceof ErrorValue) return `err(${nestedText(payloadInText(value, mask), mask)})`;
  if (isList(value)) return `[${joinMapped(itemsOf(value), (item) => nestedText(item, mask), ", ")}]`;
  if (!isMap(value)) return `<response ${value.status}>`;
  const entries = joinMapped(
    entriesOf(value),
    ([key, item]) => `${WORD.test(key) ? key : quoted(key)}: ${nestedText(item, mask)}`,
    ", ",
  );
  return entries === "" ? "{}" : `{ ${entries} }`;
}

const ESCAPES: Record<string, string> = {
  '"': '\\"',
  "\\": "\\\\",
  "\n": "\\n",
  "\t": "\\t",
  "\r": "\\r",
  "\0": "\\0",
};

const escaped = (text: string) =>
  text.replace(/["\\\p{Cc}]/gu, (character) => ESCAPES[character] ?? `\\u{${character.charCodeAt(0).toString(16)}}`);

const quoted = (text: string) => `"${inSlices(text, escaped)}"`;

/** The emitter names a function value `fn tally` or `builtin trim`, and leaves a lambda unnamed. */
const functionText = (fn: Fn) => (fn.name.includes(" ") ? `<${fn.name}>` : "<fn <fn>>");

/** The name that the program gave a function; null for a lambda or a builtin. */
export const functionName = (fn: Fn): string | null => (fn.name.startsWith("fn ") ? fn.name.slice(3) : null);

/** As `keyText`, but an int is left for the map to read as its digits. */
export const keyOf = (value: Value, mask?: Mask): Key =>
  typeof value === "string" || (typeof value === "number" && Number.isSafeInteger(value))
    ? value
    : keyText(value, mask);

/** What a value becomes as a map's key. */
export function keyText(value: Value, mask?: Mask): string {
  if (typeof value === "string") return value;
  return value instanceof Dec ? decText(trimZeros(value)) : nestedText(value, mask);
}
