import type { Context } from "../../context/context.ts";
import { addToCount } from "../../context/maps.ts";
import type { Program } from "../../context/program.ts";
import { Failure } from "../../values/failure.ts";
import { requestOf } from "../request/request.ts";
import { type Follower, Topics, topicKey } from "./topics.ts";

const MAX_TOPICS = 256;

/** How many of one page's loaders follow each topic. */
export type TopicCounts = Map<string, number>;

/** The topics that one loader of one page follows. */
export class Reading implements Follower {
  readonly follow: (topic: string) => void;
  private readonly topics: Topics;
  private readonly keys = new Set<string>();
  private readonly reread = new Set<string>();
  private ended = false;
  /** How often it has been woken. */
  wakes = 0;

  constructor(
    program: Program,
    private readonly counts: TopicCounts,
    private readonly onWake: Follower["wake"],
  ) {
    this.topics = program.state(Topics);
    const add = (key: string) => this.add(key);
    // Called as `ctx.follow(topic)`, so `this` tells whose data is read, under `with_tenant` too.
    this.follow = function (this: Context, topic) {
      if (!this.ignoresReads) add(topicKey(this.tenant, topic));
    };
  }

  wake(source: Context["follow"], isSure: boolean): void {
    this.wakes++;
    this.onWake(source, isSure);
  }

  /** Whether its loader only reads, and it still hears of changes. */
  get isShareable(): boolean {
    return !this.ended && !this.topics.hasWritten(this.follow);
  }

  /** The topics that the current run has read. */
  lastRead(): string[] {
    return [...this.reread];
  }

  /** A topic is followed from the moment it is read, so that a change made while the loader waits is not missed. */
  add(key: string): void {
    this.reread.add(key);
    if (this.keys.has(key) || this.ended) return;
    if (!this.counts.has(key) && this.counts.size >= MAX_TOPICS) {
      throw new Failure(`a page can follow at most ${MAX_TOPICS} topics`, false);
    }
    addToCount(this.counts, key, 1);
    this.keys.add(key);
    this.topics.add(key, this);
  }

  /** After a run: drops what only earlier runs read. */
  settle(): void {
    for (const key of this.keys) if (!this.reread.has(key)) this.drop(key);
    this.reread.clear();
  }

  /** Gives the topics that it followed. */
  end(): string[] {
    const keys = [...this.keys];
    this.ended = true;
    for (const key of keys) this.drop(key);
    return keys;
  }

  private drop(key: string): void {
    addToCount(this.counts, key, -1);
    this.keys.delete(key);
    this.topics.remove(key, this);
  }
}

const TICKET_MS = 60_000;
const MAX_TICKETS = 4096;

/**
 * A ticket holds the topics that a loader read while its page was rendered, until the page opens its socket. It is void
 * once one of them changes, and the loader then runs again when the page connects.
 */
export class Tickets {
  private readonly open = new Map<string, { reading: Reading; call: string; expires: number }>();

  constructor(private readonly program: Program) {}

  /** `call` tells the tenant, loader and arguments. */
  issue(call: string): [ticket: string, reading: Reading] {
    const { host } = this.program;
    const now = host.monotonic();
    for (const [ticket, { expires }] of this.open) {
      if (expires > now && this.open.size < MAX_TICKETS) break;
      this.redeem(ticket, "");
    }
    const ticket = host.secureToken(9, "base64url");
    const reading: Reading = new Reading(this.program, new Map(), (source) => {
      if (source !== reading.follow) this.redeem(ticket, "");
    });
    this.open.set(ticket, { reading, call, expires: now + TICKET_MS });
    return [ticket, reading];
  }

  /** The topics to follow, if nothing has changed since the page was rendered. */
  redeem(ticket: string, call: string): string[] | null {
    const found = this.open.get(ticket);
    this.open.delete(ticket);
    const keys = found?.reading.end();
    return keys && found?.call === call ? keys : null;
  }
}

export const callText = (ctx: Context, name: string, args: string): string => `${ctx.tenant ?? ""} ${name} ${args}`;

/** A ticket is good only with the cookies that its page was made with: the visitor may have signed in since. */
export const ticketText = (ctx: Context, call: string): string => `${call} ${requestOf(ctx)?.headers.cookie ?? ""}`;

export const digestOf = ({ host }: Program, text: string): string => host.sha256(text, "base64url").slice(0, 16);
