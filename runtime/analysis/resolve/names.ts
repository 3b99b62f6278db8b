import type { Builtin } from "../../builtins/declare.ts";
import type {
  AsPattern,
  EntryPattern,
  Expr,
  FunctionNode,
  Name,
  NamePattern,
  Param,
  PathParam,
  PathRest,
  SourceFile,
  Span,
  State,
  Stmt,
  Taken,
  TypeDef,
  Use,
} from "../../syntax/ast.ts";
import type { LoadedFiles } from "./files.ts";

export type Declaration = NamePattern | AsPattern | EntryPattern | Param | State | PathParam | PathRest | FunctionNode;

/** A variable, a parameter or a named function. */
export interface Binding {
  readonly id: number;
  readonly name: string;
  /** The first declaration of the name in its scope. A repeated `let` assigns the same variable. */
  readonly declaration: Declaration;
  /** Null at the top level, in its blocks, and for a group's variables. */
  readonly owner: FunctionNode | null;
  readonly isPrivate: boolean;
  /** Set when the variable is kept outside the program, under this key, so that anything may assign it. */
  cell?: string;
  reassigned: boolean;
  /** Used inside a function other than its owner. */
  captured: boolean;
  /** The expressions that `let NAME =`, `state NAME =` and `NAME =` assign to it. */
  readonly values: Expr[];
  readonly references: Name[];
}

export type Meaning =
  | { readonly kind: "binding"; readonly binding: Binding }
  | { readonly kind: "builtin"; readonly builtin: Builtin }
  /** `db`, `math`. */
  | { readonly kind: "module" }
  | { readonly kind: "type"; readonly type: TypeDef }
  | { readonly kind: "request" }
  | { readonly kind: "unknown" };

/** What every name in a program means. It tolerates any mistake: reporting those is the checker's work. */
export class Names {
  readonly files: readonly SourceFile[];
  /** The top-level statements of every file. */
  readonly statements: readonly Stmt[];
  /** The declared types. If two have one name, this holds the first. */
  readonly types = new Map<string, TypeDef>();
  readonly meanings = new Map<Name, Meaning>();
  readonly bindings = new Map<Declaration, Binding>();
  /** Each file's own top-level names. */
  readonly topLevel = new Map<SourceFile, ReadonlyMap<string, Binding>>();
  /** Uses that may run before their variable's `let` has. */
  readonly early = new Set<Name>();
  /** The `early` uses that always run before the `let`. */
  readonly premature = new Set<Name>();
  /** Uses that only assign. */
  readonly written = new Set<Name>();
  /** Uses of a name that was taken from several files. The first is its meaning. */
  readonly ambiguous = new Map<Name, readonly Binding[]>();
  /** `db`, `math` and the other names before a builtin's dot. */
  readonly modules: ReadonlySet<string>;
  /** Uses of another file's public name that this file did not take. */
  readonly untaken = new Set<Name>();

  /** What each name of an `import js` stands for. */
  readonly imported = new Map<Taken, Builtin>();

  constructor(
    readonly loaded: LoadedFiles,
    readonly builtins: ReadonlyMap<string, Builtin>,
  ) {
    this.files = loaded.files;
    this.statements = loaded.files.flatMap((file) => file.body);
    this.modules = new Set([...builtins.keys()].filter((name) => name.includes(".")).map((name) => name.split(".")[0]));
  }

  meaningOf(name: Name): Meaning {
    return this.meanings.get(name) ?? { kind: "unknown" };
  }

  bindingOf(declaration: Declaration): Binding {
    return this.bindings.get(declaration) as Binding;
  }

  mayBeUnset(use: Name): boolean {
    return this.early.has(use);
  }

  /** The top-level variables and functions of this name, in all files. */
  topLevelNamed(name: string): Binding[] {
    return this.files.flatMap((file) => this.topLevel.get(file)?.get(name) ?? []);
  }

  fileAt(path: string): SourceFile | undefined {
    return this.files.find((file) => file.path === path);
  }

  /** The source text of a span. */
  textAt({ file, start, end }: Span): string {
    return this.fileAt(file)?.source.slice(start, end) ?? "";
  }

  fileOf(use: Use): SourceFile | null {
    return this.loaded.used.get(use) ?? null;
  }
}
