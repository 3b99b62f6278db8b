import { indentWithTab } from "@codemirror/commands";
import { openSearchPanel, search, searchKeymap } from "@codemirror/search";
import type { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { type Example, MAIN_FILE, SCENARIO } from "#sandbox";
import { find, make } from "../dom.ts";
import { editorState } from "../editor/editor.ts";
import type { Place } from "../examples/places.ts";
import { Assistance } from "./assistance.ts";
import { type Documents, documentsOf, exampleOf, isQuillo } from "./documents.ts";
import type { FailureListener } from "./output-pane.ts";
import { isPlainPath } from "./share.ts";
import { handleTabs, markSelected } from "./tabs.ts";

const WAY_OUT_MS = 10_000;

/** The way out that `#editor-keys` states. CodeMirror's own is lost if Escape also closes a list or drops a selection. */
const escapeThenTabLeaves = EditorView.domEventObservers({
  keydown({ key }, view) {
    if (key === "Escape") view.setTabFocusMode(WAY_OUT_MS);
  },
});

/** The files, their tabs and the editor. */
export class Workspace implements FailureListener {
  private documents: Documents = new Map();
  /** Of the files not in view, so that each keeps its cursor and its undo history. */
  private readonly states = new Map<string, EditorState>();
  private current = MAIN_FILE;
  private readonly tabs = find("#files");
  private readonly view = new EditorView({ parent: find("#editor") });
  private readonly assistance = new Assistance(this.view, (name, offset) => this.moveCursor(name, offset));

  constructor(private readonly listener: { onChange(): void; onRun(): void; tell(text: string): void }) {
    handleTabs(this.tabs, (tab) => this.show(tab.textContent));
    find("#remove-file").addEventListener("click", () => this.removeCurrent());
    find("#find").addEventListener("click", () => openSearchPanel(this.view));
    find("#rename").addEventListener("click", () => this.rename());
    this.handleNewFiles();
  }

  get example(): Example {
    return exampleOf(this.documents);
  }

  get showsMigration(): boolean {
    return this.current.endsWith(".sql");
  }

  load(example: Example) {
    this.documents = documentsOf(example);
    this.states.clear();
    this.listFiles(MAIN_FILE);
  }

  /** Formats the file in view, as one step of its undo history. Gives the reason if it cannot. */
  async format(): Promise<string | null> {
    const { doc, selection } = this.view.state;
    const formatted = await this.assistance.format(doc.toString());
    if (!("text" in formatted)) return `This file cannot be formatted: ${formatted.problems[0].message}`;
    // What was typed while the formatter worked must not be overwritten.
    if (this.view.state.doc !== doc || formatted.text === doc.toString()) return null;
    this.view.dispatch({
      changes: { from: 0, to: doc.length, insert: formatted.text },
      selection: { anchor: Math.min(selection.main.head, formatted.text.length) },
    });
    return null;
  }

  hasErrors(): Promise<boolean> {
    return this.assistance.hasErrors();
  }

  onFailure(place: Place, text: string) {
    const span = this.spanOf(place);
    if (span) this.assistance.markFailure({ ...place, ...span, level: "error", text });
  }

  clearFailures() {
    this.assistance.clearFailures();
  }

  goTo(place: Place) {
    const span = this.spanOf(place);
    if (span) this.moveCursor(place.file, span.start);
  }

  private stateOf(name: string): EditorState {
    return name === this.current ? this.view.state : (this.states.get(name) ?? this.newState(name));
  }

  private spanOf({ file, line }: Place) {
    const doc = this.documents.has(file) ? this.stateOf(file).doc : null;
    if (doc === null || line < 1 || line > doc.lines) return null;
    const { from, to, text } = doc.line(line);
    return { start: from + text.length - text.trimStart().length, end: to };
  }

  /** Renames what is under the cursor, in every file. */
  private async rename() {
    const { state } = this.view;
    const word = state.wordAt(state.selection.main.head);
    const to = word && prompt("The new name", state.sliceDoc(word.from, word.to))?.trim();
    if (!word) return this.listener.tell("Put the cursor on the name to change.");
    if (!to) return;
    const renaming = await this.assistance.rename(this.current, word.from, to);
    if ("problem" in renaming) return this.listener.tell(`It was not renamed: ${renaming.problem}.`);
    if (this.view.state.doc !== state.doc) return;
    for (const name of new Set(renaming.edits.map(({ at }) => at.file))) {
      const edits = renaming.edits.filter(({ at }) => at.file === name);
      const changes = edits.map(({ at, text }) => ({ from: at.start, to: at.end, insert: text }));
      const transaction = this.stateOf(name).update({ changes });
      this.documents.set(name, transaction.newDoc.toString());
      if (name === this.current) this.view.dispatch(transaction);
      else this.states.set(name, transaction.state);
    }
    this.changed();
    this.view.focus();
  }

  private changed() {
    this.assistance.check(this.documents);
    this.listener.onChange();
  }

  private listFiles(shown: string) {
    const tab = (name: string) => make("button", { type: "button", role: "tab", "aria-controls": "editor" }, name);
    this.tabs.replaceChildren(...[...this.documents.keys()].map(tab));
    this.display(shown);
    this.assistance.check(this.documents);
  }

  private show(name: string) {
    this.states.set(this.current, this.view.state);
    this.display(name);
  }

  private display(name: string) {
    this.current = name;
    this.view.setState(this.states.get(name) ?? this.newState(name));
    const tab = this.tabs.children[[...this.documents.keys()].indexOf(name)] as HTMLElement;
    markSelected(this.tabs, tab);
    for (const tool of ["#format", "#rename"]) find(tool).hidden = !isQuillo(name);
    find("#remove-file").hidden = name === MAIN_FILE;
    // Only the strip moves. `scrollIntoView` would move the page too.
    this.tabs.scrollLeft += tab.getBoundingClientRect().right - this.tabs.getBoundingClientRect().right;
    this.assistance.underline(name);
  }

  private newState(name: string): EditorState {
    const onChange = (text: string) => {
      this.documents.set(name, text);
      this.changed();
    };
    const text = this.documents.get(name) ?? "";
    const editing = { text, label: name, isQuillo: isQuillo(name), onChange, onRun: this.listener.onRun };
    const rename = () => {
      void this.rename();
      return true;
    };
    return editorState(editing, [
      lineNumbers(),
      search({ top: true }),
      escapeThenTabLeaves,
      keymap.of([indentWithTab, ...searchKeymap, { key: "F2", run: rename }]),
      EditorView.contentAttributes.of({ "aria-describedby": "editor-keys" }),
      isQuillo(name) ? this.assistance.extension(name) : [],
    ]);
  }

  private moveCursor(name: string, offset: number) {
    this.show(name);
    this.view.dispatch({ selection: { anchor: Math.min(offset, this.view.state.doc.length) }, scrollIntoView: true });
    this.view.focus();
  }

  private add(name: string) {
    this.states.set(this.current, this.view.state);
    if (!this.documents.has(name)) this.documents.set(name, "");
    this.listFiles(name);
    this.view.focus();
    this.listener.onChange();
  }

  private removeCurrent() {
    if (this.view.state.doc.length > 0 && !confirm(`Remove ${this.current} and what is in it?`)) return;
    this.documents.delete(this.current);
    this.states.delete(this.current);
    this.listFiles(MAIN_FILE);
    this.view.focus();
    this.listener.onChange();
  }

  private handleNewFiles() {
    const dialog = find<HTMLDialogElement>("#new-file");
    const input = find<HTMLInputElement>("input", dialog);
    find("#add-file").addEventListener("click", () => {
      input.value = "";
      dialog.returnValue = "";
      dialog.showModal();
    });
    input.addEventListener("input", () => {
      input.setCustomValidity(
        isPlainPath(input.value.trim()) ? "" : "Write a path inside the program's folder, such as lib/views.qwe.",
      );
    });
    dialog.addEventListener("close", () => {
      if (dialog.returnValue === "file") this.add(input.value.trim());
      if (dialog.returnValue === "scenario") this.add(SCENARIO);
    });
  }
}
