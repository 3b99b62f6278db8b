import type { Context } from "../../context/context.ts";
import { onceAcrossRuns } from "../../context/once-across-runs.ts";
import type { Program } from "../../context/program.ts";
import { Reply } from "../../context/signals.ts";
import { andThen } from "../../context/waiting.ts";
import type { SharedState } from "../../db/shared/state.ts";
import { fail } from "../../values/failure.ts";
import { durationSeconds } from "../../values/options.ts";
import { type Eventually, type Int, Response, type Value } from "../../values/value.ts";
import { type Attempt, countIn, emptyTally, expiryOf, type Tally, type Verdict } from "./sliding-window.ts";

const LONGEST_PLAIN_KEY = 128;

export interface KeyedAttempt extends Attempt {
  readonly key: string;
  readonly store: "memory" | "db";
}

/** Counts by tenant and key. */
export class RateLimits {
  constructor(
    private readonly program: Program,
    private readonly shared: SharedState,
  ) {}

  count(ctx: Context, attempt: KeyedAttempt): Eventually<Verdict> {
    const { store, cost, countRefused } = attempt;
    const keys = store === "db" ? this.shared.lax : this.shared.memory;
    const key = this.storedKey(ctx, attempt.key, store);
    const count = (tally: Tally) => countIn(tally, this.program.host.now(), attempt);
    if (cost === 0) return andThen(keys.get<Tally>(ctx, key), (tally) => count(tally ?? emptyTally()));
    let verdict: Verdict;
    const counting = keys.update<Tally>(ctx, key, (known) => {
      const tally = known ?? emptyTally();
      verdict = count(tally);
      return verdict.allowed || countRefused ? { value: tally, expires: expiryOf(tally) } : null;
    });
    return andThen(counting, () => verdict);
  }

  /** For Quillo's own limits. A refused attempt is not counted, and a program with no database leaves no file. */
  countOwn(ctx: Context, key: string, limit: number, windowMs: number, cost = 1): Eventually<Verdict> {
    const store = this.shared.isShared ? "db" : "memory";
    return this.count(ctx, { key, limit, windowMs, cost, store, countRefused: false });
  }

  reset(ctx: Context, key: string): Eventually<unknown> {
    this.shared.memory.remove(ctx, this.storedKey(ctx, key, "memory"));
    return this.shared.lax.remove(ctx, this.storedKey(ctx, key, "db"));
  }

  /** The database gets a hash, since a key is often an address or an e-mail, and may be of any length. */
  private storedKey({ tenant }: Context, key: string, store: KeyedAttempt["store"]): string {
    const plain = `${tenant ?? ""} ${key}`;
    const staysPlain = store === "memory" && key.length <= LONGEST_PLAIN_KEY;
    return `limit:${staysPlain ? plain : this.program.host.sha256(plain, "base64url")}`;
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
  const isShared = program.settings.instances > 1 || program.web.settings.sessionStore === "db";
  const attempt: KeyedAttempt = {
    key: programKey(key),
    limit: Number(limit),
    windowMs: Math.ceil(seconds * 1000),
    cost,
    store: store ?? (isShared ? "db" : "memory"),
    countRefused: true,
  };
  const verdict = onceAcrossRuns(ctx, ["rate_limit", attempt], () => program.web.rateLimits.count(ctx, attempt));
  return andThen(verdict, ({ allowed, retryAfterMs }) => {
    if (allowed || !replies) return allowed;
    if (ctx.request === null && ctx.toolCall === null)
      fail("option `reply` ends a request, and none is being answered");
    const headers = { "retry-after": String(Math.max(1, Math.ceil(retryAfterMs / 1000))) };
    throw new Reply(429, new Response(429, headers, "too many requests"));
  });
}

export function rateLimitReset(ctx: Context, key: string): Eventually<null> {
  const reset = () => andThen(ctx.program.web.rateLimits.reset(ctx, programKey(key)), () => null);
  return onceAcrossRuns(ctx, ["rate_limit_reset", key], reset);
}
