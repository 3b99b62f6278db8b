import { CORE_NAMES } from "../../builtins/core-names.ts";
import type { Builtin } from "../../builtins/declare.ts";
import { declareImport } from "../../builtins/javascript/declare-import.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { Expr, FunctionNode, Group, Name, Node, Pattern, Route, SourceFile, Stmt, Use } from "../../syntax/ast.ts";
import { isNamedFunction } from "../../syntax/nodes.ts";
import { eachChild } from "../../syntax/walk.ts";
import { eachBoundName } from "../program/patterns.ts";
import type { LoadedFiles } from "./files.ts";
import { type Binding, type Declaration, type Meaning, Names } from "./names.ts";

/**
 * When a scope's code can run: a "lambda" only after its expression was evaluated, and a "hoisted" function from the
 * start of the enclosing scope.
 */
type Boundary = "lambda" | "hoisted" | null;

class Scope {
  readonly bindings = new Map<string, Binding>();
  /** The variables whose `let` the walk has not reached yet. */
  readonly upcoming = new Set<Binding>();

  constructor(
    readonly parent: Scope | null,
    readonly file: SourceFile,
    readonly owner: FunctionNode | null,
    readonly boundary: Boundary = null,
    readonly hasRequest: boolean = parent?.hasRequest ?? false,
  ) {}

  child(owner = this.owner, boundary: Boundary = null, hasRequest = this.hasRequest): Scope {
    return new Scope(this, this.file, owner, boundary, hasRequest);
  }
}

export function resolveNames(loaded: LoadedFiles, builtins: ReadonlyMap<string, Builtin>): Names {
  return new Resolver(new Names(loaded, builtins)).run();
}

function noteAssigned(binding: Binding, value: Expr): void {
  binding.reassigned = true;
  binding.values.push(value);
}

class Resolver {
  private readonly taken = new Map<SourceFile, Map<string, Binding[]>>();
  private readonly imported = new Map<SourceFile, Map<string, Builtin>>();
  private count = 0;

  constructor(private readonly names: Names) {}

  run(): Names {
    const { names } = this;
    const scopes = names.files.map((file) => this.open(new Scope(null, file, null), file.body));
    for (const { file, bindings } of scopes) {
      names.topLevel.set(file, bindings);
      if (names.loaded.interactive) for (const binding of bindings.values()) this.keepOutside(binding, file);
    }
    for (const node of names.statements)
      if (node.kind === "typedef" && !names.types.has(node.name)) names.types.set(node.name, node);
    for (const file of names.files) this.taken.set(file, this.takenBy(file));
    for (const file of names.files) this.imported.set(file, this.importedBy(file));
    for (const scope of scopes) for (const statement of scope.file.body) this.visit(statement, scope);
    return names;
  }

  private keepOutside(binding: Binding, file: SourceFile): void {
    if (binding.declaration.kind === "function") return;
    const { main, extra } = this.names.loaded;
    binding.cell = `${file === extra ? main.path : file.path}:${binding.name}`;
    binding.reassigned = true;
  }

  /** The names that the file takes from JavaScript. They are its own, as a private function is. */
  private importedBy(file: SourceFile): Map<string, Builtin> {
    const byName = new Map<string, Builtin>();
    for (const use of file.body) {
      if (use.kind !== "use" || !use.isJavaScript) continue;
      for (const taken of use.taken ?? []) {
        // The compiler knows some builtins by name, and must not take an import for one of them.
        const name = this.names.builtins.has(taken.name) ? `js ${taken.name}` : taken.name;
        const builtin = declareImport(name, use.path, taken.original, use.isReadOnly);
        this.names.imported.set(taken, builtin);
        byName.set(taken.name, builtin);
      }
    }
    return byName;
  }

