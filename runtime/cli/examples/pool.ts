// Runs examples in worker threads, where the stack is deep enough and a stuck example can be ended.

import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Example, Outcome } from "../../testing/example.ts";

/** The sandbox stops a program long before this. It is for one stuck in a call that cannot be interrupted. */
const BACKSTOP_MS = 30_000;

/** Starting a worker costs about as much as this many examples. */
const EXAMPLES_PER_WORKER = 40;

const STOPPED = { output: "", problem: "it ran for too long, and was stopped" };

async function drain(queue: Iterable<[number, Example]>, outcomes: Outcome[], script: URL, workerData: unknown) {
  let worker: Worker | null = null;
  for (const [index, example] of queue) {
    worker ??= new Worker(script, {
      workerData,
      resourceLimits: { stackSizeMb: 64, maxOldGenerationSizeMb: 512 },
      // QuickJS's Date takes the zone of its host.
      env: { TZ: "UTC", TMPDIR: process.env.TMPDIR ?? "" },
    });
    worker.postMessage(example);
    try {
      [outcomes[index]] = await once(worker, "message", { signal: AbortSignal.timeout(BACKSTOP_MS) });
    } catch (thrown) {
      const error = thrown as Error;
      outcomes[index] = error.name === "AbortError" ? STOPPED : { output: "", problem: error.message };
      await worker.terminate();
      worker = null;
    }
  }
  await worker?.terminate();
}

/** The outcome of each example, in order. `script` is the worker's. */
export async function runInWorkers(
  examples: readonly Example[],
  script: URL,
  workerData?: unknown,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const queue = examples.entries();
  const workers = Math.min(availableParallelism(), Math.ceil(examples.length / EXAMPLES_PER_WORKER));
  await Promise.all(Array.from({ length: workers }, () => drain(queue, outcomes, script, workerData)));
  return outcomes;
}
