// Cuts a streamed answer into messages, for `http.stream` on the server and for `listen` and `receive` in a page.

import { parseJson } from "../../values/json-parse.ts";
import { JsonProblem } from "../../values/json-problem.ts";
import type { Value } from "../../values/value.ts";

/** A stream may go on for ever, but one line or event of it is held whole. */
const MAX_MESSAGE_LENGTH = 16 * 1024 * 1024;

export interface Message {
  readonly data: Value;
  readonly name: string;
  readonly id?: string;
}

function jsonOrText(text: string): Value {
  const value = parseJson(text);
  return value instanceof JsonProblem ? text : value;
}

function checkLength(length: number): void {
  if (length > MAX_MESSAGE_LENGTH) throw new Error("one of its messages is over 16 MiB");
}

async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let unfinished = "";
  let endedInReturn = false;
  for await (const chunk of chunks) {
    const lines = chunk.slice(endedInReturn && chunk[0] === "\n" ? 1 : 0).split(/\r\n?|\n/);
    endedInReturn = chunk.endsWith("\r");
    lines[0] = unfinished + lines[0];
    checkLength(lines[0].length);
    unfinished = lines.pop() as string;
    yield* lines;
  }
  if (unfinished) yield unfinished;
}

async function* eventsOf(lines: AsyncIterable<string>): AsyncGenerator<Message> {
  let data = "";
  let name = "";
  let id: string | undefined;
  for await (const line of lines) {
    const [, field, value = ""] = /^([^:]*)(?:: ?(.*))?$/s.exec(line) as RegExpExecArray;
    if (field === "data") data += `${value}\n`;
    if (field === "event") name = value;
    if (field === "id") id = value;
    checkLength(data.length);
    if (line !== "") continue;
    if (data) yield { data: jsonOrText(data.slice(0, -1)), name: name || "message", id };
    data = "";
    name = "";
  }
}

/** By the content type: server-sent events, lines of JSON, or else the chunks of text as they come. */
export async function* messagesOf(chunks: AsyncIterable<string>, contentType: string): AsyncGenerator<Message> {
  if (/event-stream/i.test(contentType)) yield* eventsOf(linesOf(chunks));
  else if (/json/i.test(contentType)) {
    for await (const line of linesOf(chunks)) if (line.trim()) yield { data: jsonOrText(line), name: "message" };
  } else for await (const data of chunks) yield { data, name: "message" };
}
