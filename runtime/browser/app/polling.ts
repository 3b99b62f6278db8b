// MCP Apps gives a server no way to push to a frame, so the frame polls for live data. Each poll counts towards the
// caller's limit. A frame therefore polls only while it is visible, and less often while nothing changes.

import { serverFnTool } from "../../mcp/apps/protocol.ts";
import type { LiveSocket } from "../transport.ts";
import { callTool } from "./server-fns.ts";

const SHORTEST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 30_000;
/** Changes that come close together cause one call. */
const MERGE_MS = 100;

const polls = new Set<Poll>();
let isOnScreen = false;
let isStopped = false;

class Poll {
  private timer: ReturnType<typeof setTimeout> | undefined;
  private pauseMs = SHORTEST_PAUSE_MS;
  private isAsking = false;
  /** The timer has fired, but the poll has not been sent yet, as when the frame is hidden. */
  private isDue = false;
  private last = "";

  constructor(
    private readonly tool: string,
    private readonly args: string,
    private readonly spacingMs: number,
    /** Takes the JSON of a message of the live socket, without its id. */
    private readonly deliver: (json: string) => void,
  ) {}

  askIn(delayMs: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.isDue = true;
      this.askIfDue();
    }, delayMs);
  }

  async askIfDue(): Promise<void> {
    if (!this.isDue || this.isAsking || !isOnScreen || document.hidden || isStopped || !polls.has(this)) return;
    this.isDue = false;
    this.isAsking = true;
    clearTimeout(this.timer);
    this.timer = undefined;
    const answer = await callTool(this.tool, this.args);
    this.isAsking = false;
    const json = answer.outcome ?? JSON.stringify(answer);
    const isNew = json !== this.last;
    this.last = json;
    if (isNew) this.deliver(json);
    this.pauseMs = isNew && answer.outcome ? SHORTEST_PAUSE_MS : Math.min(2 * this.pauseMs, LONGEST_PAUSE_MS);
    // If `refreshLiveData` was called during the poll, it has set the timer, which may have fired already.
    if (this.timer === undefined) this.askIn(Math.max(this.pauseMs, this.spacingMs));
    else this.askIfDue();
  }
}

/** Stands in for the socket of `LIVE_PATH` in web/components/protocol.ts. */
export function pollingSocket(): LiveSocket {
  const own = new Map<number, Poll>();
  const stop = (id: number) => polls.delete(own.get(id) as Poll) && own.delete(id);
  const socket: LiveSocket = {
    onopen: null,
    onmessage: null,
    onclose: null,
    close: () => own.forEach((_, id) => void stop(id)),
    send(message) {
      const { id, name, spacing } = JSON.parse(message);
      stop(id);
      if (name === undefined) return;
      // The arguments come last, and are cut out as text so that `1.0` stays a float.
      const args = message.slice(message.indexOf(',"args":') + ',"args":'.length, -1);
      const deliver = (json: string) =>
        socket.onmessage?.(new MessageEvent("message", { data: `{"id":${id},${json.slice(1)}` }));
      const poll = new Poll(serverFnTool(name), args, spacing, deliver);
      own.set(id, poll);
      polls.add(poll);
      // Poll at once: in a conversation that was opened again, the markup may be days old.
      poll.askIn(MERGE_MS);
    },
  };
  queueMicrotask(() => socket.onopen?.(new Event("open")));
  return socket;
}

export function refreshLiveData(): void {
  for (const poll of polls) poll.askIn(MERGE_MS);
}

export function stopPolling(): void {
  isStopped = true;
}

export function pollWhileVisible(): void {
  const catchUp = () => polls.forEach((poll) => void poll.askIfDue());
  document.addEventListener("visibilitychange", catchUp);
  new IntersectionObserver((entries) => {
    isOnScreen = entries[entries.length - 1].isIntersecting;
    catchUp();
  }).observe(document.documentElement);
}
