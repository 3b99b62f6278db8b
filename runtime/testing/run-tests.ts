import type { Host } from "../context/host.ts";
import { Exit } from "../context/signals.ts";
import { toFailure } from "../context/to-failure.ts";
import { runToCompletion } from "../context/unseen-errors.ts";
import { type Compiled, type CompileOptions, compile } from "../program.ts";
import { isError } from "../syntax/diagnostic.ts";
import { parse } from "../syntax/parse.ts";
import { renderDiagnostic } from "../syntax/render.ts";
import { describeFailure } from "../values/failure.ts";
import { textOf } from "../values/print.ts";
import { ErrorValue } from "../values/value.ts";
import { BUILTINS_WITH_TESTING } from "./builtins.ts";
import { Stage, type TestEnvironment } from "./stage.ts";
import { indent } from "./transcript.ts";

export interface TestRun extends Pick<CompileOptions, "main" | "prelude"> {
  /** The files whose `test` blocks run. */
  readonly files: readonly string[];
  /** Only the tests whose name holds this, in any letter case. */
  readonly filter?: string;
  /** Show the transcripts of passing tests too. */
  readonly verbose?: boolean;
  newEnvironment(): TestEnvironment;
  write(text: string): void;
}

export interface Tally {
  passed: number;
  failed: number;
}

const MARGIN = "        ";

/** Runs one test on a fresh copy of the program. Gives why it failed, if it did. */
async function attempt(stage: Stage, compiled: Compiled, file: string, index: number): Promise<string | null> {
  try {
    const result = await stage.clock.finish(async () => {
      await stage.start(compiled);
      const ctx = await stage.runScenario();
      const { run } = stage.program.definitions.tests.filter(({ place }) => place.file === file)[index];
      return runToCompletion(ctx, run);
    });
    return result instanceof ErrorValue ? `the test ended with ${textOf(result)}` : null;
  } catch (thrown) {
    return thrown instanceof Exit
      ? `the program exited with status ${thrown.status}`
      : describeFailure(toFailure(thrown));
  } finally {
    await stage.end();
  }
}

async function runFile(run: TestRun, host: Host, file: string, tally: Tally): Promise<void> {
  const { main, prelude, newEnvironment, write, filter = "" } = run;
  const text = host.readSource(file) ?? "";
  const parsed = parse(file, text);
  const names = parsed.file.body.flatMap((node) => (node.kind === "test" ? node.name : []));
  const chosen = [...names.entries()].filter(([, name]) => name.toLowerCase().includes(filter.toLowerCase()));
  if (chosen.length === 0 && parsed.diagnostics.length === 0) return;
  write(file);
  const extra = { path: file, text };
  const compiled = compile(host, { main, prelude, extra, builtins: BUILTINS_WITH_TESTING });
  if (compiled.code === null) {
    for (const error of compiled.diagnostics.filter(isError)) {
      write(indent(renderDiagnostic(error, compiled.sources.get(error.at.file)), "  "));
    }
    tally.failed += Math.max(1, chosen.length);
    return;
  }
  for (const [index, name] of chosen) {
    const transcript: string[] = [];
    const output = {
      write: (line: string) => transcript.push(line),
      formatLog: (log: string) => log.replace(/^quillo:/, "log:"),
    };
    const failure = await attempt(new Stage(newEnvironment(), output), compiled, file, index);
    tally[failure === null ? "passed" : "failed"]++;
    write(`  ${failure === null ? "ok  " : "FAIL"}  ${name}`);
    const details = failure === null ? (run.verbose ? transcript : []) : [...transcript, failure];
    for (const detail of details) write(indent(detail, MARGIN));
  }
}

/** Runs each test against a fresh copy of the program, and writes the report. */
export async function runTests(run: TestRun): Promise<Tally> {
  const tally = { passed: 0, failed: 0 };
  const reader = new Stage(run.newEnvironment(), { write: run.write, formatLog: String });
  for (const file of run.files) await runFile(run, reader.host, file, tally);
  await reader.end();
  run.write(`${tally.passed} passed, ${tally.failed} failed`);
  return tally;
}
