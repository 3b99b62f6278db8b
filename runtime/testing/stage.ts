import type { Context } from "../context/context.ts";
import type { Host } from "../context/host.ts";
import type { Program } from "../context/program.ts";
import { appFor, type Compiled, type Linked, link } from "../program.ts";
import { walk } from "../syntax/walk.ts";
import { fail } from "../values/failure.ts";
import type { Eventually } from "../values/value.ts";
import type { App } from "../web/app.ts";
import type { Clock } from "./clock.ts";
import { HttpStubs } from "./http-stubs.ts";
import { Outbox } from "./outbox.ts";
import { type RealHost, simulatedHost } from "./simulated-host.ts";
import { Transcript } from "./transcript.ts";

/** What a host lends to one example or test. */
export interface TestEnvironment {
  readonly host: RealHost;
  readonly clock: Clock;
  readonly seed: number;
  /** Gives the target to open in place of one that the program names. */
  rewriteDatabase?(target: string): string;
  /** Removes what the program left behind. */
  clear(): Eventually<void>;
}

export interface Output {
  write(text: string): void;
  /** How the transcript shows what the program logs. */
  formatLog(text: string): string;
}

const stages = new WeakMap<Program, Stage>();

export const stageOf = (ctx: Context): Stage =>
  stages.get(ctx.program) ?? fail("it is only for tests: run them with `quillo test`");

/**
 * Runs one program for a test or an example, with a simulated clock, network and mail. These survive the program's
 * restarts.
 */
export class Stage {
  readonly host: Host;
  readonly clock: Clock;
  readonly transcript: Transcript;
  readonly stubs = new HttpStubs(this);
  readonly outbox = new Outbox(this);
  databaseIsDown = false;
  visitorCount = 0;
  private compiled: Compiled | null = null;
  private running: { linked: Linked; app: App | null } | null = null;
  private scenarioContext: Context | null = null;

  constructor(
    private readonly environment: TestEnvironment,
    output: Output,
  ) {
    this.clock = environment.clock;
    this.transcript = new Transcript(output.write);
    this.host = simulatedHost(environment.host, {
      clock: environment.clock,
      seed: environment.seed,
      print: (text) => this.transcript.print(text),
      log: (text) => this.transcript.print(output.formatLog(text)),
      sendHttp: (request) => this.stubs.send(request),
      sendMail: async (mail) => this.outbox.take(mail),
      databaseIsDown: () => this.databaseIsDown,
    });
  }

  private get current() {
    return this.running ?? fail("the program is not running");
  }

  get program(): Program {
    return this.current.linked.program;
  }

  get app(): App {
    if (this.program.phase === "loading") fail("the program takes no requests until its top level has run");
    this.current.app ??= appFor(this.program);
    return this.current.app;
  }

  /** The variable that the builtin now running gives its result to, as `mia` in `let mia = visitor()`; else null. */
  variableName({ site }: Context): string | null {
    const file = site && this.compiled?.sources.get(site.file);
    if (!file) return null;
    let name: string | null = null;
    walk(file, (node) => {
      if (node.kind !== "let" || node.value.kind !== "call" || node.value.at.start !== site.offset) return;
      name = file.source.slice(node.pattern.at.start, node.pattern.at.end);
    });
    return name;
  }

  /** Sends one line to the MCP endpoint that `quillo mcp` serves. Gives the lines that it answers with, if any. */
  async overStdio(line: string): Promise<string | null> {
    // It brings all of MCP with it, which most examples do not need to download.
    const { StdioTransport } = await this.clock.standStillFor(import("../mcp/stdio.ts"));
    const lines: string[] = [];
    await new StdioTransport(this.program, (sent) => void lines.push(sent)).receive(line);
    return lines.length > 0 ? lines.join("\n") : null;
  }

  /** Runs the top level of a fresh copy of the program, and begins serving. */
  async start(compiled: Compiled): Promise<void> {
    this.compiled = compiled;
    const linked = await link(this.host, compiled, { log: "off" });
    stages.set(linked.program, this);
    if (this.environment.rewriteDatabase) linked.program.db.databases.rewriteTarget = this.environment.rewriteDatabase;
    this.running = { linked, app: null };
    await linked.runTopLevel();
    this.running.app ??= appFor(linked.program);
    await linked.program.start();
  }

  /** Runs the scenario, or a test file's top level. Gives the context that it ran in. */
  async runScenario(): Promise<Context> {
    this.scenarioContext = this.program.newContext();
    await this.current.linked.runExtra(this.scenarioContext);
    return this.scenarioContext;
  }

  async restart(caller: Context): Promise<void> {
    await this.program.stop();
    await this.start(this.compiled as Compiled);
    // The scenario's `db` must be the new copy's.
    for (const ctx of [caller, this.scenarioContext ?? caller]) Object.assign(ctx, { program: this.program });
  }

  /** Stops the program for good. */
  async end(): Promise<void> {
    this.databaseIsDown = false;
    await this.clock.finish(() => this.running?.linked.program.stop());
    await this.environment.clear();
  }
}
