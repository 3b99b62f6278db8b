import type { Pages } from "../analysis/components/pages.ts";
import type { ProgramAnalysis } from "../analysis/program/analysis.ts";
import type { Binding, Names } from "../analysis/resolve/names.ts";
import type { Builtin } from "../builtins/declare.ts";
import { getOrAdd } from "../context/maps.ts";
import type { Site } from "../context/running.ts";
import type { TableShape } from "../context/sql-inspection.ts";
import type { Expr, FunctionNode, SourceFile, Span } from "../syntax/ast.ts";
import type { HelperName } from "./helpers.ts";
import type { Operand, Writer } from "./operand.ts";

export interface EmitOptions {
  readonly maxCallDepth: number;
  /** What root-relative addresses in markup gain: "" or "/p". */
  readonly base: string;
  /** Makes the browser's code call the page's `quilloLoopGuard(file, line)` as it works, which may throw to end a loop. */
  readonly guardsLoops?: boolean;
  /** The database's tables, as far as the check could learn them. */
  readonly tables: readonly TableShape[];
}

/** Where the browser's code differs from the server's. Each gives null, or false, to leave the case to the emitter. */
export interface Overrides {
  expression(body: Writer, node: Expr): Operand | null;
  read(body: Writer, binding: Binding): Operand | null;
  store(body: Writer, binding: Binding, value: Operand): boolean;
  /** Declares a named function's direct entry. */
  entry(fn: FunctionNode, name: string): string | null;
}

/** The script being written: what its functions share, and a record of what they use. */
export class Unit {
  /** Null for the server. */
  readonly overrides: Overrides | null = null;
  readonly helpers = new Set<HelperName>();
  readonly builtins = new Map<Builtin, string>();
  readonly sites: Site[] = [];
  /** Declarations at the top of the script, each after those that it needs at once. */
  readonly constants: string[] = [];
  /** Statements that run when all constants exist. */
  readonly completions: string[] = [];
  /** Expressions that were evaluated ahead of their turn, each with the value that stands for it then. */
  readonly evaluated = new Map<Expr, Operand>();
  readonly names: Names;
  readonly maxCallDepth: number;
  readonly base: string;
  readonly tables: readonly TableShape[];
  private readonly siteIndexes = new Map<string, number>();
  private readonly made = new Map<unknown, string>();
  private count = 0;

  constructor(
    readonly analysis: ProgramAnalysis,
    readonly pages: Pages,
    options: EmitOptions,
  ) {
    this.names = analysis.names;
    this.maxCallDepth = options.maxCallDepth;
    this.base = options.base;
    this.tables = options.tables;
  }

  get isForBrowser(): boolean {
    return this.analysis.side === "browser";
  }

  /** Requests have a compute limit, and they and jobs have a memory limit. A script does not count its work. */
  get isMetered(): boolean {
    return this.analysis.facts.answersRequests || this.analysis.facts.runsWorkLater;
  }

  get guardsLoops(): boolean {
    return false;
  }

  /** Whether this code may run in a transaction, or be given the error of a query. */
  get usesDatabase(): boolean {
    return !this.isForBrowser && this.analysis.facts.usesDatabase;
  }

  freshName(prefix: string): string {
    return `${prefix}${++this.count}`;
  }

  helper(name: HelperName): string {
    this.helpers.add(name);
    return name;
  }

  /** The variable that holds a builtin's code, or a constant's value. */
  builtin(builtin: Builtin): string {
    const newName = () => (builtin.imported ? `$js$${this.builtins.size}` : `$${builtin.name.replace(".", "$")}`);
    return getOrAdd(this.builtins, builtin, newName);
  }

  site({ file, line }: Span, builtin?: string): number {
    const key = `${line} ${builtin} ${file}`;
    return getOrAdd(this.siteIndexes, key, () => this.sites.push({ file, line, builtin }) - 1);
  }

  /** A name for `js`, which is evaluated once, at load. */
  constant(js: string): string {
    return this.once(js, () => js);
  }

  /** Like `constant`, for code that is made once for each key. `make` and `complete` may ask for the same key again. */
  once(key: unknown, make: () => string, complete?: (name: string) => string): string {
    let name = this.made.get(key);
    if (name === undefined) {
      name = this.freshName("k");
      this.made.set(key, name);
      this.constants.push(`const ${name}=${make()};`);
      if (complete) this.completions.push(complete(name));
    }
    return name;
  }

  /** The function that runs a file's top level, the first time it is called. */
  fileFunction(file: SourceFile): string {
    return `file${this.names.files.indexOf(file)}`;
  }
}
