#!/usr/bin/env node
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { StopTerms } from "./stop-signal.ts";

// The command runs in a worker, because only there can Node be given a stack that holds 10,000 Quillo calls.
// This thread just passes signals on.

const worker = new Worker(join(__dirname, "main.js"), {
  argv: process.argv.slice(2),
  resourceLimits: { stackSizeMb: 256, maxYoungGenerationSizeMb: 96 },
});

worker.on("error", (error: NodeJS.ErrnoException) => {
  console.error(error.code === "ERR_WORKER_OUT_OF_MEMORY" ? "quillo: out of memory" : error);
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
  console.error("quillo: work was still under way when --drain ran out");
  endNow(0);
}

// Until a command asks to hear of signals, they end the process as usual.
worker.once("message", ({ withinMs, withParent }: StopTerms) => {
  const parent = process.ppid;
  if (withParent) setInterval(() => process.ppid === parent || endNow(1), 250);
  let stopping = false;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      if (stopping) return endNow(130);
      stopping = true;
      worker.postMessage("stop");
      if (withinMs !== undefined) setTimeout(giveUp, withinMs);
    });
  }
});
