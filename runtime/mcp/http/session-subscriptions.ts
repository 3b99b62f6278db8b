import QuickLRU from "quick-lru";
import type { Context } from "../../context/context.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import { MAX_SUBSCRIPTIONS, tooManySubscriptions, type Watcher } from "../subscriptions/watcher.ts";

/** A handshake client subscribes in one request, and is told of changes on a GET stream that it keeps open. */
export class SessionSubscriptions {
  private readonly digests = new QuickLRU<string, Map<string, string>>({ maxSize: 10_000 });
  private readonly watchers = new Map<string, Watcher>();

  *set(_ctx: Context, sessionId: string, uri: string, digest: string | null): Steps<void> {
    const digests = this.digests.get(sessionId) ?? new Map<string, string>();
    this.digests.set(sessionId, digests);
    if (digest === null) {
      digests.delete(uri);
      return yield* wait(this.watchers.get(sessionId)?.remove(uri));
    }
    if (!digests.has(uri) && digests.size >= MAX_SUBSCRIPTIONS) throw tooManySubscriptions();
    digests.set(uri, digest);
    this.watchers.get(sessionId)?.add(uri, digest);
  }

  /** Gives the session's subscriptions to the watcher, in place of any earlier one, until it closes. */
  *attach(_ctx: Context, sessionId: string, watcher: Watcher): Steps<void> {
    this.watchers.get(sessionId)?.close();
    this.watchers.set(sessionId, watcher);
    watcher.closed.then(() => this.watchers.get(sessionId) === watcher && this.watchers.delete(sessionId));
    const digests = yield* wait(this.digests.get(sessionId) ?? []);
    for (const [uri, digest] of digests) watcher.add(uri, digest);
  }
}
