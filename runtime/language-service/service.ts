import { checkProgram } from "../analysis/check/check.ts";
import type { Span } from "../syntax/ast.ts";
import type { Diagnostic } from "../syntax/diagnostic.ts";
import { type Completion, completionsAt } from "./completion.ts";
import { type OutlineItem, outlineOf } from "./outline.ts";
import { type Hover, targetAt } from "./targets.ts";
import { type Project, View } from "./view.ts";

export type { Completion, Hover, OutlineItem, Project };

/**
 * Answers an editor's questions about one state of a program; make a new one when a file changes.
 * Offsets are UTF-16 units in a file's text without its byte order mark and with `\n` for each line break.
 */
export class LanguageService {
  private readonly view: View;

  constructor(private readonly project: Project) {
    this.view = new View(project);
  }

  /** The text that offsets count in; undefined for a file that is no part of the program. */
  textOf(path: string): string | undefined {
    return this.view.file(path)?.source;
  }

  findings(): Diagnostic[] {
    return checkProgram(this.view.typer);
  }

  hover(path: string, offset: number): Hover | null {
    return targetAt(this.view, path, offset)?.hover ?? null;
  }

  definition(path: string, offset: number): Span | null {
    return targetAt(this.view, path, offset)?.definition ?? null;
  }

  /** All that may stand for the word at the offset. The editor filters them by what is typed. */
  completions(path: string, offset: number): Completion[] {
    return completionsAt(this.project, path, this.textOf(path) ?? "", offset);
  }

  outline(path: string): OutlineItem[] {
    return outlineOf(this.view.file(path)?.body ?? []);
  }
}
