import { parseJson } from "../../values/json-parse.ts";
import { JsonProblem } from "../../values/json-problem.ts";
import type { Fn, Value } from "../../values/value.ts";
import type { Run } from "../run.ts";
import { withBase } from "../transport.ts";
import { background } from "./timers.ts";

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;

interface Message {
  readonly data: Value;
  readonly name: string;
  readonly id?: string;
}

function jsonOrText(text: string): Value {
  const value = parseJson(text);
  return value instanceof JsonProblem ? text : value;
}

async function* chunksOf(body: NonNullable<Response["body"]>): AsyncGenerator<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) yield chunk.value;
}

async function* linesOf(chunks: AsyncGenerator<string>): AsyncGenerator<string> {
  let unfinished = "";
  let endedInReturn = false;
  for await (const chunk of chunks) {
    const lines = chunk.slice(endedInReturn && chunk[0] === "\n" ? 1 : 0).split(/\r\n?|\n/);
    endedInReturn = chunk.endsWith("\r");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() as string;
    yield* lines;
  }
  if (unfinished) yield unfinished;
}

async function* messagesOf({ body, headers }: Response): AsyncGenerator<Message> {
  if (!body) return;
  const type = headers.get("content-type") ?? "";
  const chunks = chunksOf(body);
  if (/event-stream/i.test(type)) yield* eventsOf(linesOf(chunks));
  else if (/json/i.test(type)) {
    for await (const line of linesOf(chunks)) if (line.trim()) yield { data: jsonOrText(line), name: "message" };
  } else for await (const data of chunks) yield { data, name: "message" };
}

async function* eventsOf(lines: AsyncGenerator<string>): AsyncGenerator<Message> {
  let data: string[] = [];
  let name = "";
  let id: string | undefined;
  for await (const line of lines) {
    const [, field, value = ""] = /^([^:]*)(?:: ?(.*))?$/s.exec(line) as RegExpExecArray;
    if (field === "data") data.push(value);
    if (field === "event") name = value;
    if (field === "id") id = value;
    if (line !== "") continue;
    if (data.length > 0) yield { data: jsonOrText(data.join("\n")), name: name || "message", id };
    data = [];
    name = "";
  }
}

export function listen(ctx: Run, url: string, fn: Fn): null {
  const [life, call] = background(ctx);
  const stop = new AbortController();
  let retryMs = FIRST_RETRY_MS;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let lastId: string | undefined;
  const end = () => {
    stop.abort();
    clearTimeout(retry);
  };
  const forget = life.add(end);

  /** Whether the stream is over, rather than cut. */
  const follow = async () => {
    const headers: Record<string, string> = lastId ? { "last-event-id": lastId } : {};
    const response = await fetch(withBase(url), { headers, signal: stop.signal, cache: "no-store" });
    if (!response.ok) return false;
    for await (const { data, name, id } of messagesOf(response)) {
      retryMs = FIRST_RETRY_MS;
      lastId = id ?? lastId;
      if (stop.signal.aborted || (await call(fn, data, name)) === false) break;
    }
    return true;
  };
  const attempt = async () => {
    if ((await follow().catch(() => false)) || stop.signal.aborted) {
      end();
      forget();
    } else {
      retry = setTimeout(attempt, retryMs);
      retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
    }
  };
  attempt();
  return null;
}
