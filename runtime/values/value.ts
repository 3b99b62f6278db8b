import type { Bytes } from "./bytes.ts";
import { Dec } from "./dec.ts";
import type { Place } from "./failure.ts";
import { Vector } from "./list.ts";
import { Table } from "./map.ts";
import { WholeFloat } from "./numbers.ts";

/** Plain JavaScript data is a Quillo value as it stands; the classes cover what JavaScript lacks. */
export type Value =
  null | boolean | Int | Float | Dec | string | Bytes | List | ValueMap | Fn | Html | Response | ErrorValue;

/** A safe integer (never -0), or a bigint only beyond that range. */
export type Int = number | bigint;

/** Any number that is not a safe integer, or the box that holds the rest. */
export type Float = number | WholeFloat;

export type Num = Int | Float;

export type List = readonly Value[] | Vector;

export type ValueMap = Fields | Table;

/** A small map as a plain object. Every key passes `isFieldKey`, and no value is undefined. */
export interface Fields {
  readonly [key: string]: Value;
}

/** A result that is a promise only when something really had to wait. */
export type Eventually<T> = T | Promise<T>;

/** What this layer knows of the request's context. */
export interface Caller {
  depth: number;
}

/** An undefined argument counts as omitted. Declared as a method so that a full Context fits `ctx`. */
export type Fn = { call(ctx: Caller, ...args: (Value | undefined)[]): Eventually<Value> }["call"];

export class Html {
  constructor(readonly markup: string) {}
}

export type ErrorOrigin = "program" | "builtin" | "database";

/**
 * Why a query has no answer: the database could not be reached in time, the statement is wrong, or one of its values
 * was itself an error. A row that the database refused is an answer, and has no fault.
 */
export type Fault = "outage" | "statement" | "argument";

export class ErrorValue {
  /** Set once the program has tested, printed or knowingly ignored it. */
  isSeen = false;
  /** The work that was handed it cannot succeed until it is seen. */
  mustBeSeen = false;
  /** The payload as it was put into a text, which counts as seen only once that text is printed or logged. */
  inText: Value = null;
  fault: Fault | null = null;
  /** The `db.*` call that gave it. */
  place: Place | null = null;

  constructor(
    readonly payload: Value,
    /** Only the program's own errors may be shown to a visitor. */
    readonly origin: ErrorOrigin,
    /** What `db.error_kind` gives. */
    readonly kind: string | null = null,
    /** Whether a `db.*` call gave it, so that dropping it rolls a transaction back. */
    readonly isFromDatabase = origin === "database",
  ) {}
}

export const builtinError = (message: string): ErrorValue => new ErrorValue(message, "builtin");

export const PRIVATE_ERROR_TEXT = "internal error";

/** Given during a request: it hears of each private error that was written as PRIVATE_ERROR_TEXT. */
export type Mask = ((hidden: ErrorValue) => void) | null;

export function visiblePayload(error: ErrorValue, mask: Mask): Value {
  error.isSeen = true;
  if (mask === null || error.origin === "program") return error.payload;
  mask(error);
  return PRIVATE_ERROR_TEXT;
}

/** Streams and files subclass this. */
export class Response {
  constructor(
    readonly status: number,
    readonly headers: ValueMap,
    readonly body: Value,
  ) {}
}

export type Kind =
  "null" | "bool" | "int" | "float" | "dec" | "str" | "bytes" | "list" | "map" | "fn" | "html" | "response" | "error";

export function kindOf(value: Value): Kind {
  if (typeof value === "string") return "str";
  if (typeof value === "number") return Number.isSafeInteger(value) ? "int" : "float";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "bigint") return "int";
  if (typeof value === "function") return "fn";
  if (value === null) return "null";
  if (Array.isArray(value) || value instanceof Vector) return "list";
  if (value.constructor === Object || value instanceof Table) return "map";
  if (value instanceof WholeFloat) return "float";
  if (value instanceof Html) return "html";
  if (value instanceof Dec) return "dec";
  if (value instanceof Uint8Array) return "bytes";
  return value instanceof ErrorValue ? "error" : "response";
}

/** "an int", "a str", "null": for messages. */
export function describeKind(value: Value): string {
  const kind = kindOf(value);
  if (kind === "null" || kind === "html" || kind === "bytes") return kind;
  return kind === "int" || kind === "error" ? `an ${kind}` : `a ${kind}`;
}
