import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import type { ChangeWatcher } from "../../db/change-watcher.ts";
import type { Messages } from "../../db/shared/messages.ts";
import { requestOf } from "../request/request.ts";

/** The `ctx.follow` of the loader that made a change, if one did. */
type Source = Context["follow"];

/** Whatever wants to hear when a topic that a loader read is announced. */
export interface Follower {
  /** What its loader has as `ctx.follow`. */
  readonly follow?: Source;
  /** Unless the change `isSure`, the loader's result is worth sending only if it differs. */
  wake(source: Source, isSure: boolean): void;
}

const CHANNEL = "live";
const TABLE = "db:";

const isVariable = (topic: string) => topic.startsWith("var:");

/** A tenant's name has no space, and none is `*`. */
export const topicKey = (tenant: string | null, topic: string): string =>
  `${isVariable(topic) ? "*" : (tenant ?? "")} ${topic}`;

/** Who follows what in this process, and the way to the program's other processes. */
export class Topics {
  private readonly followers = new Map<string, Set<Follower>>();
  /** The loaders that have themselves changed something. */
  private readonly writers = new WeakSet<object>();
  private readonly messages: Messages;
  private readonly watcher: ChangeWatcher;

  constructor(private readonly program: Program) {
    this.messages = program.db.shared.messages;
    this.watcher = program.db.changeWatcher;
  }

  /** From now on the program's changes are announced. */
  open(): void {
    this.program.announce = (ctx, topic) => this.announce(ctx, topic);
    this.messages.subscribe(CHANNEL, {
      onMessage: (key) => this.changed(key, null),
      onGap: () => {
        for (const followers of this.followers.values()) for (const follower of followers) follower.wake(null, true);
      },
    });
    this.watcher.listener = {
      isFollowing: (tenant) => !this.followersOf(topicKey(tenant, `${TABLE}*`)).next().done,
      onSuspect: (tenant, table, source) => {
        for (const follower of this.followersOf(topicKey(tenant, TABLE + table))) {
          if (source !== "unknown") follower.wake(source, false);
          // Do not wake a loader that writes. The change could be its own, and it would then run for ever.
          else if (!(follower.follow && this.writers.has(follower.follow))) follower.wake(null, false);
        }
      },
    };
  }

  add(key: string, follower: Follower): void {
    this.followers.set(key, (this.followers.get(key) ?? new Set<Follower>()).add(follower));
  }

  remove(key: string, follower: Follower): void {
    const followers = this.followers.get(key);
    if (followers?.delete(follower) && followers.size === 0) this.followers.delete(key);
  }

  /** Whether the loader with this `ctx.follow` has ever changed something. */
  hasWritten(follow: object): boolean {
    return this.writers.has(follow);
  }

  private announce(ctx: Context, topic: string): void {
    if (requestOf(ctx)?.announcesNothing) return;
    const key = topicKey(ctx.tenant, topic);
    const { follow, transaction } = ctx;
    if (follow) this.writers.add(follow);
    const deliver = (committed: boolean) => {
      // Undoing a transaction does not undo an assignment, and each process has variables of its own.
      if (committed || isVariable(topic)) this.changed(key, follow);
      if (committed && !isVariable(topic)) this.publish(key);
    };
    if (transaction) transaction.whenSettled(deliver);
    else deliver(true);
  }

  /** Until the top level has run, the system database may be yet to be chosen. */
  private publish(key: string): void {
    if (this.program.phase !== "loading") this.messages.publish(CHANNEL, key);
  }

  private changed(key: string, source: Source): void {
    if (this.followers.size === 0) return;
    for (const follower of this.followersOf(key)) follower.wake(source, true);
    const space = key.indexOf(" ");
    if (key.startsWith(TABLE, space + 1))
      this.watcher.noteWrite(key.slice(0, space) || null, key.slice(space + 1 + TABLE.length), source);
  }

  private *followersOf(key: string): Generator<Follower> {
    if (!key.endsWith(":*")) yield* this.followers.get(key) ?? [];
    else for (const [other, followers] of this.followers) if (other.startsWith(key.slice(0, -1))) yield* followers;
    for (let colon = key.indexOf(":"); colon >= 0; colon = key.indexOf(":", colon + 1))
      yield* this.followers.get(`${key.slice(0, colon)}:*`) ?? [];
  }
}
