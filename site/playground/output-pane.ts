import { MAIN_FILE } from "#sandbox";
import { find, make, withCode } from "../dom.ts";
import type { Place } from "../examples/places.ts";

/** A program may print for as long as it is left running. */
const MOST_LINES = 2000;

/** How a failure names its place: `line 3` in the main file, and `views.qwe:3` in another. */
const PLACE = /^(?:log|it failed): (?:line |(\S+\.qwe):)(\d+)|^(?:line |(\S+\.qwe):)(\d+): error/;

export interface FailureListener {
  onFailure(place: Place, message: string): void;
  goTo(place: Place): void;
}

export class OutputPane {
  private readonly pane = find("#pane-output");
  private readonly log = find("#log");
  private waiting: HTMLElement[] = [];

  constructor(private readonly listener: FailureListener) {}

  clear() {
    this.waiting = [];
    this.log.replaceChildren();
    find(".blank", this.pane).hidden = true;
  }

  /** Lines are added a frame at a time, so that a flood of them cannot hold up the Stop button. */
  add(text: string, look: "printed" | "note" | "problem") {
    if (this.waiting.length === 0) requestAnimationFrame(() => this.flush());
    if (this.waiting.length === 2 * MOST_LINES) this.waiting.splice(0, MOST_LINES);
    const found = PLACE.exec(text);
    const line = make("div", { class: look }, ...(found || look === "problem" ? withCode(text) : [text]));
    if (found) this.link(line, { file: found[1] ?? found[3] ?? MAIN_FILE, line: Number(found[2] ?? found[4]) }, text);
    this.waiting.push(line);
  }

  private link(line: HTMLElement, place: Place, message: string) {
    const link = make("button", { type: "button", class: "place", title: "Show in the editor" });
    link.append(...line.childNodes);
    link.addEventListener("click", () => this.listener.goTo(place));
    line.append(link);
    this.listener.onFailure(place, message);
  }

  private flush() {
    const { pane, log } = this;
    const isAtEnd = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 40;
    log.append(...this.waiting.splice(0));
    for (let extra = log.childElementCount - MOST_LINES; extra > 0; extra--) log.firstElementChild?.remove();
    if (isAtEnd) pane.scrollTop = pane.scrollHeight;
  }
}
