import { CookieJar } from "#clients";
import { Engine, type EngineEvent, type Example, SavedData, type Served } from "#sandbox";
import { find, messageOf } from "../dom.ts";
import { AiPane } from "./ai/ai-pane.ts";
import { BrowserPane } from "./browser/browser-pane.ts";
import { firstPathOf } from "./browser/first-path.ts";
import { showCode } from "./code-pane.ts";
import { Connection } from "./connection.ts";
import { DatabasePane } from "./database-pane.ts";
import { type FailureListener, OutputPane } from "./output-pane.ts";
import { handleTabs, markSelected } from "./tabs.ts";

type Pane = "output" | "browser" | "ai" | "database" | "code";

/** What a program is told when its tables are those of an earlier version of it. */
const CLASH_WITH_KEPT_DATA = /already exists|no such (column|table)|no column named|UNIQUE constraint|migration/;
const RAN_ON_KEPT_DATA = 'This run began with the data of the last one. "Reset data" starts from nothing.';

/** A setup or a scenario makes the same data at each run, so it needs an empty database. */
const makesOwnData = ({ setup, scenario }: Example) => setup !== null || scenario !== null;

/** Runs the program, and keeps the panes in step with it. */
export class Runner {
  private readonly engine = new Engine();
  private readonly output: OutputPane;
  private readonly database = new DatabasePane(this.engine);
  private readonly ai = new AiPane();
  private readonly browser = new BrowserPane({
    onText: (text) => this.ai.lookForToken(text),
    onLog: (text) => this.output.add(`in the page: ${text}`, "printed"),
    onStuck: (problem) => this.output.add(problem, "problem"),
    onLoad: (url) => {
      this.ai.follow(url);
      if (this.pane === "ai") void this.ai.refresh();
    },
  });
  private readonly tabs = find("#panes");
  private pane: Pane = "output";
  private connection: Connection | null = null;
  private state: "idle" | "starting" | "serving" | "finished" = "idle";
  /** Whether the reader last chose Output for themselves, in which case a run leaves it in view. */
  private prefersOutput = false;

  /** What the program has stored and its visitor's cookies, which last from run to run once it has served. */
  private kept: { data: SavedData; jar: CookieJar } | null = null;

  /** Whether this run began with kept data, and has yet to say so. */
  private mayBlameKeptData = false;

  constructor(listener: FailureListener) {
    this.output = new OutputPane(listener);
    find("#keep-page").addEventListener("change", () => this.showPane(this.pane));
    find("#pane-browser").append(this.browser.element);
    find("#pane-ai").append(this.ai.element);
    handleTabs(this.tabs, (tab) => {
      this.prefersOutput = tab.dataset.pane === "output";
      this.showPane(tab.dataset.pane as Pane);
    });
    this.closePanes("Run the program first.");
  }

  private showPane(pane: Pane) {
    this.pane = pane;
    markSelected(this.tabs, find(`[data-pane=${pane}]`, this.tabs));
    for (const panel of document.querySelectorAll<HTMLElement>(".pane")) panel.hidden = panel.id !== `pane-${pane}`;
    if (find<HTMLInputElement>("#keep-page").checked) find("#pane-browser").hidden = false;
    if (pane === "code") void this.refreshCode();
    if (pane === "ai") void this.ai.refresh();
    this.refreshTables();
  }

  private refreshTables() {
    const hasTables = this.state === "idle" ? this.kept !== null : this.state !== "starting";
    if (this.pane === "database" && hasTables) void this.database.refresh();
  }

  private async refreshCode() {
    const hasRun = this.state === "serving" || this.state === "finished";
    showCode(hasRun ? await this.engine.code().catch(() => "") : "");
  }

  private closePanes(reason: string) {
    this.browser.close(reason);
    this.ai.close(reason);
  }

  private enter(state: Runner["state"], status: string) {
    this.state = state;
    find("#status").textContent = status;
    find("#status").dataset.state = state;
    const stop = find<HTMLButtonElement>("#stop");
    const cannotStop = state === "idle" || state === "finished";
    if (cannotStop && stop === document.activeElement) find("#run").focus();
    stop.disabled = cannotStop;
  }

