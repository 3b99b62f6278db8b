import type { EditorView } from "@codemirror/view";
import { find } from "../dom.ts";
import { readDrafts, saveDraft } from "./drafts.ts";

const parts = new WeakMap<HTMLElement, Part>();

/** One fence of an example: the code as written, or an editor in its place. */
export class Part {
  private readonly block: HTMLElement;
  private readonly original: string;
  private readonly place: string;
  private editor: EditorView | null = null;

  private constructor(readonly element: HTMLElement) {
    this.block = find("pre", element);
    this.original = this.block.textContent;
    const id = element.parentElement?.dataset.example;
    this.place = `${id}/${[...document.querySelectorAll(`[data-example="${id}"] > .part`)].indexOf(element)}`;
  }

  static of(element: HTMLElement): Part {
    const part = parts.get(element) ?? new Part(element);
    parts.set(element, part);
    return part;
  }

  get role() {
    return this.element.dataset.role;
  }

  get text(): string {
    return `${this.editor?.state.doc.toString() ?? this.original}\n`;
  }

  get draft(): string | null {
    const draft = readDrafts()[this.place];
    return draft?.original === this.original ? draft.text : null;
  }

  async edit(onRun: () => void) {
    const { createEditor } = await import("../editor/editor.ts");
    if (this.editor) return;
    const { path } = this.element.dataset;
    this.editor = createEditor({
      text: this.draft ?? this.original,
      label: path ?? (this.role === "main" ? "Example code" : `Example ${this.role}`),
      isQuillo: path?.endsWith(".qwe") ?? true,
      onChange: (text) => saveDraft(this.place, this.original, text),
      onRun,
    });
    this.block.replaceWith(this.editor.dom);
  }

  focus() {
    this.editor?.focus();
  }

  reset() {
    saveDraft(this.place, this.original, this.original);
    this.editor?.dom.replaceWith(this.block);
    this.editor?.destroy();
    this.editor = null;
  }
}
