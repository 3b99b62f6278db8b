import type { Context } from "../context/context.ts";
import { Reply } from "../context/signals.ts";
import { toFailure } from "../context/to-failure.ts";
import { type Steps, wait } from "../context/waiting.ts";
import { Failure, Signal } from "../values/failure.ts";
import { writeJson } from "../values/json-write.ts";
import { isList, itemsOf } from "../values/list.ts";
import { isMap, valuesOf } from "../values/map.ts";
import { textOf } from "../values/print.ts";
import { utf8Length } from "../values/text.ts";
import { build, Mismatch } from "../values/types.ts";
import { ErrorValue, Html, PRIVATE_ERROR_TEXT, Response, type Value } from "../values/value.ts";
import type { WebRequest } from "../web/request/request.ts";
import { OLDEST, type Revision } from "./client.ts";
import { Ended, Refused } from "./questions/halts.ts";
import type { Tool } from "./tools.ts";

const MAX_RESULT_BYTES = 10 * 1024 * 1024;
const MAX_RESULT_LEVELS = 128;

/** How a call ended. The text of a "typed" one is the JSON that its `outputSchema` promises. */
export class Result {
  notes: readonly string[] = [];

  constructor(
    readonly kind: "typed" | "text" | "error",
    readonly text: string,
  ) {}

  /** Its JSON, without the braces. */
  members(revision: Revision): string {
    let content = textBlock(this.text);
    for (const note of this.notes) content += `,${textBlock(note)}`;
    if (this.kind === "error") return `"content":[${content}],"isError":true`;
    const isStructured = this.kind === "typed" && revision !== OLDEST;
    return isStructured ? `"content":[${content}],"structuredContent":${this.text}` : `"content":[${content}]`;
  }
}

const textBlock = (text: string) => `{"type":"text","text":${JSON.stringify(text)}}`;

export const errorResult = (text: string): Result => new Result("error", text);

/** The cause goes to the log alone. */
function internalError(ctx: Context, tool: Tool, failure: Failure): Result {
  failure.place ??= tool.endpoint.place;
  ctx.program.logFailure(ctx, failure);
  // As in a route, what a failed call did to cookies never reaches the browser.
  (ctx.request as WebRequest).visitor = null;
  return errorResult(PRIVATE_ERROR_TEXT);
}

const TOO_DEEP = `the result is nested more than ${MAX_RESULT_LEVELS} levels deep, so none of it is sent`;
const TOO_LARGE = "the result is over 10 MiB, so none of it is sent: ask for less at a time";

function written(ctx: Context, tool: Tool, kind: Result["kind"], value: Value): Result {
  // `err(e)` and `reply 500 e` pass on the error that they are given.
  if (value instanceof ErrorValue) return passedOn(ctx, tool, value);
  const plain = value instanceof Html ? value.markup : value;
  if (typeof plain === "string") return isTooLarge(plain) ? errorResult(TOO_LARGE) : new Result(kind, plain);
  const json = writeJson(plain, { mask: ctx.mask, maxDepth: MAX_RESULT_LEVELS, maxBytes: MAX_RESULT_BYTES });
  if (typeof json === "string") return new Result(kind, json);
  if (json.reason === "kind") return unsendable(ctx, tool, json.message);
  return errorResult(json.reason === "size" ? TOO_LARGE : TOO_DEEP);
}

function passedOn(ctx: Context, tool: Tool, { origin, payload }: ErrorValue): Result {
  if (origin === "program") return written(ctx, tool, "error", payload);
  return internalError(ctx, tool, new Failure(`\`${tool.name}\` gave an error: ${textOf(payload)}`));
}

/** No UTF-16 unit takes more than three bytes, so most texts need no counting. */
const isTooLarge = (text: string) => 3 * text.length > MAX_RESULT_BYTES && utf8Length(text) > MAX_RESULT_BYTES;

const unsendable = (ctx: Context, tool: Tool, why: string) =>
  internalError(ctx, tool, new Failure(`the result of \`${tool.name}\` cannot be sent: ${why}`));

/** JSON writes these as null, which would break the promise of a schema. */
function holdsNonFinite(value: Value): boolean {
  if (typeof value === "number") return !Number.isFinite(value);
  return isList(value) ? itemsOf(value).some(holdsNonFinite) : isMap(value) && valuesOf(value).some(holdsNonFinite);
}

/** The result for what the tool's function gave. */
export function* resultOf(ctx: Context, tool: Tool, value: Value): Steps<Result> {
  if (value instanceof ErrorValue) return passedOn(ctx, tool, value);
  const type = tool.endpoint.result;
  if (type === null) return written(ctx, tool, "text", value);
  const built = yield* wait(build(ctx, type, value));
  if (built instanceof Mismatch) return unsendable(ctx, tool, built.message);
  const result = written(ctx, tool, "typed", tool.wrapsResult ? { result: built } : built);
  const losesNumber = result.kind === "typed" && result.text.includes("null") && holdsNonFinite(built);
  return losesNumber ? unsendable(ctx, tool, "JSON has no NaN or infinity") : result;
}

function replyResult(ctx: Context, tool: Tool, { status, body }: Reply): Result {
  const said = body instanceof Response ? body.body : body;
  return written(ctx, tool, "error", said ?? `the tool answered with status ${status}`);
}

/** The result for what the tool's function threw. */
export function resultOfThrown(ctx: Context, tool: Tool, thrown: unknown): Result {
  if (thrown instanceof Ended) return errorResult(thrown.text);
  if (thrown instanceof Refused) return internalError(ctx, tool, thrown.failure);
  if (thrown instanceof Reply) return replyResult(ctx, tool, thrown);
  if (thrown instanceof Signal) throw thrown;
  return internalError(ctx, tool, toFailure(thrown));
}
