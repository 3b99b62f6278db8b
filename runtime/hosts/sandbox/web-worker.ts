// The browser's worker: the sandbox, behind messages from an `Engine`.

import type { Example } from "../../testing/example.ts";
import { type Command, failedAnswer, type GuestEvent } from "./protocol.ts";
import { CapPassed, Sandbox } from "./sandbox.ts";

export type WorkerCall = Command | { readonly id: number; readonly name: "tables" };

/** "ended": the served program passed a cap, and is gone. */
export type WorkerEvent = GuestEvent | { readonly type: "ended"; readonly why: string };

/** The most that a browser's worker has room for. */
const STACK_BYTES = 256 * 1024;

const post = (event: WorkerEvent) => postMessage(event);

async function load(): Promise<Sandbox> {
  const response = await fetch(new URL("../../../dist/sandbox/guest.txt", import.meta.url));
  if (!response.ok) throw new Error(`the runtime could not be loaded (${response.status})`);
  return new Sandbox({ guest: await response.text(), stackBytes: STACK_BYTES });
}

let sandbox: Sandbox | null = null;
/** Up to when the served program's clock has been moved; null when none is served. */
let servedUntil: number | null = null;
let alarm: ReturnType<typeof setTimeout> | undefined;
let queue = Promise.resolve();

function endServing(): void {
  servedUntil = null;
  clearTimeout(alarm);
}

async function send(sandbox: Sandbox, command: Command): Promise<void> {
  const { events, wakeIn } = await sandbox.send(command);
  events.forEach(post);
  clearTimeout(alarm);
  if (wakeIn !== null) alarm = setTimeout(() => enqueue(null), Math.min(wakeIn, 60_000));
}

async function catchUp(sandbox: Sandbox): Promise<void> {
  if (servedUntil === null) return;
  const ms = Math.max(0, Date.now() - servedUntil);
  servedUntil += ms;
  await send(sandbox, { id: 0, name: "pass", args: [ms] });
}

/** Null only lets the time that has gone by pass. */
async function perform(call: WorkerCall | null): Promise<void> {
  sandbox ??= await load();
  if (call?.name === "run" || call?.name === "serve") endServing();
  await catchUp(sandbox);
  if (call === null) return;
  if (call.name === "tables") return post({ type: "done", id: call.id, answer: { value: sandbox.tables() } });
  if (call.name === "run") {
    return post({ type: "done", id: call.id, answer: { value: await sandbox.run(call.args[0] as Example) } });
  }
  await send(sandbox, call);
  if (call.name === "serve") servedUntil = Date.now();
}

function enqueue(call: WorkerCall | null): void {
  queue = queue
    .then(() => perform(call))
    .catch((error) => {
      if (!(error instanceof CapPassed)) return post({ type: "done", id: call?.id ?? 0, answer: failedAnswer(error) });
      endServing();
      error.events.forEach(post);
      post({ type: "ended", why: error.message });
    });
}

addEventListener("message", ({ data }: MessageEvent<WorkerCall>) => enqueue(data));
