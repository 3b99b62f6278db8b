import type { Builtin } from "../../builtins/declare.ts";
import type {
  Assign,
  Expr,
  For,
  FunctionNode,
  Group,
  Name,
  Node,
  Param,
  Pipe,
  RecordType,
  SourceFile,
} from "../../syntax/ast.ts";
import type { Binding, Meaning, Names } from "../resolve/names.ts";
import { type CallShape, shapeOf } from "./calls.ts";
import { type Edit, findEdit, leavesAlone } from "./edits.ts";
import { Inference } from "./inference.ts";
import { ANY, type Kinds } from "./kinds.ts";
import { type Survey, survey } from "./survey.ts";
import { DEFAULTS, findWaits, LOCALE } from "./waits.ts";

/** What the emitter must know of how a program runs: who calls what, the kinds of values, and what may wait. */
export class ProgramAnalysis {
  readonly facts: Survey;
  private readonly calls = new Map<Node, CallShape>();
  private readonly middleware = new Map<Group, Pipe[]>();
  private readonly requests = new Set<Name>();
  private readonly inference: Inference;
  private readonly waiting: ReadonlySet<unknown>;
  private readonly edits = new Map<Assign, Edit>();
  private readonly edited = new Set<Binding>();
  private readonly grids = new Set<Binding>();
  private remoteMarkdown: Builtin | null = null;

  constructor(
    readonly names: Names,
    /** In the browser, a server fn is a call over the network, and a page's methods may wait. */
    readonly side: "server" | "browser" = "server",
  ) {
    this.facts = survey(this);
    this.inference = new Inference(this);
    this.inference.run();
    this.waiting = findWaits(this);
    for (const assignment of this.facts.assignments) {
      const edit = findEdit(this, assignment);
      if (!edit) continue;
      this.edits.set(assignment, edit);
      this.edited.add(edit.binding);
      if (edit.ofRow) this.grids.add(edit.binding);
    }
  }

  meaningOf(name: Name): Meaning {
    const meaning: Meaning = this.requests.has(name) ? { kind: "request" } : this.names.meaningOf(name);
    if (this.side === "server" || meaning.kind !== "builtin" || meaning.builtin.name !== "markdown") return meaning;
    this.remoteMarkdown ??= { ...meaning.builtin, waits: "always", signature: "(str, map?=) -> html | error(str)" };
    return { kind: "builtin", builtin: this.remoteMarkdown };
  }

  callOf(node: CallShape["node"]): CallShape {
    const call = this.calls.get(node) ?? shapeOf(this, node);
    this.calls.set(node, call);
    return call;
  }

  /** Each of a group's middleware as the expression `request | m`. */
  middlewareOf(group: Group): Pipe[] {
    const pipes =
      this.middleware.get(group) ??
      group.middleware.map((stage): Pipe => {
        const input: Name = { kind: "name", name: "request", at: stage.at };
        this.requests.add(input);
        return { kind: "pipe", at: stage.at, input, stage };
      });
    this.middleware.set(group, pipes);
    return pipes;
  }

  memberOf(module: string, name: string): Builtin | undefined {
    return this.names.builtins.get(`${module}.${name}`);
  }

  membersOf(module: string): Builtin[] {
    return [...this.names.builtins.values()].filter(({ name }) => name.startsWith(`${module}.`));
  }

  bindingOf(node: Expr): Binding | null {
    const meaning = node.kind === "name" ? this.meaningOf(node) : null;
    return meaning?.kind === "binding" ? meaning.binding : null;
  }

  /** The variable or parameter that an expression names. */
  variableOf(node: Expr): Binding | null {
    const binding = this.bindingOf(node);
    return binding?.declaration.kind === "function" ? null : binding;
  }

  /** The `fn`, view or component that an expression names. */
  namedFunctionOf(node: Expr): FunctionNode | null {
    const binding = this.bindingOf(node);
    return binding?.declaration.kind === "function" && !binding.reassigned ? binding.declaration : null;
  }

  /** The lambda that an expression is, or names through a variable that never holds anything else. */
  lambdaOf(node: Expr): FunctionNode | null {
    if (node.kind === "function") return node;
    const binding = this.bindingOf(node);
    const [only] = binding && !binding.reassigned ? binding.values : [];
    return only?.kind === "function" && binding?.declaration.kind === "namePattern" ? only : null;
  }

  /** The record that a type's name stands for, through any aliases. */
  recordOf(name: string, seen: readonly string[] = []): RecordType | null {
    const type = seen.includes(name) ? undefined : this.names.types.get(name)?.type;
    if (type?.kind === "namedType") return this.recordOf(type.name, [...seen, name]);
    return type?.kind === "recordType" ? type : null;
  }

  /** Whether it can be called through a function value, and so with anything. */
  isValue(fn: FunctionNode): boolean {
    return fn.name === null || fn.tool || fn.server || this.facts.usedAsValue.has(fn);
  }

  /** A top-level variable that `live` loaders follow. */
  isLive(binding: Binding): boolean {
    return this.side === "server" && this.facts.builtins.has("live") && binding.owner === null && binding.reassigned;
  }

  kindsOf(node: Expr): Kinds {
    return this.inference.expressions.get(node) ?? ANY;
  }

  variableKinds(binding: Binding): Kinds {
    return this.inference.known(binding);
  }

  /** Before its annotation is tested. */
  argumentKinds(param: Param): Kinds {
    return this.inference.known(param);
  }

  resultKinds(fn: FunctionNode): Kinds {
    return this.inference.known(fn);
  }

  roundKinds(node: For): Kinds {
    return this.inference.rounds.get(node) ?? ANY;
  }

  waits(code: FunctionNode | SourceFile): boolean {
    // There a component's tag only describes it, and its body runs later.
    if (this.side === "browser" && code.kind === "function" && code.form === "component") return false;
    return this.waiting.has(code);
  }

  /** Whether finding the current locale may wait. */
  get localeWaits(): boolean {
    return this.waiting.has(LOCALE);
  }

  /** Whether some record field's default may wait. */
  get defaultsWait(): boolean {
    return this.waiting.has(DEFAULTS);
  }

  editOf(node: Assign): Edit | undefined {
    return this.edits.get(node);
  }

  isEdited(binding: Binding): boolean {
    return this.edited.has(binding);
  }

  /** An edited variable whose rows are edited too. */
  isGrid(binding: Binding): boolean {
    return this.grids.has(binding);
  }

  leavesAlone(nodes: readonly Expr[], binding: Binding): boolean {
    return leavesAlone(this, nodes, binding);
  }
}
