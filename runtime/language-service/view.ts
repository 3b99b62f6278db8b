import { Typer } from "../analysis/check/typer.ts";
import { KnownDatabase, type SchemaHost } from "../analysis/database/known-database.ts";
import { ProgramAnalysis } from "../analysis/program/analysis.ts";
import { type Entries, loadFiles } from "../analysis/resolve/files.ts";
import { resolveNames } from "../analysis/resolve/resolve.ts";
import type { Builtin } from "../builtins/declare.ts";
import type { Node, SourceFile } from "../syntax/ast.ts";
import { children } from "../syntax/walk.ts";

export interface Project extends Entries, Partial<Omit<SchemaHost, "readSource">> {
  /** A file's text, by its path from the main file's folder; null if there is none. */
  read(path: string): string | null;
  readonly builtins: ReadonlyMap<string, Builtin>;
  /** The paths of the source files around the program. References and rename look into its tests and scripts as well. */
  neighbours?(): readonly string[];
}

/** The project with other texts in some of its files. */
export function withTexts(project: Project, texts: ReadonlyMap<string, string>): Project {
  const given = (file: Project["extra"]) => file && { path: file.path, text: texts.get(file.path) ?? file.text };
  const read = (path: string) => texts.get(path) ?? project.read(path);
  return { ...project, prelude: given(project.prelude), extra: given(project.extra), read };
}

/** A project, analysed. */
export class View {
  readonly analysis: ProgramAnalysis;
  private madeTyper: Typer | null = null;

  constructor(private readonly project: Project) {
    this.analysis = new ProgramAnalysis(resolveNames(loadFiles(project, project.read), project.builtins));
  }

  get database(): KnownDatabase {
    return this.typer.database;
  }

  get typer(): Typer {
    const { analysis, project } = this;
    this.madeTyper ??= new Typer(analysis, new KnownDatabase(analysis, { ...project, readSource: project.read }));
    return this.madeTyper;
  }

  file(path: string): SourceFile | undefined {
    return this.analysis.names.fileAt(path);
  }

  /** The nodes that hold an offset, the file first. */
  nodesAt(path: string, offset: number): Node[] {
    const nodes: Node[] = [];
    const holds = ({ at }: Node) => at.start <= offset && offset <= at.end;
    for (let node: Node | undefined = this.file(path); node; node = children(node).findLast(holds)) nodes.push(node);
    return nodes;
  }
}
