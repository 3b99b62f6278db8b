import type { Example } from "#sandbox";
import { Engine, type Served } from "#sandbox";
import { find, messageOf } from "../dom.ts";
import { AiPane } from "./ai/ai-pane.ts";
import { BrowserPane } from "./browser/browser-pane.ts";
import { firstPathOf } from "./browser/first-path.ts";
import { Connection } from "./connection.ts";
import { showTables } from "./database-pane.ts";
import { OutputPane } from "./output-pane.ts";
import { handleTabs, markSelected } from "./tabs.ts";

type Pane = "output" | "browser" | "ai" | "database";

/** Runs the program, and keeps the four panes in step with it. */
export class Runner {
  private readonly engine = new Engine();
  private readonly output = new OutputPane();
  private readonly ai = new AiPane();
  private readonly browser = new BrowserPane({
    onText: (text) => this.ai.lookForToken(text),
    onLog: (text) => this.output.add(`in the page: ${text}`, "printed"),
  });
  private readonly tabs = find("#panes");
  private pane: Pane = "output";
  private connection: Connection | null = null;
  private state: "idle" | "starting" | "serving" | "finished" = "idle";
  /** Whether the reader last chose Output for themselves, in which case a run leaves it in view. */
  private prefersOutput = false;

  constructor() {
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
    if (pane === "ai") void this.ai.refresh();
    this.refreshTables();
  }

  private refreshTables() {
    if (this.pane !== "database" || this.state === "idle" || this.state === "starting") return;
    // It is refused only when the program is stopped meanwhile, and the last rows seen then stay.
    this.engine.tables().then(showTables, () => {});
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
    const connection = new Connection(this.engine, (line) => {
      this.output.add(line, "note");
      this.refreshTables();
    });
    this.connection = connection;
    this.output.clear();
    showTables([]);
    this.closePanes("Starting…");
    this.enter("starting", "Running…");

    const { problem, serves } = await this.start(example, connection).catch((thrown) => ({
      problem: messageOf(thrown),
      serves: false,
    }));
    if (this.connection !== connection) return;

    if (problem === null && serves) return this.serve(connection, example);
    if (problem !== null) this.output.add(problem, "problem");
    this.enter("finished", problem === null ? "Finished" : "Failed");
    this.closePanes(problem === null ? "This program has no routes or tools." : "The program failed. Output says why.");
    this.showPane(problem === null && this.pane === "database" ? "database" : "output");
  }

  private async start(example: Example, connection: Connection): Promise<Served> {
    if (example.scenario === null && Object.keys(example.files).some((path) => path.endsWith(".test.qwe"))) {
      this.prefersOutput = true;
      const { output, problem } = await this.engine.run(example);
      this.output.add(output, "printed");
      if (problem !== null) return { problem, serves: false };
    }
    return this.engine.serve(example, (event) => {
      if (event.type === "output") this.output.add(event.text, "printed");
      else connection.receive(event);
    });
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
  }

  /** For another program, which has yet to be run. */
  reset({ source }: Example) {
    if (this.state !== "idle") {
      this.stop();
      this.output.clear();
      showTables([]);
    }
    this.prefersOutput = false;
    this.ai.clearCalls();
    this.browser.startAt(firstPathOf(source));
    this.closePanes("Run the program first.");
    this.enter("idle", "");
    this.showPane("output");
  }
}