  /** Every binding that the file has taken under each name. */
  private takenBy(file: SourceFile): Map<string, Binding[]> {
    const { topLevel, loaded } = this.names;
    const taken = new Map<string, Binding[]>();
    const take = (name: string, binding: Binding | undefined) => {
      if (binding && !binding.isPrivate && !taken.get(name)?.includes(binding))
        taken.set(name, [...(taken.get(name) ?? []), binding]);
    };
    const uses = file.body.filter((statement) => statement.kind === "use");
    const offeredBy = (use: Use) => topLevel.get(loaded.used.get(use) as SourceFile) ?? new Map<string, Binding>();
    for (const use of uses) for (const { name, original } of use.taken ?? []) take(name, offeredBy(use).get(original));
    // Naming it in an `import` settles which file's is meant.
    const imported = new Set(taken.keys());
    for (const use of uses.filter((one) => one.taken === null)) {
      for (const [name, binding] of offeredBy(use)) if (!imported.has(name)) take(name, binding);
    }
    const seenWhole =
      file === loaded.extra ? [loaded.main, ...loaded.files] : file === loaded.main ? [loaded.prelude] : [];
    for (const other of seenWhole) {
      for (const [name, binding] of topLevel.get(other as SourceFile) ?? [])
        if (!taken.has(name) && other !== file) taken.set(name, [binding]);
    }
    return taken;
  }

  private declare(scope: Scope, declaration: Declaration, isPrivate = false): Binding {
    const name = declaration.name as string;
    const binding = getOrAdd(scope.bindings, name, () => ({
      id: ++this.count,
      name,
      declaration,
      owner: scope.owner,
      isPrivate,
      reassigned: false,
      captured: false,
      values: [],
      references: [],
    }));
    binding.reassigned ||= binding.declaration !== declaration && declaration.kind !== "function";
    this.names.bindings.set(declaration, binding);
    return binding;
  }

  /** Declares the scope's names up front, since a function's body can see a `let` that comes after it. */
  private open(scope: Scope, statements: readonly Stmt[]): Scope {
    const declareUpcoming = (declaration: Declaration, isPrivate: boolean) => {
      const binding = this.declare(scope, declaration, isPrivate);
      if (binding.declaration === declaration) scope.upcoming.add(binding);
    };
    for (const fn of statements.filter(isNamedFunction)) this.declare(scope, fn, fn.visibility === "private");
    for (const node of statements) {
      if (node.kind === "state") declareUpcoming(node, false);
      if (node.kind === "let")
        eachBoundName(node.pattern, 0, (name) => declareUpcoming(name, node.visibility === "private"));
    }
    return scope;
  }

  /** A pattern's defaults see the names bound before them. */
  private bind(pattern: Pattern | null, scope: Scope): void {
    if (pattern === null) return;
    const visitPart = (node: Node) => {
      if (node.kind === "entryPattern") {
        if (node.fallback) this.visit(node.fallback, scope);
        if (node.pattern) visitPart(node.pattern);
      } else {
        eachChild(node, visitPart);
      }
      if (node.kind === "namePattern" || node.kind === "asPattern" || (node.kind === "entryPattern" && node.binds)) {
        scope.upcoming.delete(this.names.bindings.get(node) ?? this.declare(scope, node));
      }
    };
    visitPart(pattern);
  }

  private visit(node: Node, scope: Scope): void {
    const { names } = this;
    switch (node.kind) {
      case "name":
        names.meanings.set(node, this.lookUp(node, scope));
        return;
      case "block": {
        const inner = this.open(scope.child(), node.body);
        for (const statement of node.body) this.visit(statement, inner);
        return;
      }
      case "let":
        this.visit(node.value, scope);
        this.bind(node.pattern, scope);
        if (node.pattern.kind === "namePattern") names.bindingOf(node.pattern).values.push(node.value);
        return;
      case "state":
        this.visit(node.value, scope);
        scope.upcoming.delete(names.bindingOf(node));
        noteAssigned(names.bindingOf(node), node.value);
        return;
      case "assign": {
        eachChild(node, (child) => this.visit(child, scope));
        if (node.target.kind === "name" && node.operator === "=") names.written.add(node.target);
        const meaning = node.target.kind === "name" ? names.meaningOf(node.target) : null;
        if (meaning?.kind === "binding") noteAssigned(meaning.binding, node.value);
        return;
      }
      case "function":
        this.visitFunction(
          node,
          scope.child(node, node.form === "lambda" ? "lambda" : "hoisted", scope.hasRequest || node.server),
        );
        return;
      case "for":
      case "arm": {
        if (node.kind === "for") this.visit(node.source, scope);
        const inner = scope.child();
        this.bind(node.pattern, inner);
        if (node.kind === "arm" && node.guard) this.visit(node.guard, inner);
        this.visit(node.body, inner);
        return;
      }
      case "route":
      case "group":
        this.visitRoute(
          node,
          scope.child(node.kind === "route" ? node.handler : null, scope.hasRequest ? null : "hoisted", true),
        );
        return;
      case "typedef":
        this.visit(node.type, scope.child(null, "hoisted"));
        return;
      default:
        eachChild(node, (child) =>
          child.kind === "name" ? names.meanings.set(child, this.lookUp(child, scope, node)) : this.visit(child, scope),
        );
    }
  }

