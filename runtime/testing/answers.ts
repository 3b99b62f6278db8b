// Reading a program's answers, and showing what matters of them.

import type { Host } from "../context/host.ts";
import { type Bytes, concatBytes, isBytes } from "../values/bytes.ts";
import { parseJson } from "../values/json-parse.ts";
import { JsonProblem } from "../values/json-problem.ts";
import type { Value } from "../values/value.ts";
import { contentTypeOf, headerIn } from "../web/client/http-client.ts";
import { withoutPlumbing } from "../web/components/markers.ts";
import type { FileBody, HttpResponse } from "../web/messages.ts";
import { shortened } from "./transcript.ts";

export type Header = [name: string, value: string];

export interface Answer {
  readonly status: number;
  readonly headers: readonly Header[];
  /** "" if it is not text. */
  readonly body: string;
  /** Set unless the body was sent as text. */
  readonly bytes?: Bytes;
  /** How a stream ended, if not by itself. */
  readonly ending?: string;
}

export const headersOf = ({ headers }: HttpResponse): Header[] =>
  headers.flatMap((name, index): Header[] => (index % 2 === 0 ? [[name, headers[index + 1]]] : []));

export function jsonIn(text: string): Value {
  const value = parseJson(text);
  return value instanceof JsonProblem ? null : value;
}

export async function contentOfFile(host: Host, { path, start, length }: FileBody): Promise<Bytes> {
  return asBytes(host, await host.readBytes(path)).subarray(start, start + length);
}

export const asBytes = (host: Host, content: string | Bytes): Bytes =>
  typeof content === "string" ? host.encodeUtf8(content) : content;

/** The chunks of a stream as one body. */
export const joined = (host: Host, chunks: readonly (string | Bytes)[]): string | Bytes =>
  chunks.some(isBytes) ? concatBytes(chunks.map((chunk) => asBytes(host, chunk))) : chunks.join("");

/** Headers that nearly every answer of its kind has, which would bury those that the program chose. */
const USUAL = [
  /^(x-request-id|x-content-type-options|x-accel-buffering|etag|last-modified|accept-ranges|content-length): /,
  /^content-type: (text\/html|text\/plain|application\/json)(; charset=utf-8)?$/,
  /^x-frame-options: SAMEORIGIN$/,
  /^referrer-policy: strict-origin-when-cross-origin$/,
  /^cache-control: (private|no-cache|no-store|private, no-cache)$/,
  /^vary: /,
  /^location: /,
];

function headerLine([name, value]: Header): string {
  if (name !== "set-cookie") return `${name}: ${value}`;
  const cookie = value.split("=")[0];
  if (/; Max-Age=0\b/.test(value)) return `deletes the cookie ${cookie}`;
  return cookie.endsWith("quillo_session") ? "sets the session cookie" : `set-cookie: ${value}`;
}

export function describeAnswer(answer: Answer): string[] {
  const { status, headers, body, bytes, ending } = answer;
  const location = headerIn(answer, "location");
  const notable = headers.map(headerLine).filter((line) => !USUAL.some((usual) => usual.test(line)));
  const readable = contentTypeOf(answer).startsWith("text/html") ? withoutPlumbing(body) : body;
  const isText = !/[\0\uFFFD]/.test(body) && (body !== "" || !bytes?.length);
  const content = !isText ? "(not text)" : shortened(readable.replace(/\r\n/g, "\n").trimEnd());
  const head = location === undefined ? `${status}` : `${status} to ${location}`;
  const lines =
    notable.length === 0 && !content.includes("\n") ? [`${head} ${content}`.trimEnd()] : [head, ...notable, content];
  return [...lines, ending ?? ""].filter((line) => line !== "");
}
