#!/usr/bin/env node
import { join } from "node:path";
import { inspect } from "node:util";
import { Worker } from "node:worker_threads";
import { jsonLine } from "../context/log-lines.ts";
import { withSourcePlaces } from "./source-places.ts";
import type { SignalRequest, StopTerms } from "./stop-signal.ts";

// The command runs in a worker, because only there can Node be given a stack that holds 10,000 Quillo calls.
// This thread just passes signals on.

const worker = new Worker(join(__dirname, "boot.cjs"), {
  argv: process.argv.slice(2),
  resourceLimits: { stackSizeMb: 256, maxYoungGenerationSizeMb: 96 },
  stdout: true,
  stderr: true,
});
// Few commands write to these streams. Node's own piping would open them first, and delay every start.
worker.stdout.on("data", (chunk) => process.stdout.write(chunk));
worker.stderr.on("data", (chunk) => process.stderr.write(chunk));

let writesJson = false;
const report = (message: string) =>
  console.error(writesJson ? jsonLine(Date.now(), "error", { message }) : `quillo: ${message}`);

worker.on("error", (thrown: unknown) => {
  const error: NodeJS.ErrnoException | null = thrown instanceof Error ? thrown : null;
  if (error?.code === "ERR_WORKER_OUT_OF_MEMORY") report("out of memory");
  else report(withSourcePlaces(`${error?.stack ?? inspect(thrown)}`));
});
let forcedStatus: number | undefined;
worker.on("exit", (status) => process.exit(forcedStatus ?? status));

const KILL_AFTER_MS = 2000;

/** `process.exit` would wait for the worker, and nothing but a kill gets that out of an SQLite statement. */
function endNow(status: number): void {
  forcedStatus = status;
  void worker.terminate();
  setTimeout(() => process.kill(process.pid, "SIGKILL"), KILL_AFTER_MS);
}

function giveUp(): void {
  report("work was still under way when --drain ran out");
  endNow(0);
}

/** Until a command asks to hear of signals, they end the process as usual. */
function passSignalsOn({ withinMs, withParent, restarts }: StopTerms): void {
  const parent = process.ppid;
  if (withParent) setInterval(() => process.ppid === parent || endNow(1), 250);
  let stopping = false;
  const stop = () => {
    if (stopping) return endNow(130);
    stopping = true;
    worker.postMessage("stop");
    if (withinMs !== undefined) setTimeout(giveUp, withinMs);
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  if (!restarts || process.platform === "win32") return;
  const { isatty } = process.getBuiltinModule("node:tty");
  const hadTerminal = isatty(2);
  process.on("SIGHUP", () => (hadTerminal && !isatty(2) ? stop() : worker.postMessage("restart")));
}

worker.on("message", (message: SignalRequest | "json") => {
  if (message === "json") writesJson = true;
  else {
    passSignalsOn(message.terms);
    Atomics.store(message.done, 0, 1);
    Atomics.notify(message.done, 0);
  }
});
