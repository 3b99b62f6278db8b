import { isTestFile } from "../analysis/resolve/files.ts";
import { Exit } from "../context/signals.ts";
import { toFailure } from "../context/to-failure.ts";
import { sqliteInspector } from "../db/sqlite/inspect.ts";
import { type Compiled, type CompileOptions, compile } from "../program.ts";
import type { Node } from "../syntax/ast.ts";
import { type Diagnostic, isError } from "../syntax/diagnostic.ts";
import { parse } from "../syntax/parse.ts";
import { renderDiagnostic } from "../syntax/render.ts";
import { type Failure, placeText } from "../values/failure.ts";
import { BUILTINS_WITH_TESTING } from "./builtins.ts";
import { type Example, MAIN_FILE, SCENARIO, SETUP } from "./example.ts";
import { runTests } from "./run-tests.ts";
import { Stage, type TestEnvironment } from "./stage.ts";

/** A reader sees fences, not files: `main.qwe:3` is "line 3". */
const inPageTerms = (text: string) =>
  text.replace(/\bmain\.qwe:(\d+)/g, "line $1").replace(/\b(setup|scenario):(\d+)/g, "$1 line $2");

/** A log's line, less the command's name, the request's id and the list of calls. */
const logLine = (text: string) =>
  `log: ${inPageTerms(text.split("\n")[0].replace(/^quillo: | \[request [^\]]*\]/g, ""))}`;

const describeDiagnostic = (diagnostic: Diagnostic) => inPageTerms(renderDiagnostic(diagnostic, undefined));

const describeFailure = ({ place, message }: Failure) =>
  place ? `${inPageTerms(placeText(place))}: ${message}` : message;

/** What no page may pass off as the language's own behaviour. */
const BREAKDOWN = /(^|: )(out of memory|a fault in Quillo itself)/;

const preludeOf = ({ setup }: Example) => (setup === null ? undefined : { path: SETUP, text: setup });

const mustFail = ({ mode, isEdited }: Example) => mode === "error" && !isEdited;

/** One example on its stage. */
export class ExampleRun {
  readonly stage: Stage;
  isServing = false;
  /** The JavaScript that it was compiled to, once it has been. */
  code = "";
  private breakdown: string | null = null;

  constructor(
    private readonly example: Example,
    environment: TestEnvironment,
    private readonly write: (text: string) => void,
    private readonly options: Pick<CompileOptions, "guardsLoops"> = {},
  ) {
    const formatLog = (text: string) => {
      if (BREAKDOWN.test(text)) this.breakdown ??= logLine(text);
      return logLine(text);
    };
    this.stage = new Stage(environment, { write, formatLog });
  }

  /** Checks it, then runs its top level and its scenario. Gives its problem, if it has one. */
  async start(): Promise<string | null> {
    const { mode, scenario, isEdited } = this.example;
    const { host } = this.stage;
    const compiled = compile(
      { ...host, inspectSql: sqliteInspector(() => host.sqlite.open(null)) },
      {
        ...this.options,
        main: MAIN_FILE,
        builtins: BUILTINS_WITH_TESTING,
        prelude: preludeOf(this.example),
        extra: scenario === null ? undefined : { path: SCENARIO, text: scenario },
        check: mode !== "error",
      },
    );
    if (mode === "check" && !isEdited) return this.showReports(compiled.diagnostics);
    const errors = compiled.diagnostics.filter(isError);
    if (compiled.code === null)
      return mustFail(this.example) ? this.showReports(errors) : errors.map(describeDiagnostic).join("\n");
    this.code = compiled.code.script;
    // The example is about a report, so its reader has to see whether the warning is gone.
    if (mode === "check") this.showReports(compiled.diagnostics);
    return (await this.run(compiled)) ?? this.breakdown;
  }

  private showReports(diagnostics: readonly Diagnostic[]): string | null {
    for (const diagnostic of diagnostics) this.write(describeDiagnostic(diagnostic));
    return diagnostics.length > 0 ? null : "the checker should report on this example, but found nothing";
  }

  private async run(compiled: Compiled): Promise<string | null> {
    const { stage, example } = this;
    try {
      await stage.clock.finish(async () => {
        await stage.start(compiled);
        if (example.scenario !== null) await stage.runScenario();
      });
      this.isServing = stage.program.serves;
    } catch (thrown) {
      if (!(thrown instanceof Exit)) return this.failed(toFailure(thrown));
      if (thrown.status !== 0) {
        this.write(`(exit status ${thrown.status})`);
        return null;
      }
    }
    return mustFail(example) ? "this example should fail, but it ran to its end" : null;
  }

  private failed(failure: Failure): string | null {
    const isMeant = mustFail(this.example) && failure.place?.file !== SETUP && !BREAKDOWN.test(failure.message);
    if (!isMeant) return `it failed: ${describeFailure(failure)}`;
    this.write(describeFailure(failure));
    return null;
  }
}

const waitsForRequests = (node: Node) =>
  node.kind === "route" ||
  node.kind === "group" ||
  (node.kind === "function" && (node.mcp !== null || node.form === "component"));

const lacksScenario = ({ mode, source, scenario, isEdited }: Example) =>
  !isEdited && mode === "run" && scenario === null && parse(MAIN_FILE, source).file.body.some(waitsForRequests);

async function run(
  example: Example,
  newEnvironment: () => TestEnvironment,
  write: (text: string) => void,
): Promise<string | null> {
  const testFiles = Object.keys(example.files).filter(isTestFile);
  if (testFiles.length > 0 && example.scenario === null && (example.mode !== "check" || example.isEdited)) {
    const prelude = preludeOf(example);
    const { failed } = await runTests({ main: MAIN_FILE, prelude, files: testFiles, newEnvironment, write });
    if (mustFail(example)) return failed > 0 ? null : "a test of this example should fail, but none did";
    return failed > 0 ? "a test of this example failed" : null;
  }
  if (lacksScenario(example)) {
    return "an example with a route, a tool or a component needs a scenario (```quillo try), or nothing of it would run";
  }
  const running = new ExampleRun(example, newEnvironment(), write);
  try {
    return await running.start();
  } finally {
    await running.stage.end();
  }
}

/** Runs an example of a page, writing its output. Gives its problem, if it has one. */
export async function runExample(
  example: Example,
  newEnvironment: () => TestEnvironment,
  write: (text: string) => void,
): Promise<string | null> {
  let isSilent = true;
  const problem = await run(example, newEnvironment, (text) => {
    isSilent &&= text.trim() === "";
    write(text);
  });
  return problem ?? (isSilent && !example.isEdited ? "this example has no output: print what it shows" : null);
}
