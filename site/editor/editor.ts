import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap } from "@codemirror/view";
import { quillo } from "./language.ts";
import { theme } from "./theme.ts";

export interface Editing {
  readonly text: string;
  /** What a screen reader calls the editor. */
  readonly label: string;
  readonly isQuillo: boolean;
  onChange(text: string): void;
  onRun(): void;
}

export function editorState({ text, label, isQuillo, onChange, onRun }: Editing, more: Extension = []): EditorState {
  const run = () => {
    onRun();
    return true;
  };
  return EditorState.create({
    doc: text,
    extensions: [
      // Unless `more` takes it, Tab is left to the browser, and leaves the editor. Ctrl-] and Ctrl-[ indent.
      keymap.of([{ key: "Mod-Enter", run }, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
      isQuillo ? quillo : [],
      history(),
      closeBrackets(),
      bracketMatching(),
      indentOnInput(),
      indentUnit.of(/^( {4}|\t| {2})(?=\S)/m.exec(text)?.[0] ?? "    "),
      highlightSpecialChars(),
      theme,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
      more,
    ],
  });
}
