import { isBytes, toBase64 } from "./bytes.ts";
import { Dec, decText } from "./dec.ts";
import { JsonProblem, nestedTooDeep, orProblem } from "./json-problem.ts";
import { isList, itemsOf, Vector } from "./list.ts";
import { isFields, isMap, keysOf, valuesOf } from "./map.ts";
import { inSlices, LARGE_BYTES, needRoomForText, textHasGrown } from "./memory.ts";
import { WholeFloat } from "./numbers.ts";
import { payloadInText } from "./print.ts";
import { utf8Length } from "./text.ts";
import { describeKind, ErrorValue, Html, type Mask, type Value } from "./value.ts";

export interface JsonWriteOptions {
  /** Pass `ctx.mask` wherever the text may reach a visitor. */
  readonly mask?: Mask;
  /** The program's own errors are meant for whoever asked, so an answer may hold them. */
  readonly isAnswer?: boolean;
  readonly pretty?: boolean;
  /** Levels of lists and maps. */
  readonly maxDepth?: number;
  /** In UTF-8. */
  readonly maxBytes?: number;
}

const MAX_DEPTH = 10_000;
const MAX_BYTES = 256 * 1024 * 1024;
const MAX_NATIVE_DEPTH = 100;

/** The text that `json.stringify` gives, or why there is none. */
export function writeJson(value: Value, options: JsonWriteOptions = {}): string | JsonProblem {
  const { mask, isAnswer = false, pretty = false, maxDepth = MAX_DEPTH, maxBytes = MAX_BYTES } = options;
  const root = value instanceof Vector ? itemsOf(value) : value;
  // An escape is at most six times its character, so the native text stays within what a string can hold.
  const left = roomLeft(root, Math.min(maxDepth, MAX_NATIVE_DEPTH), MAX_BYTES / 4);
  const isNative = left >= 0;
  if (isNative) needRoomForText(MAX_BYTES / 4 - left);
  const text = isNative
    ? JSON.stringify(root, undefined, pretty ? 2 : undefined)
    : orProblem(() => new Writer(mask, isAnswer, pretty, maxDepth, maxBytes).whole(root));
  return typeof text === "string" && text.length * 3 > maxBytes && utf8Length(text) > maxBytes
    ? tooLarge(maxBytes)
    : text;
}

const tooLarge = (maxBytes: number) => new JsonProblem("size", `the JSON is over ${maxBytes} bytes`);

/** Negative unless `JSON.stringify` writes the value as Quillo does, and it has about `room` characters at most. */
function roomLeft(value: Value, levels: number, room: number): number {
  if (typeof value === "string") return mayGrowLarge(value) ? -1 : room - value.length - 4;
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? room - 8 : -1;
  if (typeof value === "boolean" || value === null) return room - 4;
  if (levels === 0) return -1;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && room >= 0; index++) room = roomLeft(value[index], levels - 1, room);
    return room - 4;
  }
  if (!isFields(value)) return -1;
  for (const key in value) {
    room = roomLeft(value[key], levels - 1, room - key.length);
    if (room < 0) break;
  }
  return room - 4;
}

function floatJson(value: number): string {
  if (!Number.isFinite(value)) return "null";
  const text = Object.is(value, -0) ? "-0" : `${value}`;
  return Number.isInteger(value) && Math.abs(value) < 1e21 ? `${text}.0` : text;
}

const NEEDS_ESCAPING = /["\\\0-\x1f\ud800-\udfff]/;

const mayGrowLarge = (text: string) => text.length > LARGE_BYTES && NEEDS_ESCAPING.test(text);

function stringJson(text: string): string {
  if (mayGrowLarge(text)) return `"${inSlices(text, (slice) => JSON.stringify(slice).slice(1, -1))}"`;
  return NEEDS_ESCAPING.test(text) ? JSON.stringify(text) : `"${text}"`;
}

function scalarJson(value: Value): string | null {
  if (typeof value === "string") return stringJson(value);
  if (typeof value === "number") return Number.isSafeInteger(value) ? `${value}` : floatJson(value);
  if (typeof value === "boolean" || typeof value === "bigint" || value === null) return `${value}`;
  if (value instanceof WholeFloat) return floatJson(value.value);
  if (value instanceof Dec) return `"${decText(value)}"`;
  if (isBytes(value)) return `"${toBase64(value)}"`;
  return value instanceof Html ? stringJson(value.markup) : null;
}

const keyJson = (key: string) => `${stringJson(key)}:`;

/** Pieces are joined at this length: keeping millions of them alive costs more than writing them. */
const CHUNK_LENGTH = 16_384;

class Writer {
  private written = "";
  private chunk = "";

  constructor(
    private readonly mask: Mask | undefined,
    private readonly isAnswer: boolean,
    private readonly pretty: boolean,
    private readonly maxDepth: number,
    private readonly maxBytes: number,
  ) {}

  whole(value: Value): string {
    this.write("", value, 0);
    return this.written + this.chunk;
  }

  private write(lead: string, value: Value, depth: number): void {
    const scalar = scalarJson(value);
    this.chunk += lead;
    if (scalar !== null) this.chunk += scalar;
    else if (isList(value)) this.container(null, itemsOf(value), depth);
    else if (isMap(value)) this.container(keysOf(value), valuesOf(value), depth);
    else if (value instanceof ErrorValue) this.container(["error"], [this.payloadOf(value)], depth);
    else throw new JsonProblem("kind", `${describeKind(value)} cannot be written as JSON`);
    if (this.chunk.length < CHUNK_LENGTH) return;
    // Reading a character is what makes the engine join the pieces.
    textHasGrown(this.written.length, this.written.length + this.chunk.length);
    this.written += this.chunk[0] + this.chunk.slice(1);
    this.chunk = "";
    if (this.written.length > this.maxBytes) throw tooLarge(this.maxBytes);
  }

  private payloadOf(error: ErrorValue): Value {
    if (this.isAnswer && error.origin === "program" && !error.mustBeSeen) error.isSeen = true;
    return payloadInText(error, this.mask);
  }

  private container(keys: readonly string[] | null, items: readonly Value[], depth: number): void {
    if (depth === this.maxDepth) throw nestedTooDeep(this.maxDepth);
    const closingBreak = this.pretty && items.length > 0 ? `\n${"  ".repeat(depth)}` : "";
    const itemBreak = closingBreak && `${closingBreak}  `;
    const separator = `,${itemBreak}`;
    this.chunk += keys ? "{" : "[";
    for (let index = 0; index < items.length; index++) {
      this.chunk += index === 0 ? itemBreak : separator;
      this.write(keys ? keyJson(keys[index]) + (this.pretty ? " " : "") : "", items[index], depth + 1);
    }
    this.chunk += closingBreak + (keys ? "}" : "]");
  }
}
