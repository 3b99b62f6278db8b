import { type Example, type Outcome, outputOf } from "../../testing/example.ts";
import { runExample } from "../../testing/run-example.ts";
import { exampleEnvironment } from "./test-environments.ts";

export async function runExampleOnNode(example: Example): Promise<Outcome> {
  const lines: string[] = [];
  const problem = await runExample(
    example,
    () => exampleEnvironment(example),
    (text) => lines.push(text),
  );
  return { output: outputOf(lines), problem };
}
