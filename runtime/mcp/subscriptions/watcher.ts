// A subscription follows the tables and variables that its resource reads, as a `live` loader does. When one of them is
// written the resource is read again, as the subscriber, who is told only if what they would get has changed.

import type { Program } from "../../context/program.ts";
import { toFailure } from "../../context/to-failure.ts";
import { type Steps, settle } from "../../context/waiting.ts";
import { Reading, type TopicCounts } from "../../web/components/reading.ts";
import { Call } from "../call.ts";
import { Exchange } from "../exchange.ts";
import { INVALID_PARAMS, RpcError, TURNED_AWAY } from "../json-rpc.ts";
import { findResource } from "../primitives/lookup.ts";

export const MAX_SUBSCRIPTIONS = 100;
const MAX_WATCHERS_OF_A_USER = 32;
/** Writes that come close together cause one read. */
const MERGE_MS = 100;
/** How soon a read is tried again after the database was down. */
const RETRY_MS = 5000;
/** How often a watcher with nothing to tell checks that its token or session still stands. */
const RECHECK_MS = 60_000;
/** The digest of a resource that the subscriber may no longer read. */
const HIDDEN = "hidden";

export const tooManySubscriptions = (): RpcError =>
  new RpcError(INVALID_PARAMS, `a client may subscribe to at most ${MAX_SUBSCRIPTIONS} resources`);

/** Reads a resource, and gives a digest of what the caller would get. It throws if they may not read it. */
export function* digestOfResource(exchange: Exchange, uri: string): Steps<string> {
  const { resource, args } = yield* findResource(exchange, uri);
  // The read is not the request's own work, so cancelling the request must not reach it.
  const { ctx, caller, client, channel, id } = exchange;
  const outcome = yield* new Call(new Exchange(ctx, caller, client, channel, id), resource, args, uri).run();
  return ctx.program.host.sha256(JSON.stringify(outcome), "base64url").slice(0, 22);
}

interface Subscription {
  readonly uri: string;
  readonly reading: Reading;
  /** Of what the resource held when the client was last told. */
  digest: string;
}

/** The subscriptions of one client. Its resources are read one at a time. */
export class Watcher {
  /** Settles when the client has left, its token or session has ended, or the server is stopping. */
  readonly closed: Promise<void>;
  private readonly subscriptions = new Map<string, Subscription>();
  private readonly topicCounts: TopicCounts = new Map();
  private readonly due = new Set<Subscription>();
  private readonly program: Program;
  private state: "idle" | "scheduled" | "reading" | "closed" = "idle";
  private cancelTimer = () => {};
  private release = () => {};

  constructor(
    private readonly origin: Exchange,
    private readonly notify: (uri: string) => void,
  ) {
    const { ctx, caller } = origin;
    this.program = ctx.program;
    const byUser = this.program.mcp.watchersByUser;
    const user = `${ctx.tenant} ${caller.limitKey ?? caller.key}`;
    const own = byUser.get(user) ?? new Set<Watcher>();
    if (own.size >= MAX_WATCHERS_OF_A_USER) {
      const message = `a user may have at most ${MAX_WATCHERS_OF_A_USER} subscription streams open`;
      throw new RpcError(TURNED_AWAY, message, { status: 429 });
    }
    byUser.set(user, own.add(this));
    this.closed = new Promise((resolve) => {
      this.release = () => {
        if (own.delete(this) && own.size === 0) byUser.delete(user);
        resolve();
      };
    });
    if (this.program.phase === "stopping") this.close();
    else this.schedule("idle", RECHECK_MS);
  }

  get uris(): string[] {
    return [...this.subscriptions.keys()];
  }

  /** The client is told as soon as the resource differs from `digest`, which it may do already. */
  add(uri: string, digest: string): void {
    if (this.state === "closed" || this.subscriptions.has(uri)) return;
    if (this.subscriptions.size >= MAX_SUBSCRIPTIONS) throw tooManySubscriptions();
    const reading = new Reading(this.program, this.topicCounts, (source) => {
      // A guard that writes what it reads would otherwise wake its own subscription for ever.
      if (![...this.subscriptions.values()].some((other) => other.reading.follow === source)) this.wake(subscription);
    });
    const subscription: Subscription = { uri, reading, digest };
    this.subscriptions.set(uri, subscription);
    this.wake(subscription);
  }

  remove(uri: string): void {
    const subscription = this.subscriptions.get(uri);
    if (!subscription) return;
    subscription.reading.end();
    this.subscriptions.delete(uri);
    this.due.delete(subscription);
  }

  close(): void {
    this.state = "closed";
    this.cancelTimer();
    for (const uri of this.uris) this.remove(uri);
    this.release();
  }

  private wake(subscription: Subscription): void {
    this.due.add(subscription);
    if (this.state === "idle") this.schedule("scheduled", MERGE_MS);
  }

  private schedule(state: "idle" | "scheduled", delayMs: number): void {
    if (this.state === "closed") return;
    this.state = state;
    this.cancelTimer();
    this.cancelTimer = this.program.host.setTimer(delayMs, () => settle(this.refresh()), true);
  }

  private *refresh(): Steps<void> {
    this.state = "reading";
    const subscriptions = [...this.due];
    this.due.clear();
    try {
      if (subscriptions.length === 0) yield* this.renew();
      for (const subscription of subscriptions) yield* this.readAgain(subscription);
      if (this.due.size > 0) this.schedule("scheduled", MERGE_MS);
      else this.schedule("idle", RECHECK_MS);
    } catch (thrown) {
      this.program.logFailure(null, toFailure(thrown));
      for (const subscription of subscriptions) this.due.add(subscription);
      this.schedule("scheduled", RETRY_MS);
    }
  }

  private *renew(): Steps<Exchange | null> {
    const exchange = yield* this.origin.channel.renew(this.origin);
    if (exchange === null) this.close();
    return exchange;
  }

  private *readAgain(subscription: Subscription): Steps<void> {
    const { uri, reading } = subscription;
    const isCurrent = () => this.subscriptions.get(uri) === subscription;
    const exchange = isCurrent() ? yield* this.renew() : null;
    if (exchange === null) return;
    exchange.ctx.follow = reading.follow;
    let digest = HIDDEN;
    try {
      digest = yield* digestOfResource(exchange, uri);
    } catch (thrown) {
      if (!(thrown instanceof RpcError)) throw thrown;
    }
    reading.settle();
    if (digest !== subscription.digest && isCurrent()) this.notify(uri);
    subscription.digest = digest;
  }
}
