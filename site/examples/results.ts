// The last part of an example's card: its transcript, why it failed, and the Page and AI client tabs.

import type { Example, Outcome } from "#sandbox";
import { find, make } from "../dom.ts";
import { markSelected } from "../playground/tabs.ts";
import type { LivePanes } from "./live-panes.ts";
import { Preview } from "./preview.ts";

export type Tab = "output" | "page" | "ai";

export const notLoaded = (what: string): string => `${what} could not be loaded. Check your connection, and try again.`;

const OUT_OF_DATE = "The code has changed since. Run it again.";

export const isSame = (one: Example, other: Example): boolean => JSON.stringify(one) === JSON.stringify(other);

export class Results {
  /** Null for a post's example, which has no output until it is run. */
  readonly printed: string | null;
  private readonly status: HTMLElement;
  private readonly code: HTMLElement;
  private readonly failure = make("div", { class: "failure", role: "alert" });
  private readonly preview: Preview | null;
  private readonly firstTab: Tab;
  private tab: Tab;
  private note = "";
  /** The code that made the transcript. */
  private ranFrom: Example;
  /** The code behind the live tabs, and their panes once those have loaded. */
  private live: { readonly example: Example; panes?: LivePanes } | null = null;

  constructor(
    readonly element: HTMLElement,
    private readonly original: Example,
    private readonly current: () => Example,
  ) {
    this.status = find(".caption > [role=status]", element);
    this.code = find("pre > code", element);
    this.printed = element.isConnected ? this.code.textContent : null;
    this.ranFrom = original;
    this.firstTab = (element.querySelector<HTMLElement>("[aria-selected=true]")?.dataset.tab ?? "output") as Tab;
    this.tab = this.firstTab;
    const preview = element.querySelector<HTMLElement>(".preview");
    this.preview = preview && new Preview(preview, () => void this.goLive());
  }

  /** Marks the results as out of date if the code has changed since they were made. */
  refresh() {
    const shownFrom = this.tab === "output" ? this.ranFrom : (this.live?.example ?? this.original);
    const isStale = this.element.ariaBusy !== "true" && !isSame(shownFrom, this.current());
    this.element.classList.toggle("stale", isStale);
    const text = isStale ? OUT_OF_DATE : this.note;
    if (this.status.textContent !== text) this.status.textContent = text;
  }

  showRunning() {
    this.element.ariaBusy = "true";
    this.note = "Running…";
    this.refresh();
  }

  /** `places` are the lines that the failure points at. */
  show(note: string, example: Example, { output, problem }: Outcome, places: readonly HTMLElement[] = []) {
    this.element.ariaBusy = "false";
    this.note = note;
    this.ranFrom = example;
    this.code.textContent = output;
    this.failure.remove();
    if (problem !== null) {
      this.select("output");
      this.showProblem(problem, places);
    }
    // What was printed last is nearest to the failure.
    const box = this.code.parentElement as HTMLElement;
    box.scrollTop = problem === null ? 0 : box.scrollHeight;
    this.refresh();
  }

  /** Above the transcript, however long that is. */
  showProblem(problem: string, places: readonly HTMLElement[] = []) {
    this.failure.replaceChildren(make("p", { class: "problem" }, problem), ...places);
    find(".caption", this.element).after(this.failure);
  }

  /** Removes the message that `showProblem` put up, if it is still the one showing. */
  withdraw(problem: string) {
    if (this.failure.textContent === problem) this.failure.remove();
  }

  pick(tab: Tab) {
    this.select(tab);
    if (tab === "ai") this.live?.panes?.refreshTools();
    const previewFits = this.preview !== null && isSame(this.current(), this.original);
    if (tab === "ai" || (tab === "page" && !previewFits)) void this.goLive();
    this.refresh();
  }

  /** After a run: the live tabs start again from its code, at once if one of them is showing. */
  restartLive() {
    this.endLive();
    if (this.tab !== "output") void this.goLive();
  }

  reset() {
    this.endLive();
    this.select(this.firstTab);
    this.show("", this.original, { output: this.printed ?? "", problem: null });
    if (this.printed === null) this.element.remove();
  }

  /** Whether it shows a run of other code than the page's own. */
  get isFromEdits(): boolean {
    return [this.ranFrom, this.live?.example].some((example) => example && !isSame(example, this.original));
  }

  private panel(tab: Tab) {
    return this.element.querySelector<HTMLElement>(`[data-panel=${tab}]`);
  }

  private select(tab: Tab) {
    const list = this.element.querySelector<HTMLElement>(".caption > [role=tablist]");
    if (!list) return;
    this.tab = tab;
    markSelected(list, find(`[data-tab=${tab}]`, list));
    for (const panel of this.element.querySelectorAll<HTMLElement>("[data-panel]"))
      panel.hidden = panel !== this.panel(tab);
  }

  private async goLive() {
    if (this.live) return;
    const live: NonNullable<Results["live"]> = { example: this.current() };
    this.live = live;
    this.preview?.showWaiting();
    this.refresh();
    const module = await import("./live-panes.ts").catch(() => null);
    if (this.live !== live) return;
    if (!module) {
      this.endLive();
      this.select(this.firstTab);
      return this.showProblem(notLoaded("This tab"));
    }
    this.withdraw(notLoaded("This tab"));
    live.panes = new module.LivePanes(live.example, {
      path: this.element.dataset.page ?? "/",
      pagePanel: this.panel("page"),
      aiPanel: this.panel("ai"),
      preview: this.preview,
      onEvicted: () => {
        this.endLive();
        this.select(this.firstTab);
        this.refresh();
      },
    });
  }

  private endLive() {
    this.live?.panes?.close();
    this.live = null;
    this.preview?.restore();
  }
}
