import type { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { type Example, MAIN_FILE, SCENARIO } from "#sandbox";
import { find, make } from "../dom.ts";
import { editorState } from "../editor/editor.ts";
import { Assistance } from "./assistance.ts";
import { type Documents, documentsOf, exampleOf, isQuillo } from "./documents.ts";
import { isPlainPath } from "./share.ts";
import { handleTabs, markSelected } from "./tabs.ts";

/** The files, their tabs and the editor. */
export class Workspace {
  private documents: Documents = new Map();
  /** Of the files not in view, so that each keeps its cursor and its undo history. */
  private readonly states = new Map<string, EditorState>();
  private current = MAIN_FILE;
  private readonly tabs = find("#files");
  private readonly view = new EditorView({ parent: find("#editor") });
  private readonly assistance = new Assistance(this.view, (name, offset) => this.goTo(name, offset));

  constructor(private readonly listener: { onChange(): void; onRun(): void }) {
    handleTabs(this.tabs, (tab) => this.show(tab.textContent));
    find("#remove-file").addEventListener("click", () => this.removeCurrent());
    this.handleNewFiles();
  }

  get example(): Example {
    return exampleOf(this.documents);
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
    find("#format").hidden = !isQuillo(name);
    find("#remove-file").hidden = name === MAIN_FILE;
    tab.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.assistance.underline(name);
  }

  private newState(name: string): EditorState {
    const onChange = (text: string) => {
      this.documents.set(name, text);
      this.assistance.check(this.documents);
      this.listener.onChange();
    };
    const text = this.documents.get(name) ?? "";
    const editing = { text, label: name, isQuillo: isQuillo(name), onChange, onRun: this.listener.onRun };
    return editorState(editing, [lineNumbers(), isQuillo(name) ? this.assistance.extension(name) : []]);
  }

  private goTo(name: string, offset: number) {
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
