// Tints the lines at which the last run failed. A mark follows its line, and goes when that line is edited.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

const setLines = StateEffect.define<readonly number[]>();
const failedLine = Decoration.line({ class: "cm-failedLine" });

export const failureMarks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, changes, startState, newDoc }) {
    const lines = effects.find((effect) => effect.is(setLines))?.value as readonly number[] | undefined;
    if (lines) {
      const present = lines.filter((line) => line >= 1 && line <= newDoc.lines);
      return Decoration.set(
        present.map((line) => failedLine.range(newDoc.line(line).from)),
        true,
      );
    }
    const isUntouched = (start: number) => !changes.touchesRange(start, startState.doc.lineAt(start).to);
    return marks.update({ filter: isUntouched }).map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Replaces the marks of an editor that has `failureMarks`. Lines count from 1. */
export const markFailures = (view: EditorView, lines: readonly number[]): void =>
  view.dispatch({ effects: setLines.of(lines) });
