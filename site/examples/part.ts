import { MAIN_FILE } from "#sandbox";
import { find } from "../dom.ts";
import type { CardEditor } from "./card-editor.ts";
import { readDrafts, saveDraft } from "./drafts.ts";

const parts = new WeakMap<HTMLElement, Part>();

/** One fence of an example: the code as written, or an editor in its place. */
export class Part {
  readonly original: string;
  private readonly block: HTMLElement;
  private readonly place: string;
  private editor: CardEditor | null = null;
  /** The edit that was kept over a reload. It counts at once, though its editor has yet to load. */
  private restored: string | null;

  private constructor(readonly element: HTMLElement) {
    this.block = find("pre", element);
    this.original = this.block.textContent;
    const id = this.card.dataset.example;
    this.place = `${id}/${[...document.querySelectorAll(`[data-example="${id}"] > .part`)].indexOf(element)}`;
    const draft = readDrafts()[this.place];
    this.restored = draft?.original === this.original ? draft.text : null;
  }

  static of(element: HTMLElement): Part {
    const part = parts.get(element) ?? new Part(element);
    parts.set(element, part);
    return part;
  }

  get card() {
    return this.element.parentElement as HTMLElement;
  }

  get role() {
    return this.element.dataset.role as string;
  }

  /** What messages call it. */
  get file(): string {
    return this.element.dataset.path ?? (this.role === "main" ? MAIN_FILE : this.role);
  }

  get text(): string {
    return this.editor?.text ?? this.restored ?? this.original;
  }

  /** The text for a main.qwe of the reader's own: a setup loses the lines that work only in a test. */
  get portableText(): string {
    return (this.text === this.original ? this.element.dataset.portable : undefined) ?? `${this.text}\n`;
  }

  get hasDraft(): boolean {
    return this.restored !== null;
  }

  edit(Editor: typeof CardEditor, { onChange, onRun }: { onChange(): void; onRun(): void }) {
    if (this.editor) return;
    const { path } = this.element.dataset;
    this.editor = new Editor(this.card, {
      text: this.text,
      label: path ?? (this.role === "main" ? "Example code" : `Example ${this.role}`),
      isQuillo: path?.endsWith(".qwe") ?? true,
      onChange: (text) => {
        saveDraft(this.place, this.original, text);
        onChange();
      },
      onRun,
    });
    this.block.replaceWith(this.editor.element);
  }

  /** At that line, or else at the first one in sight. */
  focus(line?: number) {
    if (this.element instanceof HTMLDetailsElement) this.element.open = true;
    this.editor?.focus(line);
  }

  markFailures(lines: readonly number[]) {
    this.editor?.markFailures(lines);
  }

  reset() {
    saveDraft(this.place, this.original, this.original);
    this.editor?.element.replaceWith(this.block);
    this.editor?.destroy();
    this.editor = null;
    this.restored = null;
  }
}
