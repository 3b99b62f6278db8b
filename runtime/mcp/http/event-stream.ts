import type { Host } from "../../context/host.ts";
import type { Response } from "../../values/value.ts";
import type { Sink } from "../../web/messages.ts";
import { StreamResponse } from "../../web/responses/responses.ts";

const HEADERS = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };

/** Proxies close a stream that is silent for a minute or so. */
const KEEP_ALIVE_MS = 15_000;
const KEEP_ALIVE = ":\n\n";

/** Messages as server-sent events. Those that are sent before the response's head has gone out wait for it. */
export class EventStream {
  /** A set, so that a repeated notification is queued only once for a client that has stopped reading. */
  private readonly pending = new Set<string>();
  private isEnded = false;
  private wake = () => {};

  constructor(private readonly host: Host) {}

  send(json: string): void {
    this.enqueue(`event: message\ndata: ${json}\n\n`);
  }

  /** Ends the response once all that was sent has been written. */
  end(): void {
    this.isEnded = true;
    this.wake();
  }

  /** `onLeft` is called if the client goes first. */
  response(onLeft: () => void): Response {
    return new StreamResponse(200, HEADERS, (sink: Sink) => this.writeTo(sink, onLeft));
  }

  private enqueue(event: string): void {
    if (this.isEnded) return;
    this.pending.add(event);
    this.wake();
  }

  private async writeTo(sink: Sink, onLeft: () => void): Promise<void> {
    // A proxy may hold the head back until some of the body follows it.
    if (this.pending.size === 0) this.enqueue(KEEP_ALIVE);
    for (;;) {
      for (const event of this.pending) {
        this.pending.delete(event);
        await sink.write(event);
      }
      if (this.isEnded) return;
      if (sink.closed) break;
      const cancelTimer = this.host.setTimer(KEEP_ALIVE_MS, () => this.enqueue(KEEP_ALIVE), true);
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      cancelTimer();
    }
    this.isEnded = true;
    onLeft();
  }
}
