import { iconButton, make, withCode } from "../../dom.ts";
import { type Answer, type Connection, failureText, headerOf, ORIGIN, type Outgoing, textOf } from "../connection.ts";
import { watchDepartures } from "./departures.ts";
import { framedPage } from "./framed-page.ts";
import type { FromPage, ToPage } from "./messages.ts";
import { relayFetch, relaySocket } from "./relay.ts";
import { watchForLoops } from "./watchdog.ts";

/** One load of a page. Addresses that it pushes share it, and Back between them loads nothing. */
type Visit = AbortController;

interface Entry {
  readonly url: string;
  readonly visit: Visit | null;
  /** The form's request, if the page was the answer to one. Only Reload sends it again. */
  readonly posted?: Outgoing;
}

const notice = (text: string) => make("p", { class: "blank", role: "status", tabindex: "-1" }, ...withCode(text));

interface Listener {
  onText(text: string): void;
  onLog(text: string): void;
  onLoad(url: string): void;
  onStuck?(problem: string): void;
  /** Gives the HTML to show for a page that the program sent. */
  preparePage?(html: string): string;
}

export class BrowserPane {
  private readonly addressBar = make("input", {
    class: "input address",
    "aria-label": "Address",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  private readonly back = iconButton("back", "Back", () => this.move(-1));
  private readonly forward = iconButton("forward", "Forward", () => this.move(1));
  private readonly reload = iconButton("reset", "Reload", () => this.loadAgain());
  private readonly status = make("span", { class: "note", title: "Status" });
  private readonly toolbar = make(
    "form",
    { class: "address-form" },
    ...[this.back, this.forward, this.reload, this.addressBar, this.status],
  );
  private readonly screen = make("div", { class: "screen" });
  readonly element = make("div", { class: "browser-pane" }, this.toolbar, this.screen);
  private connection: Connection | null = null;
  private history: Entry[] = [{ url: `${ORIGIN}/`, visit: null }];
  private place = 0;
  private visit: Visit = new AbortController();

  constructor(private readonly listener: Listener) {
    this.toolbar.addEventListener("submit", (event) => {
      event.preventDefault();
      const typed = this.addressBar.value.trim();
      const url = /^([\w-]+\.)*localhost\b/.test(typed) ? `http://${typed}` : typed;
      void this.load({ url }, "add");
    });
    addEventListener("message", (event) => {
      if (event.source !== null && event.source === this.frame?.contentWindow) this.receive(event.data, event.ports[0]);
    });
    this.showAddress();
  }

  private get frame() {
    return this.screen.querySelector("iframe");
  }

  /** Stays at the same address from run to run, unless the new run has no such page. Gives the page's status. */
  async open(connection: Connection): Promise<number | null> {
    this.connection = connection;
    const status = await this.load({ url: this.history[this.place].url }, "replace");
    const isGone = (status === 404 || status === 405) && this.place > 0 && this.connection === connection;
    return isGone ? this.load({ url: this.history[0].url }, "add") : status;
  }

  /** Taking the frame away also ends whatever its script was doing. */
  close(reason: string) {
    this.connection = null;
    this.leavePage(reason);
  }

  private leavePage(reason: string) {
    this.visit.abort();
    this.visit = new AbortController();
    this.display(notice(reason), "");
  }

  private display(view: HTMLElement, status: string) {
    const hadFocus = this.screen.contains(document.activeElement);
    this.screen.replaceChildren(view);
    if (hadFocus) view.focus();
    this.status.textContent = status;
  }

  startAt(path: string) {
    this.history = [{ url: new URL(path, ORIGIN).href, visit: null }];
    this.place = 0;
    this.showAddress();
  }

  private showAddress() {
    const { url } = this.history[this.place];
    this.addressBar.value = url.startsWith(`${ORIGIN}/`) ? url.slice(ORIGIN.length) : url;
    this.back.disabled = this.place === 0;
    this.forward.disabled = this.place === this.history.length - 1;
  }

  private record(url: string, how: "add" | "replace", posted?: Outgoing) {
    const isNew = how === "add" && (url !== this.history[this.place].url || posted !== undefined);
    if (isNew) this.history.length = ++this.place;
    this.history[this.place] = { url, visit: this.visit, posted };
    this.showAddress();
  }

  private move(step: number) {
    this.place += step;
    const { url, visit, posted } = this.history[this.place];
    this.showAddress();
    if (visit === this.visit) this.frame?.contentWindow?.postMessage({ poppedTo: url } satisfies ToPage, "*");
    else if (posted) this.leavePage("This page was the answer to a form. Reload sends the form again.");
    else void this.load({ url }, "replace");
  }

  private loadAgain() {
    const { url, posted } = this.history[this.place];
    void this.load(posted ?? { url }, "replace");
  }

  private receive(message: FromPage, port: MessagePort) {
    const { connection } = this;
    if (!connection) return;
    const line = { connection, port, pageGone: this.visit.signal };
    if (message.type === "load") void this.load(message.request, message.replace ? "replace" : "add");
    else if (message.type === "push") this.record(String(message.url), message.replace ? "replace" : "add");
    else if (message.type === "fetch") void relayFetch(line, message.request);
    else if (message.type === "socket") void relaySocket(line, message.url);
    else if (message.type === "log") this.listener.onLog(String(message.text));
  }

  private async load(request: Outgoing, how: "add" | "replace"): Promise<number | null> {
    const { connection } = this;
    if (!connection) return null;
    this.visit.abort();
    const visit = new AbortController();
    this.visit = visit;
    const arrive = (url: string, sent: Outgoing, view: HTMLElement, status: string) => {
      if (visit.signal.aborted) return;
      this.record(url, how, (sent.method ?? "GET") === "GET" ? undefined : sent);
      this.display(view, status);
      if (view instanceof HTMLIFrameElement) this.watch(view, url);
    };
    try {
      const headers = { ...request.headers, accept: "text/html, */*" };
      const [answer, log] = await connection.withLog(connection.fetch({ ...request, headers }));
      const view = await this.viewOf(answer, connection, visit.signal);
      if (answer.status === 500 && log !== "" && view.matches("pre"))
        view.prepend(make("span", { class: "note" }, ...withCode(`${log}\n\n`)));
      arrive(answer.url, answer.request, view, String(answer.status));
      if (!visit.signal.aborted) this.listener.onLoad(answer.url);
      return answer.status;
    } catch (thrown) {
      arrive(request.url, request, notice(failureText(thrown)), "");
      return null;
    }
  }

  private watch(frame: HTMLIFrameElement, url: string) {
    watchDepartures(frame, url, (address) => (address ? void this.load({ url: address }, "add") : this.loadAgain()));
    watchForLoops(frame, (problem) => {
      this.leavePage(problem);
      this.listener.onStuck?.(problem);
    });
  }

  private async viewOf(answer: Answer, connection: Connection, signal: AbortSignal): Promise<HTMLElement> {
    if (headerOf(answer, "content-type")?.startsWith("text/html")) {
      const html = await textOf(answer);
      this.listener.onText(html);
      return framedPage(this.listener.preparePage?.(html) ?? html, answer.url, connection);
    }
    // Anything else is shown as text, and as it comes, for the sake of streams.
    const block = make("pre", { tabindex: "0" });
    const decoder = new TextDecoder();
    const write = (bytes: Uint8Array) => {
      const text = decoder.decode(bytes, { stream: true });
      block.append(text);
      this.listener.onText(text);
    };
    answer.body.pipeTo(new WritableStream({ write }), { signal }).catch(() => {});
    return block;
  }
}
