import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { Reply } from "../../context/signals.ts";
import { andThen } from "../../context/waiting.ts";
import { type OwnTable, OwnTables, type TableAccess } from "../../db/own-tables.ts";
import { fail } from "../../values/failure.ts";
import { durationSeconds } from "../../values/options.ts";
import { type Eventually, type Int, Response, type Value } from "../../values/value.ts";
import { WebSettings } from "../settings.ts";
import { type Attempt, countIn, emptyTally, expiryOf, type Tally, type Verdict } from "./sliding-window.ts";

const LIMITS: OwnTable = {
  name: "_quillo_limits",
  format: 1,
  home: "system",
  // The key is stored as its SHA-256, since it is often an address or an e-mail, and may be of any length.
  columns: `key text primary key, shortest bigint not null, longest bigint not null, buckets text not null,
    expires bigint not null`,
  expiry: "expires",
  durable: false,
};

interface Row {
  shortest: number;
  longest: number;
  buckets: string;
}

const READ = "select shortest, longest, buckets from _quillo_limits where key = ?";
const WRITE = `insert into _quillo_limits values (?, ?, ?, ?, ?) on conflict (key) do update set
  shortest = excluded.shortest, longest = excluded.longest, buckets = excluded.buckets, expires = excluded.expires`;

const SWEEP_EVERY_MS = 10_000;
const LONGEST_PLAIN_KEY = 128;

export interface KeyedAttempt extends Attempt {
  readonly key: string;
  readonly store: "memory" | "db";
}

/** Counts by tenant and key. */
export class RateLimits {
  private readonly tallies = new Map<string, Tally>();
  private readonly table: TableAccess;
  private sweptAt = 0;

  constructor(private readonly program: Program) {
    this.table = program.state(OwnTables).open(LIMITS);
  }

  count(ctx: Context, attempt: KeyedAttempt): Eventually<Verdict> {
    return attempt.store === "db" ? this.countInTable(ctx, attempt) : this.countInMemory(ctx, attempt);
  }

  reset(ctx: Context, key: string): Eventually<unknown> {
    this.tallies.delete(this.memoryKey(ctx, key));
    return this.table.exec(ctx, "delete from _quillo_limits where key = ?", this.hashedKey(ctx, key));
  }

  private hashedKey(ctx: Context, key: string): string {
    return this.program.host.sha256(`${ctx.tenant ?? ""} ${key}`, "base64url");
  }

  private memoryKey(ctx: Context, key: string): string {
    return key.length > LONGEST_PLAIN_KEY ? this.hashedKey(ctx, key) : `${ctx.tenant ?? ""} ${key}`;
  }

  private countInMemory(ctx: Context, attempt: KeyedAttempt): Verdict {
    const now = this.program.host.now();
    if (now - this.sweptAt >= SWEEP_EVERY_MS) this.sweep(now);
    const key = this.memoryKey(ctx, attempt.key);
    const known = this.tallies.get(key);
    const tally = known ?? emptyTally();
    const verdict = countIn(tally, now, attempt);
    if (known === undefined && tally.buckets.length > 0) this.tallies.set(key, tally);
    return verdict;
  }

  private sweep(now: number): void {
    this.sweptAt = now;
    for (const [key, tally] of this.tallies) if (expiryOf(tally) <= now) this.tallies.delete(key);
  }

  private countInTable(ctx: Context, attempt: KeyedAttempt): Eventually<Verdict> {
    const { table } = this;
    const { cost, countRefused } = attempt;
    const key = this.hashedKey(ctx, attempt.key);
    const count = (inner: Context) =>
      andThen(table.one<Row>(inner, READ, key), (row) => {
        const tally: Tally = row
          ? { shortestMs: row.shortest, longestMs: row.longest, buckets: JSON.parse(row.buckets) }
          : emptyTally();
        const verdict = countIn(tally, this.program.host.now(), attempt);
        if (cost === 0 || !(verdict.allowed || countRefused)) return verdict;
        const values = [key, tally.shortestMs, tally.longestMs, JSON.stringify(tally.buckets), expiryOf(tally)];
        return andThen(table.exec(inner, WRITE, ...values), () => verdict);
      });
    return cost === 0 ? count(ctx) : table.transaction(ctx, key, count);
  }
}

/** Keeps the program's keys apart from Quillo's own. */
const programKey = (key: string) => `p:${key}`;

const LONGEST_WINDOW_SECONDS = 100 * 365 * 86_400;

export function rateLimit(
  ctx: Context,
  key: string,
  limit: Int,
  duration: Value,
  { cost = 1, reply: replies, store }: { cost?: number; reply?: boolean; store?: "memory" | "db" } = {},
): Eventually<boolean> {
  const { program } = ctx;
  if (limit < 0) fail(`the limit must be 0 or more, not ${limit}`);
  const seconds = durationSeconds(duration, "the window");
  if (seconds > LONGEST_WINDOW_SECONDS) fail("the window can be 100 years at most");
  const isShared = program.settings.instances > 1 || program.state(WebSettings).sessionStore === "db";
  const verdict = program.state(RateLimits).count(ctx, {
    key: programKey(key),
    limit: Number(limit),
    windowMs: Math.ceil(seconds * 1000),
    cost,
    store: store ?? (isShared ? "db" : "memory"),
    countRefused: true,
  });
  return andThen(verdict, ({ allowed, retryAfterMs }) => {
    if (allowed || !replies) return allowed;
    if (ctx.request === null && ctx.toolCall === null)
      fail("option `reply` ends a request, and none is being answered");
    const headers = { "retry-after": String(Math.max(1, Math.ceil(retryAfterMs / 1000))) };
    throw new Reply(429, new Response(429, headers, "too many requests"));
  });
}

export const rateLimitReset = (ctx: Context, key: string): Eventually<null> =>
  andThen(ctx.program.state(RateLimits).reset(ctx, programKey(key)), () => null);
