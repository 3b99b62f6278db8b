// The browser's worker: the sandbox, behind messages from an `Engine`.

import type { Example } from "../../testing/example.ts";
import { browserLibraryHost } from "./browser-library-host.ts";
import { type Command, type DatabaseFiles, failedAnswer, type GuestEvent } from "./protocol.ts";
import { CapPassed, Sandbox } from "./sandbox.ts";

/** `databases` are those that the program starts with, or that a new worker is to look into. */
export type WorkerCall = { readonly databases?: DatabaseFiles } & (
  | Command
  | { readonly id: number; readonly name: "tables" }
  | { readonly id: number; readonly name: "select"; readonly args: Parameters<Sandbox["select"]> }
);

export type WorkerEvent =
  | GuestEvent
  /** The served program passed a cap, and is gone. */
  | { readonly type: "ended"; readonly why: string }
  | { readonly type: "databases"; readonly databases: DatabaseFiles };

/** The most that a browser's worker has room for. */
const STACK_BYTES = 256 * 1024;

const post = (event: WorkerEvent) => postMessage(event);

/** QuickJS cannot wait for a module. A worker may block on a request, since it holds up no page. */
function readModule(name: string): string {
  const request = new XMLHttpRequest();
  // The site's bundler copies every file that this pattern matches.
  const stem = name.replace(/\.txt$/, "");
  request.open("GET", new URL(`../../../dist/sandbox/guest/${stem}.txt`, import.meta.url), false);
  request.send();
  if (request.status !== 200) throw new Error(`the runtime could not be loaded (${request.status})`);
  return request.responseText;
}

const sandbox = new Sandbox({ readModule, stackBytes: STACK_BYTES, library: browserLibraryHost });
/** Up to when the served program's clock has been moved; null when none is served. */
let servedUntil: number | null = null;
let alarm: ReturnType<typeof setTimeout> | undefined;
let queue = Promise.resolve();

function endServing(): void {
  servedUntil = null;
  clearTimeout(alarm);
}

/** The page keeps a copy of the data, since it may end this worker at any moment. */
function postDatabases(): void {
  const databases = sandbox.saveDatabases();
  if (databases) post({ type: "databases", databases });
}

async function send(command: Command & WorkerCall): Promise<void> {
  const { databases, ...sent } = command;
  const { events, wakeIn } = await sandbox.send(sent, databases);
  postDatabases();
  events.forEach(post);
  clearTimeout(alarm);
  if (wakeIn !== null) alarm = setTimeout(() => enqueue(null), Math.min(wakeIn, 60_000));
}

async function catchUp(): Promise<void> {
  if (servedUntil === null) return;
  const ms = Math.max(0, Date.now() - servedUntil);
  servedUntil += ms;
  await send({ id: 0, name: "pass", args: [ms] });
}

/** Null only lets the time that has gone by pass. */
async function perform(call: WorkerCall | null): Promise<void> {
  if (call?.name === "run" || call?.name === "serve") endServing();
  await catchUp();
  if (call === null) return;
  if (call.name === "tables" || call.name === "select") {
    if (call.databases) await sandbox.restoreDatabases(call.databases);
    const value = call.name === "tables" ? sandbox.tables() : sandbox.select(...call.args);
    return post({ type: "done", id: call.id, answer: { value } });
  }
  if (call.name === "run") {
    return post({ type: "done", id: call.id, answer: { value: await sandbox.run(call.args[0] as Example) } });
  }
  await send(call);
  if (call.name === "serve") servedUntil = Date.now();
}

function enqueue(call: WorkerCall | null): void {
  queue = queue
    .then(() => perform(call))
    .catch((error) => {
      if (!(error instanceof CapPassed)) return post({ type: "done", id: call?.id ?? 0, answer: failedAnswer(error) });
      if (servedUntil !== null) postDatabases();
      endServing();
      error.events.forEach(post);
      post({ type: "ended", why: error.message });
    });
}

addEventListener("message", ({ data }: MessageEvent<WorkerCall>) => enqueue(data));
