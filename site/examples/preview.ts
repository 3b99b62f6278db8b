// A static preview of the page, shown until the live one is ready. Clicks and typing on it are recorded and replayed in
// the live page, so that the first click counts.

import { find } from "../dom.ts";

/** The elements that the preview and the live page both have, in the same order. */
export const SHARED_ELEMENTS = ":not(script, style, link, meta, title)";

/** `index` counts in `SHARED_ELEMENTS`. */
export interface Gesture {
  readonly type: "click" | "input" | "submit" | "focusin";
  readonly index: number;
  readonly value?: string;
}

export class Preview {
  private readonly note: HTMLElement;
  private readonly invitation: string;
  private readonly root: ShadowRoot | null;
  private readonly html: string;
  private gestures: Gesture[] = [];

  constructor(
    private readonly element: HTMLElement,
    onTouch: () => void,
  ) {
    this.note = find(".note", element);
    this.invitation = this.note.textContent;
    this.root = find("div", element).shadowRoot;
    this.html = this.root?.innerHTML ?? "";
    // A finger that only scrolls past makes no click, and so starts no download.
    for (const type of ["click", "focusin"]) element.addEventListener(type, onTouch);
    for (const type of ["click", "input", "submit", "focusin"] as const) {
      this.root?.addEventListener(type, (event) => {
        event.preventDefault();
        const target = event.target as HTMLInputElement;
        const index = [...(this.root?.querySelectorAll(SHARED_ELEMENTS) ?? [])].indexOf(target);
        this.gestures.push({ type, index, value: target.value });
      });
    }
  }

  showWaiting() {
    this.note.textContent = "Starting the program…";
  }

  /** Makes way for the live page, and gives what the reader has done. */
  handOver(): Gesture[] {
    // The live page takes the focus only if the preview still has it.
    const hasFocus = this.element.matches(":focus-within");
    this.element.hidden = true;
    return this.gestures.splice(0).filter(({ type }) => hasFocus || type !== "focusin");
  }

  restore() {
    this.gestures = [];
    this.element.hidden = false;
    this.note.textContent = this.invitation;
    if (this.root) this.root.innerHTML = this.html;
  }
}
