import { find, make } from "../dom.ts";

/** A program may print for as long as it is left running. */
const MOST_LINES = 2000;

export class OutputPane {
  private readonly pane = find("#pane-output");
  private readonly log = find("#log");
  private waiting: HTMLElement[] = [];

  clear() {
    this.waiting = [];
    this.log.replaceChildren();
    find(".blank", this.pane).hidden = true;
  }

  /** Lines are added a frame at a time, so that a flood of them cannot hold up the Stop button. */
  add(text: string, look: "printed" | "note" | "problem") {
    if (this.waiting.length === 0) requestAnimationFrame(() => this.flush());
    if (this.waiting.length === 2 * MOST_LINES) this.waiting.splice(0, MOST_LINES);
    this.waiting.push(make("div", { class: look }, text));
  }

  private flush() {
    const { pane, log } = this;
    const isAtEnd = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 40;
    log.append(...this.waiting.splice(0));
    for (let extra = log.childElementCount - MOST_LINES; extra > 0; extra--) log.firstElementChild?.remove();
    if (isAtEnd) pane.scrollTop = pane.scrollHeight;
  }
}
