import { xchacha20poly1305 } from "@noble/ciphers/chacha.js";
import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { Reply } from "../../context/signals.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import type { TableAccess } from "../../db/own-tables.ts";
import { fail } from "../../values/failure.ts";
import { Response, type Value, type ValueMap } from "../../values/value.ts";
import { parseWire, writeWire } from "../../values/wire.ts";
import { sign } from "../sessions/secret.ts";

/** The stored outcome of the first request with an idempotency key. */
export interface Answer {
  /** A digest of the request. */
  readonly request: string;
  /** Digests of the visitor's cookies before and after it. */
  readonly senders: readonly string[];
  /** The `set-cookie` lines that the function made, as `Visitor.cookies` has them. */
  readonly cookies: readonly (readonly [key: string, line: string])[];
  /** From `outcomeText`. */
  readonly outcome: string;
}

export function outcomeText(ctx: Context, outcome: Value | Reply): string {
  const [replyStatus, value] = outcome instanceof Reply ? [outcome.status, outcome.body ?? null] : [null, outcome];
  if (value instanceof Response && value.constructor !== Response)
    fail("a file or a stream cannot be saved as an answer: give data, and make the response from that");
  const parts = value instanceof Response ? [value.body, value.status, value.headers] : [value];
  return writeWire([replyStatus, ...parts], "an answer that is saved", ctx.mask, true);
}

export function outcomeFrom(text: string): Value | Reply {
  const [replyStatus, body, status, headers] = parseWire(text) as [number | null, Value, number?, ValueMap?];
  const value = status === undefined ? body : new Response(status, headers as ValueMap, body);
  return replyStatus === null ? value : new Reply(replyStatus, value);
}

const NONCE_BYTES = 24;

const FIND = "select sealed from _quillo_answers where id = ? and expires > ?";
const SAVE = `insert into _quillo_answers (id, sealed, expires) values (?, ?, ?) on conflict (id)
  do update set sealed = excluded.sealed, expires = excluded.expires where _quillo_answers.expires <= ?`;

/**
 * Where one visitor's answer for one key is kept. An answer may hold a session's cookie or a new token, so it is
 * encrypted. Reading it takes both the program's secret and the request's key, and the database has neither.
 */
export class AnswerSlot {
  readonly id: string;

  constructor(
    private readonly program: Program,
    private readonly table: TableAccess,
    private readonly name: string,
  ) {
    this.id = sign(program, "idempotency id", name);
  }

  *read(ctx: Context): Steps<Answer | null> {
    const { host } = this.program;
    const row = yield* wait(this.table.one<{ sealed: string }>(ctx, FIND, this.id, host.now()));
    if (row === null) return null;
    const [nonce, data] = row.sealed.split(".").map((part) => host.base64UrlToBytes(part) as Uint8Array);
    return JSON.parse(host.decodeUtf8(this.cipher(nonce).decrypt(data)));
  }

  /** False if it already holds an answer. */
  *write(ctx: Context, answer: Answer, expires: number): Steps<boolean> {
    const { host } = this.program;
    const nonce = host.randomBytes(NONCE_BYTES);
    const data = this.cipher(nonce).encrypt(host.encodeUtf8(JSON.stringify(answer)));
    const sealed = `${host.toBase64Url(nonce)}.${host.toBase64Url(data)}`;
    return (yield* wait(this.table.exec(ctx, SAVE, this.id, sealed, expires, host.now()))) > 0;
  }

  private cipher(nonce: Uint8Array) {
    const key = this.program.host.base64UrlToBytes(sign(this.program, "idempotency cipher", this.name));
    return xchacha20poly1305(key as Uint8Array, nonce);
  }
}