  private visitFunction(fn: FunctionNode, scope: Scope): void {
    for (const param of fn.params) {
      if (param.fallback) this.visit(param.fallback, scope);
      this.declare(scope, param);
    }
    this.visit(fn.body, scope);
  }

  private visitRoute(node: Route | Group, scope: Scope): void {
    for (const segment of node.path.segments) if (segment.kind !== "pathText") this.declare(scope, segment);
    if (node.kind === "route") this.bind(node.query, scope);
    this.bind(node.request, scope);
    for (const part of node.kind === "route" ? [node.handler.body] : [...node.middleware, ...node.members])
      this.visit(part, scope);
  }

  private lookUp(use: Name, from: Scope, parent?: Node): Meaning {
    const { names } = this;
    const found = (binding: Binding, mayBeUnset: boolean): Meaning => {
      binding.references.push(use);
      binding.captured ||= binding.owner !== from.owner;
      if (mayBeUnset && binding.declaration.kind !== "function") names.early.add(use);
      return { kind: "binding", binding };
    };
    let crossed: Boundary = null;
    let tooEarly: Binding | undefined;
    for (let scope: Scope | null = from; scope; scope = scope.parent) {
      const binding = scope.bindings.get(use.name);
      if (binding && (crossed || !scope.upcoming.has(binding)))
        return found(binding, crossed === "hoisted" || scope.upcoming.has(binding));
      tooEarly ??= binding;
      if (use.name === "request" && scope.hasRequest && !scope.parent?.hasRequest) return { kind: "request" };
      crossed = scope.boundary ?? crossed;
    }
    const { extra, main } = names.loaded;
    const imported =
      this.imported.get(from.file)?.get(use.name) ?? (from.file === extra && this.imported.get(main)?.get(use.name));
    if (imported) return { kind: "builtin", builtin: imported };
    const taken = this.taken.get(from.file)?.get(use.name);
    if (taken && taken.length > 1) names.ambiguous.set(use, taken);
    if (taken) return found(taken[0], true);
    const type = names.types.get(use.name);
    if (type) return { kind: "type", type };
    const provided = this.builtinOrModule(use, parent);
    if (provided && (tooEarly || CORE_NAMES.has(use.name))) return provided;
    if (tooEarly) names.premature.add(use);
    if (tooEarly) return found(tooEarly, true);
    const elsewhere = names.topLevelNamed(use.name).filter(({ isPrivate }) => !isPrivate);
    if (elsewhere.length !== 1) return provided ?? { kind: "unknown" };
    if (provided && this.meansBuiltin(use, parent, elsewhere[0])) return provided;
    names.untaken.add(use);
    return found(elsewhere[0], true);
  }

  private builtinOrModule(use: Name, parent?: Node): Meaning | null {
    const builtin = this.names.builtins.get(use.name);
    if (builtin) return { kind: "builtin", builtin };
    // A module cannot be called, so `report.stats()` can only mean an entry of `report`.
    const isMethod = parent?.kind === "method" && parent.name === use;
    return this.names.modules.has(use.name) && !isMethod ? { kind: "module" } : null;
  }

  /**
   * For a name that is both a builtin outside the core and a name of another file, which this file did not import. It
   * means the builtin only if the use fits nothing else: `stats.mean(xs)`, or `error(result)` where the program's
   * `error` is no function.
   */
  private meansBuiltin(use: Name, parent: Node | undefined, { declaration, values }: Binding): boolean {
    const isFunction = declaration.kind === "function" || values.some(({ kind }) => kind === "function");
    const { builtins } = this.names;
    if (parent?.kind === "method" && parent.receiver === use) return builtins.has(`${use.name}.${parent.name.name}`);
    const isCalled = parent?.kind === "method" ? parent.name === use : parent?.kind === "call" && parent.callee === use;
    return isCalled && !isFunction;
  }
}