  async run(example: Example) {
    if (makesOwnData(example)) this.kept = null;
    this.mayBlameKeptData = this.kept !== null;
    const world = this.kept ?? { data: new SavedData(), jar: new CookieJar(Date.now) };
    const connection = new Connection(this.engine, (line) => this.output.add(line, "note"), world.jar);
    this.connection = connection;
    this.output.clear();
    if (this.kept === null) for (const pane of [this.database, this.ai]) pane.reset();
    this.closePanes("Starting…");
    this.enter("starting", "Running…");

    const { problem, serves } = await this.start(example, connection, world.data).catch((thrown) => ({
      problem: messageOf(thrown),
      serves: false,
    }));
    if (this.connection !== connection) return;

    if (problem !== null) return this.fail(problem);
    if (serves) {
      this.kept = world;
      return this.serve(connection, example);
    }
    this.enter("finished", "Finished");
    this.closePanes("This program has no routes or tools.");
    this.showPane(this.pane === "database" || this.pane === "code" ? this.pane : "output");
  }

  private explainClash(failure: string) {
    if (!this.mayBlameKeptData || !CLASH_WITH_KEPT_DATA.test(failure)) return;
    this.mayBlameKeptData = false;
    this.output.add(RAN_ON_KEPT_DATA, "problem");
  }

  private async start(example: Example, connection: Connection, data: SavedData): Promise<Served> {
    if (example.scenario === null && Object.keys(example.files).some((path) => path.endsWith(".test.qwe"))) {
      this.prefersOutput = true;
      const { output, problem } = await this.engine.run(example);
      this.output.add(output, "printed");
      if (problem !== null) return { problem, serves: false };
    }
    const onEvent = (event: EngineEvent) => {
      connection.receive(event);
      if (event.type === "output") this.output.add(event.text, "printed");
      if (event.type === "output" && event.text.startsWith("log: ")) this.explainClash(event.text);
      if (event.type === "written") this.refreshTables();
      if (event.type !== "ended" || this.state !== "serving") return;
      // A job that never ends would do the same after each restart.
      if (!event.wasAnswering) return this.fail(`The program ended: ${event.why}.`);
      this.output.add(`A request failed: ${event.why}. The program starts again from its files.`, "problem");
      const failed = (thrown: unknown) => this.connection === connection && this.fail(messageOf(thrown));
      const restarted = this.engine.serve(example, onEvent, makesOwnData(example) ? new SavedData() : data);
      restarted.then(({ problem }) => problem === null || failed(problem), failed);
    };
    return this.engine.serve(example, onEvent, data);
  }

  private fail(problem: string) {
    this.connection = null;
    this.output.add(problem, "problem");
    this.explainClash(problem);
    this.enter("finished", "Failed");
    this.closePanes("The program failed. Output says why.");
    this.showPane("output");
  }

  private async serve(connection: Connection, example: Example) {
    this.enter("serving", "Serving");
    this.ai.open(connection);
    const status = await this.browser.open(connection);
    if (this.connection !== connection) return;
    const hasPageToShow = status === 200 && example.scenario === null;
    this.showPane(this.pane === "output" && hasPageToShow && !this.prefersOutput ? "browser" : this.pane);
  }

  stop() {
    if (this.state === "starting" || this.state === "serving") this.engine.stop();
    this.connection = null;
    this.closePanes("The program is stopped.");
    this.enter("idle", "Stopped");
    this.refreshTables();
  }

  /** Forgets all that the program has stored, for a program that has yet to be run. */
  reset({ source }: Example) {
    this.kept = null;
    if (this.state !== "idle") this.stop();
    this.output.clear();
    this.database.reset();
    this.prefersOutput = false;
    this.ai.reset();
    this.browser.startAt(firstPathOf(source));
    this.closePanes("Run the program first.");
    this.enter("idle", "");
    this.showPane("output");
  }
}
