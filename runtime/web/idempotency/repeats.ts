// What makes one request a repeat of another: its key, its sender and its content.

import type { Context } from "../../context/context.ts";
import { Reply } from "../../context/signals.ts";
import type { Session } from "../../context/visitor.ts";
import { entriesOf, entryOf } from "../../values/map.ts";
import { parseCookies } from "../request/cookie-text.ts";
import { requestOf, type WebRequest } from "../request/request.ts";
import { personOf } from "../sessions/session-store.ts";

export const KEY_FIELD = "idempotency_key";
const MAX_KEY_LENGTH = 255;

/** The request that a key may come with. A tool call's is only the envelope of one or more calls. */
export const ownRequest = (ctx: Context): WebRequest | null => (ctx.toolCall ? null : requestOf(ctx));

/** The header's value may be quoted, as the IETF's draft has it, or bare, as most clients send it. */
export function keyOf(request: WebRequest): string | null {
  const header = request.headers["idempotency-key"]?.replace(/^"(.*)"$/, "$1");
  const key = header || ((entryOf(request.body.form(), KEY_FIELD) as string | undefined) ?? "");
  if (key.length > MAX_KEY_LENGTH) throw new Reply(400, `an idempotency key has ${MAX_KEY_LENGTH} characters at most`);
  return key || null;
}

/** Whose key it is: the user's, else the session's, else that of whoever sends the same `Authorization`. */
export const keyOwner = (ctx: Context, session: Session | null): string =>
  session === null ? `visitor ${requestOf(ctx)?.headers.authorization ?? ""}` : personOf(session);

/** A form counts by its fields, since a browser picks a new boundary each time that it sends one with a file. */
export function requestDigest(ctx: Context): string {
  const { host } = ctx.program;
  const message = ownRequest(ctx)?.message;
  if (!message) return "";
  const digest = (data: string | Uint8Array) =>
    host.sha256(typeof data === "string" ? data : host.toBase64Url(data), "base64url");
  const body = message.textProblem ? (message.bytes ?? "") : message.body;
  const content = message.parts?.map((part) =>
    "value" in part ? [part.name, part.value] : [part.name, part.filename, digest(part.content)],
  );
  return digest(JSON.stringify([message.method, message.target, content ?? digest(body)]));
}

/** Scripts that count visits change cookies such as `_ga` between one click and the next. */
const IS_ANALYTICS = /^_(?!_Host-|_Secure-)/;

/** A digest of the cookies that the visitor will hold after these `set-cookie` lines. */
export function cookieDigest(ctx: Context, lines: Iterable<string> = []): string {
  const pairsIn = (text: string) => entriesOf(parseCookies(text));
  const cookies = new Map(pairsIn(ownRequest(ctx)?.headers.cookie ?? ""));
  for (const line of lines) for (const [name, value] of pairsIn(line.split(";", 1)[0])) cookies.set(name, value);
  const held = [...cookies].filter(([name, value]) => value !== "" && !IS_ANALYTICS.test(name));
  return ctx.program.host.sha256(JSON.stringify(held.sort()), "base64url");
}

/** The request, if a browser sent it from a plain form, and so will show the answer as a page. */
export function plainForm(ctx: Context): WebRequest | null {
  const request = ownRequest(ctx);
  if (request?.message.method !== "POST" || request.headers["idempotency-key"] !== undefined) return null;
  return (request.headers.accept ?? "").includes("text/html") ? request : null;
}
