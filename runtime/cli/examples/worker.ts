// The worker of `quillo docs --check`: it answers each example that it is sent with its outcome.

import { parentPort } from "node:worker_threads";
import { runExampleOnNode } from "../../hosts/node/run-example.ts";
import type { Example } from "../../testing/example.ts";

parentPort?.on("message", async (example: Example) => parentPort?.postMessage(await runExampleOnNode(example)));
