// How values travel between the server and a page: JSON, with a one-key map for each kind that JSON lacks.

import { fromBase64, isBytes, toBase64 } from "./bytes.ts";
import { parseInt64 } from "./conversions.ts";
import { Dec, decText, parseDec } from "./dec.ts";
import { fail } from "./failure.ts";
import { isList, itemsOf } from "./list.ts";
import { entriesOf, isMap, mapFrom } from "./map.ts";
import { float, WholeFloat } from "./numbers.ts";
import { describeKind, ErrorValue, Html, type Mask, type Value, visiblePayload } from "./value.ts";

/** Html goes only to a page, and only where `allowsHtml` says so: text from a page must never become markup. */
export function writeWire(value: Value, what: string, mask: Mask = null, allowsHtml = false): string {
  const write = (value: Value): string => {
    if (typeof value === "bigint") return `{"$int":"${value}"}`;
    if (value instanceof WholeFloat) return `${Object.is(value.value, -0) ? "-0" : value.value}.0`;
    if (typeof value === "number" && !Number.isSafeInteger(value)) return floatWire(value);
    if (value === null || (typeof value !== "object" && typeof value !== "function")) return JSON.stringify(value);
    if (isList(value)) return `[${itemsOf(value).map(write)}]`;
    if (value instanceof Dec) return `{"$dec":"${decText(value)}"}`;
    if (isBytes(value)) return `{"$bytes":"${toBase64(value)}"}`;
    if (value instanceof ErrorValue) return `{"$quillo_err":${write(visiblePayload(value, mask))}}`;
    if (value instanceof Html && allowsHtml) return `{"$html":${write(value.markup)}}`;
    if (!isMap(value)) return fail(`${what} must be data, but holds ${describeKind(value)}`);
    const entries = entriesOf(value);
    if (entries.length === 1 && entries[0][0][0] === "$") return `{"$":${write(entries[0])}}`;
    return `{${entries.map(([key, item]) => `${write(key)}:${write(item)}`)}}`;
  };
  return write(value);
}

function floatWire(value: number): string {
  if (!Number.isFinite(value)) return `{"$float":"${value > 0 ? "inf" : value < 0 ? "-inf" : "nan"}"}`;
  return /[.e]/.test(`${value}`) ? `${value}` : `${value}.0`;
}

/** The value that parsed JSON stands for. It fails on a malformed tag. */
export function fromWire(json: Value, allowsHtml: boolean): Value {
  const read = (item: Value) => fromWire(item, allowsHtml);
  if (Array.isArray(json)) return json.map(read);
  if (!isMap(json)) return json;
  const entries = entriesOf(json);
  if (entries.length !== 1 || entries[0][0][0] !== "$") return mapFrom(entries.map(([key, item]) => [key, read(item)]));
  const [[tag, content]] = entries;
  if (tag === "$quillo_err") return new ErrorValue(read(content), "program");
  if (tag === "$" && Array.isArray(content) && content.length === 2 && typeof content[0] === "string") {
    return mapFrom([[content[0], read(content[1])]]);
  }
  return (
    (typeof content === "string" ? fromTaggedText(tag, content, allowsHtml) : null) ?? fail(`malformed \`${tag}\``)
  );
}

function fromTaggedText(tag: string, text: string, allowsHtml: boolean): Value {
  if (tag === "$dec") return parseDec(text);
  if (tag === "$int") return parseInt64(text);
  if (tag === "$bytes") return fromBase64(text);
  if (tag === "$html") return allowsHtml ? new Html(text) : null;
  if (tag !== "$float") return null;
  return text === "inf" ? Infinity : text === "-inf" ? -Infinity : text === "nan" ? Number.NaN : null;
}

/** Reads what the server wrote. `parseJson` would do, but its checks and messages are a tenth of a small page's script. */
export function parseWire(text: string): Value {
  const tokens = text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[\w.+-]+|[[\]{}]/g);
  const next = (): string => (tokens.next().value as RegExpExecArray)[0];
  const read = (token: string): Value => {
    if (token !== "[" && token !== "{") return /^-?\d+[.e]/.test(token) ? float(Number(token)) : JSON.parse(token);
    const items: Value[] = [];
    for (let inner = next(); inner !== "]" && inner !== "}"; inner = next()) {
      items.push(token === "[" ? read(inner) : [read(inner), read(next())]);
    }
    return token === "[" ? items : mapFrom(items as [string, Value][]);
  };
  return fromWire(read(next()), true);
}
