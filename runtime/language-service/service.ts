import { checkProgram } from "../analysis/check/check.ts";
import type { Span } from "../syntax/ast.ts";
import type { Diagnostic } from "../syntax/diagnostic.ts";
import { normalise } from "../syntax/source.ts";
import { type Completion, completionsAt } from "./completion.ts";
import { type OutlineItem, outlineOf } from "./outline.ts";
import type { Edit } from "./references.ts";
import { type Renaming, Usage } from "./rename.ts";
import { type Hover, targetAt } from "./targets.ts";
import { type Project, View } from "./view.ts";

export type { Completion, Edit, Hover, OutlineItem, Project, Renaming };

export const NOT_RENAMABLE = "only a variable, function or type that the program declares can be renamed";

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

  /** The same for any file, such as one of tests that `references` leads to. */
  sourceOf(path: string): string {
    return this.textOf(path) ?? normalise(this.project.read(path) ?? "");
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

  /** Each place where the variable, function or type at the offset is named, by file and in order. */
  references(path: string, offset: number, includesDeclaration = true): Span[] {
    return Usage.at(this.project, path, offset)?.places(includesDeclaration) ?? [];
  }

  /** The edits, by file and in order. It refuses a name that would change what any name in the program means. */
  rename(path: string, offset: number, name: string): Renaming {
    return Usage.at(this.project, path, offset)?.rename(name) ?? { problem: NOT_RENAMABLE };
  }

  /**
   * All that may stand for the word at the offset. The editor filters them by what is typed, and asks again after each
   * character, since a word that has become whole has none.
   */
  completions(path: string, offset: number): Completion[] {
    return completionsAt(this.project, path, this.textOf(path) ?? "", offset);
  }

  outline(path: string): OutlineItem[] {
    return outlineOf(this.view.file(path)?.body ?? []);
  }
}
