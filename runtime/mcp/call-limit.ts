import QuickLRU from "quick-lru";
import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { type Steps, settle, wait } from "../context/waiting.ts";
import type { Eventually } from "../values/value.ts";
import type { Sender } from "./exchange.ts";
import { RpcError, TURNED_AWAY } from "./json-rpc.ts";
import { MODERN } from "./revisions.ts";

const WINDOW_MS = 60_000;
const MAX_BLOCKS = 10_000;

export class TooManyCalls extends RpcError {}

/** Counts one call against the caller's limit, or throws `TooManyCalls`. A refused call is not counted. */
export function countCall(sender: Sender): Eventually<void> {
  const { limitKey } = sender.caller;
  if (limitKey !== null) return sender.ctx.program.mcp.callLimit.take(sender, limitKey);
}

/** Calls that this process has reserved in the database, and may make without another write. */
interface Block {
  left: number;
  readonly until: number;
}

/** Limits the calls that each user of each tenant may make in any minute. */
export class CallLimit {
  private readonly blocks = new QuickLRU<string, Block>({ maxSize: MAX_BLOCKS });

  constructor(private readonly program: Program) {}

  take(sender: Sender, key: string): Eventually<void> {
    const block = this.blocks.get(blockKey(sender.ctx, key));
    if (!block || block.left === 0 || block.until <= this.program.host.now()) return settle(this.draw(sender, key));
    block.left--;
  }

  private *draw({ ctx, client }: Sender, key: string): Steps<void> {
    const { program } = this;
    const limit = program.settings.maxToolCalls;
    const count = (cost: number) => program.web.rateLimits.countOwn(ctx, key, limit, WINDOW_MS, cost);

    // With a high limit, reserve a hundredth of it at once, which saves a database write for each call.
    const size = program.db.shared.isShared ? Math.floor(limit / 100) : 1;
    if (size > 1 && (yield* wait(count(size))).allowed) return this.keep(blockKey(ctx, key), size - 1);
    const { allowed, retryAfterMs } = yield* wait(count(1));
    if (allowed) return;
    const seconds = Math.max(1, Math.ceil(retryAfterMs / 1000));
    throw new TooManyCalls(
      TURNED_AWAY,
      `too many tool calls: the limit is ${limit} a minute. Try again in ${seconds} s`,
      {
        // Some handshake clients end their whole session at any HTTP error.
        status: client.revision === MODERN ? 429 : 200,
        headers: { "retry-after": `${seconds}` },
      },
    );
  }

  private keep(key: string, calls: number): void {
    const now = this.program.host.now();
    // Concurrent calls may each have reserved a block, so add to what is left.
    const held = this.blocks.get(key);
    const left = calls + (held && held.until > now ? held.left : 0);
    this.blocks.set(key, { left, until: now + WINDOW_MS });
  }
}

const blockKey = ({ tenant }: Context, key: string) => (tenant === null ? key : `${tenant} ${key}`);
