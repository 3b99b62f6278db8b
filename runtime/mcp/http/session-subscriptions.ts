import type { Context } from "../../context/context.ts";
import { orLog } from "../../context/or-log.ts";
import type { Program } from "../../context/program.ts";
import { type Steps, settle, wait } from "../../context/waiting.ts";
import type { SharedState } from "../../db/shared/state.ts";
import { MAX_SUBSCRIPTIONS, tooManySubscriptions, type Watcher } from "../subscriptions/watcher.ts";

const CHANNEL = "mcp subscriptions";
/** How long a session's subscriptions are kept while it has no stream open. */
const KEPT_MS = 86_400_000;

/** Each URI, with the digest of what the resource held when the client subscribed. */
type Subscribed = [uri: string, digest: string][];

/**
 * A handshake client subscribes in one request, and hears of changes on a GET that it keeps open. The two may reach
 * different processes, in either order, so the list is kept where all of them see it.
 */
export class SessionSubscriptions {
  /** The streams that this process holds, by their session's key. */
  private readonly watchers = new Map<string, Watcher>();
  private isListening = false;

  constructor(
    private readonly program: Program,
    private readonly shared: SharedState,
  ) {}

  /** A null digest ends the subscription. */
  *set(ctx: Context, sessionId: string, uri: string, digest: string | null): Steps<void> {
    const key = this.keyOf(sessionId);
    let isFull = false;
    const change = (old: Subscribed | null) => {
      const value = (old ?? []).filter(([other]) => other !== uri);
      if (digest !== null) value.push([uri, digest]);
      isFull = value.length > MAX_SUBSCRIPTIONS;
      return isFull || (old === null && digest === null) ? null : { value, expires: this.expiry };
    };
    const isChanged = yield* wait(this.shared.keys.update(ctx, key, change));
    if (isFull) throw tooManySubscriptions();
    if (!isChanged) return;
    this.shared.messages.publish(CHANNEL, key);
    yield* this.load(ctx, key);
  }

  /** Gives the session's subscriptions to the watcher, in place of any earlier one, until it closes. */
  *attach(ctx: Context, sessionId: string, watcher: Watcher): Steps<void> {
    const key = this.keyOf(sessionId);
    this.listen();
    this.watchers.get(key)?.close();
    this.watchers.set(key, watcher);
    watcher.closed.then(() => {
      if (this.watchers.get(key) === watcher) this.watchers.delete(key);
      if (this.program.phase === "serving") this.inBackground((own) => this.prolong(own, key));
    });
    yield* this.prolong(ctx, key);
    yield* this.load(ctx, key);
  }

  private keyOf(sessionId: string): string {
    return `subscriptions:${this.program.host.sha256(sessionId, "base64url")}`;
  }

  private get expiry(): number {
    return this.program.host.now() + KEPT_MS;
  }

  private listen(): void {
    if (this.isListening) return;
    this.isListening = true;
    const reload = (key: string) => this.inBackground((ctx) => this.load(ctx, key));
    this.shared.messages.subscribe(CHANNEL, {
      onMessage: reload,
      onGap: () => [...this.watchers.keys()].forEach(reload),
    });
  }

  private *load(ctx: Context, key: string): Steps<void> {
    const watcher = this.watchers.get(key);
    if (!watcher) return;
    const subscribed = new Map(yield* wait(this.shared.keys.get<Subscribed>(ctx, key)));
    for (const uri of watcher.uris) if (!subscribed.has(uri)) watcher.remove(uri);
    for (const [uri, digest] of subscribed) watcher.add(uri, digest);
  }

  private *prolong(ctx: Context, key: string): Steps<void> {
    yield* wait(this.shared.keys.update<Subscribed>(ctx, key, (value) => value && { value, expires: this.expiry }));
  }

  private inBackground(work: (ctx: Context) => Steps<void>): void {
    const ctx = this.program.newContext();
    void orLog(ctx, "an MCP session's subscriptions are out of reach", () => settle(work(ctx)));
  }
}
