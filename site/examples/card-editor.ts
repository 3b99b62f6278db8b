// The editor as it stands in an example's card, under the site's header and the card's toolbar.

import { EditorView, lineNumbers } from "@codemirror/view";
import { type Editing, editorState } from "../editor/editor.ts";
import { failureMarks, markFailures } from "../editor/failure-marks.ts";

/** Kept between the caret and whatever ends the room for it, in pixels. */
const MARGIN = 12;

export class CardEditor {
  private readonly view: EditorView;

  constructor(
    private readonly card: HTMLElement,
    editing: Editing,
  ) {
    const margins = EditorView.scrollMargins.of(() => ({ top: this.coveredHeight + MARGIN, bottom: MARGIN }));
    this.view = new EditorView({ state: editorState(editing, [lineNumbers(), failureMarks, margins]) });
  }

  /** How much of the window's top the sticky bars can cover. */
  private get coveredHeight(): number {
    const bar = this.card.querySelector<HTMLElement>(".bar");
    if (bar) return Number.parseFloat(getComputedStyle(bar).top) + bar.offsetHeight;
    return Number.parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
  }

  get element(): HTMLElement {
    return this.view.dom;
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** At that line. Without one, the caret stays where it is if that is in sight, and else goes to the first line that is. */
  focus(line?: number) {
    const { view } = this;
    const { doc, selection } = view.state;
    let anchor = line === undefined ? selection.main.head : doc.line(Math.min(line, doc.lines)).to;
    if (line === undefined) {
      view.coordsAtPos(0); // Makes a new editor measure its lines.
      const first = view.lineBlockAtHeight(this.coveredHeight + MARGIN + view.defaultLineHeight - view.documentTop);
      const last = view.lineBlockAtHeight(innerHeight - view.documentTop);
      if (anchor < first.from || anchor > last.to) anchor = first.from;
    }
    view.focus();
    view.dispatch({ selection: { anchor }, scrollIntoView: true });
  }

  markFailures(lines: readonly number[]) {
    markFailures(this.view, lines);
  }

  destroy() {
    this.view.destroy();
  }
}
