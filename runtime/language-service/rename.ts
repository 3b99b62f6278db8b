// References and rename, over a program, its files of tests, and the scripts that share a file with it.

import { isTestFile, loadFiles } from "../analysis/resolve/files.ts";
import type { Names } from "../analysis/resolve/names.ts";
import { resolveNames } from "../analysis/resolve/resolve.ts";
import type { Span } from "../syntax/ast.ts";
import { scan } from "../syntax/lexer.ts";
import { Source } from "../syntax/source.ts";
import { isTypeName } from "../syntax/words.ts";
import { declaredAt, type Edit, type Mention, mentionsIn } from "./references.ts";
import { type Project, withTexts } from "./view.ts";

export type Renaming = { readonly edits: readonly Edit[] } | { readonly problem: string };

const MAIN_FILE = "main.qwe";

const namesOf = (project: Project) => resolveNames(loadFiles(project, project.read), project.builtins);

interface Program {
  readonly project: Project;
  readonly names: Names;
}

const programOf = (project: Project): Program => ({ project, names: namesOf(project) });

const holdsFile = ({ names }: Program, path: string) => names.fileAt(path) !== undefined;

/** A file of tests is compiled with the main file. Any other that the program does not use is a program of its own. */
function projectAround(project: Project, path: string): Project {
  if (!isTestFile(path)) return { ...project, main: path, extra: undefined };
  const main = project.read(MAIN_FILE) === null ? project.main : MAIN_FILE;
  return { ...project, main, extra: { path, text: project.read(path) ?? "" } };
}

const placeKey = ({ file, start, end }: Span) => `${file}:${start}:${end}`;

const distinct = <T extends { at: Span }>(items: readonly T[]): T[] =>
  [...new Map(items.map((item) => [placeKey(item.at), item])).values()].sort(
    ({ at: a }, { at: b }) => a.file.localeCompare(b.file) || a.start - b.start || a.end - b.end,
  );

/** A fingerprint of what every name refers to. A rename is safe if it leaves this unchanged. */
function meaningsOf(names: Names): string {
  const types = [...names.types.values()];
  const uses = [...names.meanings].map(([use, meaning]) => {
    if (meaning.kind === "binding") return `${meaning.binding.id}${names.ambiguous.has(use) ? "?" : ""}`;
    return meaning.kind === "type" ? `type ${types.indexOf(meaning.type)}` : meaning.kind;
  });
  return [
    ...uses,
    ...[...names.bindings.values()].map(({ id }) => id),
    types.length,
    names.loaded.diagnostics.length,
  ].join();
}

function edited(names: Names, edits: readonly Edit[]): Map<string, string> {
  const texts = new Map(names.files.map(({ path, source }) => [path, source]));
  for (const { at, text } of edits.toReversed()) {
    const source = texts.get(at.file);
    if (source !== undefined) texts.set(at.file, source.slice(0, at.start) + text + source.slice(at.end));
  }
  return texts;
}

/** The name under a cursor, and everywhere else that it is written. */
export class Usage {
  private constructor(
    private readonly programs: readonly Program[],
    readonly chosen: Mention,
    readonly mentions: readonly Mention[],
  ) {}

  /** Null unless the cursor is on something that the program declares. */
  static at(project: Project, path: string, offset: number): Usage | null {
    const own = programOf(project);
    const chosen = mentionsIn(own.names).findLast(
      ({ at }) => at.file === path && at.start <= offset && offset <= at.end,
    );
    if (!chosen) return null;
    const declaration = declaredAt(chosen.subject);
    const others = (project.neighbours?.() ?? [])
      .filter((other) => !holdsFile(own, other))
      .map((other) => programOf(projectAround(project, other)));
    const programs = [own, ...others.filter((program) => holdsFile(program, declaration.file))];
    const mentions = programs.flatMap(({ names }) => mentionsIn(names));
    const key = placeKey(declaration);
    return new Usage(
      programs,
      chosen,
      mentions.filter(({ subject }) => placeKey(declaredAt(subject)) === key),
    );
  }

  places(includesDeclaration: boolean): Span[] {
    return distinct(this.mentions.filter(({ declares }) => includesDeclaration || !declares)).map(({ at }) => at);
  }

  rename(to: string): Renaming {
    const { chosen, programs } = this;
    if (to === chosen.name) return { edits: [] };
    const problem = this.refusal(to);
    if (problem) return { problem };
    // The alias `b` of `import f use a as b` is renamed in its own file only, and apart from `a`.
    const isAlias = chosen.name !== chosen.subject.name;
    const renamed = this.mentions.filter(
      ({ name, at }) => name === chosen.name && (!isAlias || at.file === chosen.at.file),
    );
    const edits = distinct(renamed.map((mention) => this.editOf(mention, to)));
    const isSame = programs.every(
      ({ project, names }) => meaningsOf(names) === meaningsOf(namesOf(withTexts(project, edited(names, edits)))),
    );
    return isSame
      ? { edits }
      : { problem: `\`${to}\` already means something where \`${chosen.name}\` is used, or cannot stand there` };
  }

  private editOf({ at, rewrite }: Mention, to: string): Edit {
    // A view that passes its own parameter on, as in `<Tree {depth}/>`, has both sides of the shorthand renamed.
    const isBothSides =
      rewrite &&
      this.mentions.some(
        (other) => placeKey(other.at) === placeKey(at) && other.rewrite?.(to).text !== rewrite(to).text,
      );
    return rewrite && !isBothSides ? rewrite(to) : { at, text: to };
  }

  private refusal(to: string): string | null {
    const { subject, name } = this.chosen;
    const token = scan(new Source("", to), 0);
    if (token.tag !== "name" || token.text !== to || to === "_") return `\`${to}\` cannot be a name`;
    const broken = this.programs.flatMap(({ names }) => names.loaded.diagnostics)[0];
    if (broken)
      return `mend the syntax error at ${broken.at.file}:${broken.at.line} first: it may hide a use of \`${name}\``;
    if ("kind" in subject) return isTypeName(to) ? null : "a type's name starts with a capital and has a small letter";
    const takesBody =
      subject.declaration.kind === "param" && subject.owner?.form !== "lambda" && subject.owner?.form !== "fn";
    return takesBody && [name, to].includes("children")
      ? "`children` is the name under which a view gets its body"
      : null;
  }
}
