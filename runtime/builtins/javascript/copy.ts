// Values are copied into JavaScript and out of it, so that neither side can change what the other holds.

import { type Bytes, isBytes } from "../../values/bytes.ts";
import { Dec, decText } from "../../values/dec.ts";
import { fail } from "../../values/failure.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { entriesOf, isMap, mapFrom } from "../../values/map.ts";
import { fitsInt, int, WholeFloat } from "../../values/numbers.ts";
import { builtinError, ErrorValue, type Fn, Html, type Value } from "../../values/value.ts";

export type Callable = (...args: unknown[]) => unknown;

/** Functions cannot be copied, so each side gets one that calls the other's. */
export interface FunctionBridge {
  forJavaScript(fn: Fn): Callable;
  forProgram(fn: Callable, owner: unknown): Fn;
}

export const reasonOf = (thrown: unknown): string => String((thrown as Error | null)?.message ?? thrown);

/** Copies a value for JavaScript. If it holds an error value, this gives that error instead. */
export function toJavaScript(whole: Value, bridge: FunctionBridge, copyBytes: (bytes: Bytes) => Bytes): unknown {
  let error: ErrorValue | undefined;
  const copy = (value: Value): unknown => {
    if (typeof value === "function") return bridge.forJavaScript(value);
    if (value === null || typeof value !== "object") return value;
    if (isList(value)) return itemsOf(value).map(copy);
    if (isMap(value)) return Object.fromEntries(entriesOf(value).map(([key, item]) => [key, copy(item)]));
    if (isBytes(value)) return copyBytes(value);
    if (value instanceof WholeFloat) return value.value;
    // As a number, 0.10 would be neither exact nor written with two digits.
    if (value instanceof Dec) return decText(value);
    if (value instanceof Html) return value.markup;
    if (!(value instanceof ErrorValue)) return fail("a response cannot be given to JavaScript");
    error ??= value;
    return null;
  };
  const result = copy(whole);
  return error ?? result;
}

function fromPrimitive(value: unknown): Value {
  if (typeof value === "bigint") {
    if (fitsInt(value)) return int(value);
    throw new Error("its result holds a BigInt that does not fit in 64 bits");
  }
  if (typeof value === "symbol") return String(value);
  // JavaScript has a negative zero, and an int does not.
  return value === 0 ? 0 : ((value ?? null) as Value);
}

/** Throws an Error for what has no copy. With `cutsCircles`, a part that leads back to its whole is null instead. */
export function fromJavaScript(whole: unknown, bridge: FunctionBridge, cutsCircles = false): Value {
  /** Undefined while an object is being copied. */
  const copies = new Map<object, Value | undefined>();
  const copy = (value: unknown, owner?: object): Value => {
    if (typeof value === "function") return bridge.forProgram(value as Callable, owner);
    if (typeof value !== "object" || value === null) return fromPrimitive(value);
    if (!copies.has(value)) copies.set(value, undefined).set(value, copyObject(value));
    const made = copies.get(value);
    if (made === undefined && !cutsCircles)
      throw new Error("its result holds itself: return plain data from a module of your own");
    return made ?? null;
  };
  const copyObject = (value: object): Value => {
    if (Array.isArray(value) || value instanceof Set) return Array.from(value, (item) => copy(item));
    if (value instanceof Uint8Array || value instanceof Uint8ClampedArray) return new Uint8Array(value);
    if (value instanceof ArrayBuffer) return new Uint8Array(value.slice(0));
    if (value instanceof DataView) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength).slice();
    if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array, fromPrimitive);
    if (value instanceof Map) return mapFrom(Array.from(value, ([key, item]) => [String(key), copy(item)]));
    if (value instanceof Error) return builtinError(value.message);
    if (value instanceof Promise) throw new Error("its result holds a promise: await that inside the module");
    if (Symbol.asyncIterator in value) throw new Error("its result holds a stream: read that inside the module");
    if (Symbol.iterator in value && "next" in value)
      return Array.from(value as Iterable<unknown>, (item) => copy(item));
    if ("toJSON" in value && typeof value.toJSON === "function") return copy(value.toJSON());
    return mapFrom(Object.entries(value).map(([key, item]) => [key, copy(item, value)]));
  };
  return copy(whole);
}
