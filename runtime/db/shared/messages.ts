import type { Program } from "../../context/program.ts";
import { utf8Length } from "../../values/text.ts";
import type { Broadcast, BroadcastListener } from "../driver.ts";
import { reasonOf } from "./polling.ts";

/** Messages that are published close together travel together. */
const GATHER_MS = 10;
const RETRY_MS = 2000;
/** PostgreSQL carries under 8,000 bytes in one notification. */
const MAX_BATCH_BYTES = 7000;

/** Null stands for one that was too long to send. */
type Message = readonly [channel: string, text: string | null];

/**
 * Publish and subscribe among a program's processes. A message may arrive twice. If one may have been lost, `onGap` is
 * called.
 */
export class Messages {
  private readonly listeners = new Map<string, BroadcastListener>();
  private readonly outgoing = new Set<string>();
  private opened: Promise<Broadcast> | null = null;
  private sending: Promise<void> = Promise.resolve();

  constructor(
    private readonly program: Program,
    private readonly open: (listener: BroadcastListener) => Promise<Broadcast>,
    private readonly mayHavePeers: () => boolean,
  ) {}

  /** Reaches every process but this one. */
  publish(channel: string, text: string): void {
    if (!this.mayHavePeers()) return;
    if (this.outgoing.size === 0) this.program.host.setTimer(GATHER_MS, () => this.flush(), true);
    const json = JSON.stringify([channel, text] satisfies Message);
    this.outgoing.add(utf8Length(json) < MAX_BATCH_BYTES ? json : JSON.stringify([channel, null] satisfies Message));
  }

  /** A channel has one listener. */
  subscribe(channel: string, listener: BroadcastListener): void {
    this.listeners.set(channel, listener);
    // Until the top level has run, the system database may be yet to be chosen.
    if (this.program.phase === "loading") this.program.onStart(() => this.listen());
    else void this.listen();
  }

  private async listen(followsBreak = false): Promise<void> {
    try {
      await this.broadcast();
      if (followsBreak) this.tellOfGap();
    } catch (thrown) {
      if (!followsBreak) this.complain(thrown);
      if (this.program.phase === "serving") this.program.host.setTimer(RETRY_MS, () => this.listen(true), true);
    }
  }

  private tellOfGap(): void {
    for (const listener of this.listeners.values()) listener.onGap();
  }

  /** Resolves once all that was published has been sent. */
  flush(): Promise<void> {
    this.sending = this.sending.then(() => this.send()).catch((thrown) => this.complain(thrown));
    return this.sending;
  }

  private async send(): Promise<void> {
    const batches: string[][] = [];
    let room = 0;
    for (const json of this.outgoing) {
      const size = utf8Length(json) + 1;
      if (size > room) {
        batches.push([]);
        room = MAX_BATCH_BYTES;
      }
      batches[batches.length - 1].push(json);
      room -= size;
    }
    this.outgoing.clear();
    for (const batch of batches) await (await this.broadcast()).send(`[${batch}]`);
  }

  private broadcast(): Promise<Broadcast> {
    this.opened ??= this.open({
      onMessage: (batch) => {
        for (const [channel, text] of JSON.parse(batch) as Message[]) {
          if (text === null) this.listeners.get(channel)?.onGap();
          else this.listeners.get(channel)?.onMessage(text);
        }
      },
      onGap: () => this.tellOfGap(),
    }).catch((thrown) => {
      this.opened = null;
      throw thrown;
    });
    return this.opened;
  }

  private complain(thrown: unknown): void {
    this.program.log(null, `other processes are out of reach: ${reasonOf(thrown)}`);
  }
}
