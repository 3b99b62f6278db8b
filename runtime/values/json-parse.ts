import { parseInt64 } from "./conversions.ts";
import { JsonProblem, nestedTooDeep, orProblem } from "./json-problem.ts";
import { isFieldKey, MAX_FIELDS, putInPlace, type Table, unsharedTable } from "./map.ts";
import { float } from "./numbers.ts";
import { codePointLength, utf8Length } from "./text.ts";
import type { Fields, Value } from "./value.ts";

const MAX_DEPTH = 128;
const LEAST_MAX_VALUES = 1_000_000;

/**
 * Matches JSON that `JSON.parse` would silently read wrongly: a float that is whole or rounds to a whole, an exponent,
 * or an escaped surrogate. A false match inside a string only costs time.
 */
const NOT_FOR_NATIVE =
  /\.(?:0+(?:[\s,\]}]|$)|0{5}|9{5}|(?<=\d{10}\.))|[eE](?<=\d.)[+-]?\d+(?:[\s,\]}]|$)|\\u[dD][89a-fA-F]/;

/** Reads exactly one strict JSON value. */
export function parseJson(text: string, maxDepth = MAX_DEPTH): Value | JsonProblem {
  const maxValues =
    text.length < LEAST_MAX_VALUES ? LEAST_MAX_VALUES : Math.max(LEAST_MAX_VALUES, Math.floor(utf8Length(text) / 8));
  if (!NOT_FOR_NATIVE.test(text)) {
    try {
      const value = JSON.parse(text);
      if (valuesLeft(value, maxDepth, maxValues) >= 0) return value;
    } catch {
      // Fall through to our own reader, whose error messages are the same on every engine.
    }
  }
  return orProblem(() => new Reader(text, maxDepth, maxValues).whole());
}

/**
 * Subtracts the count of values from `left`. Negative if that runs out, or if the result of `JSON.parse` is no valid
 * Quillo value.
 */
function valuesLeft(value: unknown, levels: number, left: number): number {
  if (typeof value === "number") {
    return Math.abs(value) <= Number.MAX_SAFE_INTEGER && !Object.is(value, -0) ? left - 1 : -1;
  }
  if (typeof value !== "object" || value === null) return left - 1;
  if (levels === 0) return -1;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && left >= 0; index++) left = valuesLeft(value[index], levels - 1, left);
    return left - 1;
  }
  let size = 0;
  for (const key in value) {
    if (++size > MAX_FIELDS || !isFieldKey(key)) return -1;
    left = valuesLeft((value as Fields)[key], levels - 1, left);
  }
  return left - 1;
}

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const WORDS = [true, false, null];

class Reader {
  private at = 0;
  private values = 0;

  constructor(
    private readonly text: string,
    private readonly maxDepth: number,
    private readonly maxValues: number,
  ) {}

  whole(): Value {
    const value = this.value(0);
    if (this.peek() !== "") throw this.expected("the end of the text");
    return value;
  }

  /** The next character after white space; "" at the end. */
  private peek(): string {
    let unit = this.text.charCodeAt(this.at);
    while (unit === 32 || unit === 10 || unit === 13 || unit === 9) unit = this.text.charCodeAt(++this.at);
    return this.text.charAt(this.at);
  }

  private skips(mark: string): boolean {
    if (this.peek() !== mark) return false;
    this.at++;
    return true;
  }

  private value(depth: number): Value {
    if (++this.values > this.maxValues) throw new JsonProblem("size", `the JSON holds over ${this.maxValues} values`);
    const first = this.peek();
    if (first === '"') return this.string();
    if (first === "[" || first === "{") {
      if (depth === this.maxDepth) throw nestedTooDeep(this.maxDepth);
      this.at++;
      return first === "[" ? this.list(depth + 1) : this.map(depth + 1);
    }
    NUMBER.lastIndex = this.at;
    if (NUMBER.test(this.text)) return this.number(this.text.slice(this.at, NUMBER.lastIndex));
    const word = WORDS.find((word) => this.text.startsWith(`${word}`, this.at));
    if (word === undefined) throw this.expected("a value");
    this.at += `${word}`.length;
    return word;
  }

  private number(literal: string): Value {
    const nearest = Number(literal);
    if (!Number.isFinite(nearest)) throw this.problem("the number is too large");
    this.at += literal.length;
    return parseInt64(literal) ?? float(nearest);
  }

  private string(): string {
    const { text } = this;
    const start = this.at++;
    let hasEscapes = false;
    for (let unit = text.charCodeAt(this.at); unit !== 34; unit = text.charCodeAt(this.at)) {
      if (!(unit >= 32)) throw this.expected('a closing "');
      if (unit === 92) {
        ESCAPE.lastIndex = this.at;
        if (!ESCAPE.test(text)) throw this.problem("unknown escape");
        this.at = ESCAPE.lastIndex;
        hasEscapes = true;
      } else this.at++;
    }
    this.at++;
    if (!hasEscapes) return text.slice(start + 1, this.at - 1);
    const decoded: string = JSON.parse(text.slice(start, this.at));
    if (/\p{Surrogate}/u.test(decoded)) throw this.problem("the string holds a lone surrogate", start);
    return decoded;
  }

  private list(depth: number): Value {
    const items: Value[] = [];
    if (this.skips("]")) return items;
    do items.push(this.value(depth));
    while (this.skips(","));
    if (!this.skips("]")) throw this.expected("`,` or `]`");
    return items;
  }

  private map(depth: number): Value {
    const fields: Record<string, Value> = {};
    if (this.skips("}")) return fields;
    let table: Table | null = null;
    let size = 0;
    do {
      if (this.peek() !== '"') throw this.expected("a key in double quotes");
      const key = this.string();
      if (!this.skips(":")) throw this.expected("`:`");
      if (table === null && (++size > MAX_FIELDS || !isFieldKey(key))) table = unsharedTable(fields);
      if (table) putInPlace(table, key, this.value(depth));
      else fields[key] = this.value(depth);
    } while (this.skips(","));
    if (!this.skips("}")) throw this.expected("`,` or `}`");
    return table ?? fields;
  }

  private expected(wanted: string): JsonProblem {
    const found = this.text.codePointAt(this.at);
    if (found === undefined) return this.problem(`expected ${wanted}, but the text ends`);
    const code = `U+${found.toString(16).toUpperCase().padStart(4, "0")}`;
    const name = found > 32 && found < 127 ? `\`${this.text[this.at]}\`` : code;
    return this.problem(`expected ${wanted}, found ${found === 0xfeff ? "a byte order mark" : name}`);
  }

  private problem(what: string, at = this.at): JsonProblem {
    const lines = this.text.slice(0, at).split("\n");
    const column = codePointLength(lines[lines.length - 1]) + 1;
    return new JsonProblem("syntax", `invalid JSON at line ${lines.length}, column ${column}: ${what}`);
  }
}
