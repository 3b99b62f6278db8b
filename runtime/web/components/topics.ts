import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { openBroadcast } from "../../db/broadcast.ts";
import type { Eventually } from "../../values/value.ts";
import { Siblings } from "../siblings.ts";
import { type Journal, openJournal } from "./journal.ts";

/** Whatever wants to hear when a topic that a loader read is announced. */
export interface Follower {
  /** `source` is the `ctx.follow` of the loader that made the change, if one did. */
  wake(source: Context["follow"]): void;
}

const CHANNEL = "live";
/** A topic is at most 256 bytes, six times that as JSON, and PostgreSQL carries under 8,000 in one notification. */
const KEYS_IN_A_MESSAGE = 4;

const isVariable = (topic: string) => topic.startsWith("var:");

/** A tenant's name has no space, and none is `*`. */
export const topicKey = (tenant: string | null, topic: string): string =>
  `${isVariable(topic) ? "*" : (tenant ?? "")} ${topic}`;

/** Who follows what in this process, and the way to the program's other processes. */
export class Topics {
  private readonly followers = new Map<string, Set<Follower>>();
  private readonly outgoing = new Set<string>();
  private broadcast: { send(text: string): void } | null | undefined;
  /** Set in a process that has no pages of its own, such as `quillo mcp`, on SQLite. */
  private journal: Journal | null = null;

  constructor(private readonly program: Program) {}

  /** From now on the program's changes are announced. */
  open(): void {
    const { program } = this;
    program.announce = (ctx, topic) => this.announce(ctx, topic);
    program.state(Siblings).listen(CHANNEL, (text) => this.receive(text));
    program.onStart(() => {
      if (this.otherMachines()) return;
      if (program.settings.isBesideServer) this.journal = openJournal(program);
      else if (program.address !== null) openJournal(program)?.follow((key) => this.wake(key, null));
    });
    program.onStop(() => this.send());
  }

  add(key: string, follower: Follower): void {
    this.followers.set(key, (this.followers.get(key) ?? new Set<Follower>()).add(follower));
  }

  remove(key: string, follower: Follower): void {
    const followers = this.followers.get(key);
    if (followers?.delete(follower) && followers.size === 0) this.followers.delete(key);
  }

  private announce(ctx: Context, topic: string): void {
    const key = topicKey(ctx.tenant, topic);
    const { follow, transaction } = ctx;
    const deliver = (committed: boolean) => {
      // Undoing a transaction does not undo an assignment, and each process has variables of its own.
      if (committed || isVariable(topic)) this.wake(key, follow);
      if (committed && !isVariable(topic)) this.relay(key);
    };
    if (transaction) transaction.whenSettled(deliver);
    else deliver(true);
  }

  private wake(key: string, source: Context["follow"]): void {
    if (this.followers.size === 0) return;
    const keys = key.endsWith(":*")
      ? [...this.followers.keys()].filter((other) => other.startsWith(key.slice(0, -1)))
      : [key];
    for (let colon = key.indexOf(":"); colon >= 0; colon = key.indexOf(":", colon + 1))
      keys.push(`${key.slice(0, colon)}:*`);
    for (const covered of keys) {
      for (const follower of this.followers.get(covered) ?? []) follower.wake(source);
    }
  }

  private otherMachines(): { send(text: string): void } | null {
    if (this.broadcast === undefined) {
      this.broadcast = openBroadcast(this.program, {
        onMessage: (text) => this.receive(text),
        onGap: () => {
          for (const followers of this.followers.values()) for (const follower of followers) follower.wake(null);
        },
      });
    }
    return this.broadcast;
  }

  /** Changes made close together go out together. */
  private relay(key: string): void {
    const { carry } = this.program.state(Siblings);
    // Until the top level has run, the system database may be yet to be chosen.
    if (this.program.phase === "loading" || !(this.otherMachines() ?? this.journal ?? carry)) return;
    if (this.outgoing.size === 0) this.program.host.setTimer(0, () => this.send());
    this.outgoing.add(key);
  }

  private send(): Eventually<void> {
    const keys = [...this.outgoing];
    this.outgoing.clear();
    if (this.journal) return this.journal.write(keys);
    for (let start = 0; start < keys.length; start += KEYS_IN_A_MESSAGE) {
      const text = JSON.stringify(keys.slice(start, start + KEYS_IN_A_MESSAGE));
      if (this.broadcast) this.broadcast.send(text);
      else this.program.state(Siblings).send(CHANNEL, text);
    }
  }

  private receive(text: string): void {
    for (const key of JSON.parse(text) as string[]) this.wake(key, null);
  }
}
