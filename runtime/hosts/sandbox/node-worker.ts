// Refcheck's worker: it answers each example that it is sent with its outcome.

import { readFileSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { type Example, type Outcome, outputOf } from "../../testing/example.ts";

const STACK_BYTES = 4 * 2 ** 20;

async function onNode(example: Example): Promise<Outcome> {
  const { runExample } = await import("../../testing/run-example.ts");
  const { exampleEnvironment } = await import("../node/test-environments.ts");
  const lines: string[] = [];
  const problem = await runExample(
    example,
    () => exampleEnvironment(example),
    (text) => lines.push(text),
  );
  return { output: outputOf(lines), problem };
}

async function runner(): Promise<(example: Example) => Promise<Outcome>> {
  if (workerData.host === "node") return onNode;
  const { Sandbox } = await import("./sandbox.ts");
  const readModule = (name: string) => readFileSync(new URL(`./guest/${name}`, import.meta.url), "utf8");
  const sandbox = new Sandbox({ readModule, stackBytes: STACK_BYTES });
  return (example) => sandbox.run(example);
}

const run = await runner();
parentPort?.on("message", async (example: Example) => parentPort?.postMessage(await run(example)));
