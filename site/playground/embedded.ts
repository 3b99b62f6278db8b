// The Browser and AI client panes around one run of a program, for an example in the reference.

import { Engine, type EngineEvent, type Example } from "#sandbox";
import { messageOf } from "../dom.ts";
import { AiPane } from "./ai/ai-pane.ts";
import { BrowserPane } from "./browser/browser-pane.ts";
import { Connection } from "./connection.ts";

interface Options {
  /** The address at which the Browser pane opens. */
  readonly path: string;
  /** Gives the HTML to show for a page that the program sent. */
  preparePage(html: string): string;
}

export class EmbeddedProgram {
  private readonly engine = new Engine();
  private readonly ai = new AiPane();
  private readonly browser: BrowserPane;
  private connection: Connection | null = null;

  constructor({ path, preparePage }: Options) {
    this.browser = new BrowserPane({
      onText: (text) => this.ai.lookForToken(text),
      onLog: () => {},
      onLoad: (url) => this.ai.follow(url),
      preparePage,
    });
    this.browser.startAt(path);
  }

  get browserPane(): HTMLElement {
    return this.browser.element;
  }

  get aiPane(): HTMLElement {
    return this.ai.element;
  }

  /** Starts the program afresh, and settles once both panes show it, or show why it did not start. */
  async serve(example: Example) {
    const connection = new Connection(this.engine, () => {});
    this.connection = connection;
    const onEvent = (event: EngineEvent) => {
      connection.receive(event);
      if (event.type === "ended") this.stop(`The program ended: ${event.why}.`);
    };
    const { problem } = await this.engine.serve(example, onEvent).catch((thrown) => ({ problem: messageOf(thrown) }));
    if (this.connection !== connection) return;
    if (problem !== null) return this.stop(problem);
    this.ai.open(connection);
    await this.browser.open(connection);
    // To list the tools loads MCP, which an example with no AI client tab can do without.
    if (this.ai.element.isConnected) await this.ai.refresh();
  }

  /** Lists the tools again, since signing in in the Browser pane may have changed them. */
  refreshTools(): Promise<void> {
    return this.ai.refresh();
  }

  /** Frees the program's worker. Both panes show `reason`. */
  stop(reason: string) {
    this.connection = null;
    this.engine.stop();
    this.browser.close(reason);
    this.ai.close(reason);
  }
}
