// An example's program, kept running behind its Page and AI client tabs.

import type { Example } from "#sandbox";
import { make } from "../dom.ts";
import { EmbeddedProgram } from "../playground/embedded.ts";
import paneStyles from "../playground/panes.css?inline";
import { PAGE_STYLE } from "./page-style.ts";
import { type Gesture, type Preview, SHARED_ELEMENTS } from "./preview.ts";

// Imported as text, since the bundler would otherwise link the sheet from every page.
document.head.append(make("style", {}, paneStyles));
// As in the playground. The frame's content is written into it, so this policy only stops it from navigating to an
// address.
document.head.append(make("meta", { "http-equiv": "Content-Security-Policy", content: "frame-src 'none'" }));

/** Each program has a worker, with QuickJS and SQLite in it, so only the last few that were started keep running. */
const MOST_RUNNING = 3;
const running = new Set<LivePanes>();

/** Runs in the page's frame, where it travels as text. It tells the page's height, and repeats the reader's gestures. */
function inFrame(sharedElements: string) {
  const root = document.documentElement;
  // A channel of its own, since the Browser pane and its page also send each other messages.
  const { port1: port, port2 } = new MessageChannel();
  const height = () => Math.ceil(root.getBoundingClientRect().height);
  addEventListener("load", () => {
    parent.postMessage({ pageHeight: height() }, "*", [port2]);
    new ResizeObserver(() => parent.postMessage({ pageHeight: height() }, "*")).observe(root);
  });
  port.onmessage = ({ data: gestures }: MessageEvent<Gesture[]>) => {
    const elements = document.body.querySelectorAll<HTMLInputElement & HTMLFormElement>(sharedElements);
    for (const { type, index, value = "" } of gestures) {
      const element = elements[index];
      if (!element) continue;
      if (type === "click") element.click();
      else if (type === "focusin") element.focus();
      else if (type === "submit") element.requestSubmit();
      else {
        element.value = value;
        for (const name of ["input", "change"]) element.dispatchEvent(new Event(name, { bubbles: true }));
      }
    }
  };
}

const ADDED_TO_PAGES = `<style>${PAGE_STYLE}</style><script>(${inFrame})(${JSON.stringify(SHARED_ELEMENTS)})</script>`;

interface Mounting {
  readonly path: string;
  readonly pagePanel: HTMLElement | null;
  readonly aiPanel: HTMLElement | null;
  readonly preview: Preview | null;
  /** Called when this program is stopped to make room for newer ones. */
  onEvicted(): void;
}

export class LivePanes {
  private readonly program: EmbeddedProgram;
  private readonly closed = new AbortController();

  constructor(
    example: Example,
    private readonly mounting: Mounting,
  ) {
    const { path, pagePanel, aiPanel } = mounting;
    running.add(this);
    if (running.size > MOST_RUNNING) [...running][0].mounting.onEvicted();
    this.program = new EmbeddedProgram({ path, preparePage: (html) => html + ADDED_TO_PAGES });
    this.program.stop("Starting the program…");
    pagePanel?.append(this.program.browserPane);
    aiPanel?.append(this.program.aiPane);
    addEventListener("message", (event) => this.receive(event), { signal: this.closed.signal });
    void this.program.serve(example).then(() => {
      // A failure, or an answer that is not HTML, has no frame to say that it is ready.
      if (!this.frame && !this.closed.signal.aborted) mounting.preview?.handOver();
    });
  }

  private get frame() {
    return this.program.browserPane.querySelector("iframe");
  }

  private receive({ source, data, ports: [port] }: MessageEvent) {
    const page = this.frame?.contentWindow;
    if (!page || source !== page || typeof data?.pageHeight !== "number") return;
    // A page in a tab that is not showing has no height.
    if (data.pageHeight > 0) this.mounting.pagePanel?.style.setProperty("--page-height", `${data.pageHeight}px`);
    if (!port) return;
    const gestures = this.mounting.preview?.handOver() ?? [];
    if (gestures.some(({ type }) => type === "focusin")) this.frame?.focus();
    port.postMessage(gestures);
  }

  refreshTools() {
    void this.program.refreshTools();
  }

  close() {
    running.delete(this);
    this.closed.abort();
    this.program.stop("");
    this.program.browserPane.remove();
    this.program.aiPane.remove();
  }
}
