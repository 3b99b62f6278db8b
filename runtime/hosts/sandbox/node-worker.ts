// Refcheck's worker: it answers each example that it is sent with its outcome.

import { readFileSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import type { Example, Outcome } from "../../testing/example.ts";
import { libraryHost } from "../node/library-host.ts";

const STACK_BYTES = 4 * 2 ** 20;

async function runner(): Promise<(example: Example) => Promise<Outcome>> {
  if (workerData.host === "node") return (await import("../node/run-example.ts")).runExampleOnNode;
  const { Sandbox } = await import("./sandbox.ts");
  const readModule = (name: string) => readFileSync(new URL(`./guest/${name}`, import.meta.url), "utf8");
  const sandbox = new Sandbox({ readModule, stackBytes: STACK_BYTES, library: libraryHost });
  return (example) => sandbox.run(example);
}

const run = await runner();
parentPort?.on("message", async (example: Example) => parentPort?.postMessage(await run(example)));
