import { Typer } from "../analysis/check/typer.ts";
import { ProgramAnalysis } from "../analysis/program/analysis.ts";
import { type Entries, loadFiles } from "../analysis/resolve/files.ts";
import { resolveNames } from "../analysis/resolve/resolve.ts";
import type { Builtin } from "../builtins/declare.ts";
import type { Node, SourceFile } from "../syntax/ast.ts";
import { children } from "../syntax/walk.ts";

export interface Project extends Entries {
  /** A file's text, by its path from the main file's folder; null if there is none. */
  read(path: string): string | null;
  readonly builtins: ReadonlyMap<string, Builtin>;
}

/** A project, analysed. */
export class View {
  readonly analysis: ProgramAnalysis;
  private madeTyper: Typer | null = null;

  constructor(project: Project) {
    this.analysis = new ProgramAnalysis(resolveNames(loadFiles(project, project.read), project.builtins));
  }

  get typer(): Typer {
    this.madeTyper ??= new Typer(this.analysis);
    return this.madeTyper;
  }

  file(path: string): SourceFile | undefined {
    return this.analysis.names.files.find((file) => file.path === path);
  }

  /** The nodes that hold an offset, the file first. */
  nodesAt(path: string, offset: number): Node[] {
    const nodes: Node[] = [];
    const holds = ({ at }: Node) => at.start <= offset && offset <= at.end;
    for (let node: Node | undefined = this.file(path); node; node = children(node).findLast(holds)) nodes.push(node);
    return nodes;
  }
}
