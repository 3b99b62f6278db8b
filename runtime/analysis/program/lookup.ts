import { isLaterServerBuiltin } from "../../builtins/core-names.ts";
import type { Builtin } from "../../builtins/declare.ts";
import { type Intrinsic, isIntrinsic } from "../../builtins/intrinsics.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { Expr, FunctionNode, Group, Name, Node, Pipe, RecordType } from "../../syntax/ast.ts";
import type { Binding, Meaning, Names } from "../resolve/names.ts";
import { type CallShape, isCall, shapeOf } from "./calls.ts";

/** What a program's names and calls refer to. It needs no inference, so each pass of `ProgramAnalysis` builds on it. */
export class Lookup {
  private readonly calls = new Map<Node, CallShape>();
  private readonly middleware = new Map<Group, Pipe[]>();
  private readonly requests = new Set<Name>();
  private remoteMarkdown: Builtin | null = null;

  constructor(
    readonly names: Names,
    /** In the browser, a server fn is a call over the network, and a page's methods may wait. */
    readonly side: "server" | "browser" = "server",
  ) {}

  meaningOf(name: Name): Meaning {
    const meaning: Meaning = this.requests.has(name) ? { kind: "request" } : this.names.meaningOf(name);
    if (this.side === "server" || meaning.kind !== "builtin") return meaning;
    if (isLaterServerBuiltin(meaning.builtin)) return { kind: "unknown" };
    if (!isIntrinsic(meaning, "markdown")) return meaning;
    this.remoteMarkdown ??= { ...meaning.builtin, waits: "always", result: "html | error(str)" };
    return { kind: "builtin", builtin: this.remoteMarkdown };
  }

  callOf(node: CallShape["node"]): CallShape {
    return getOrAdd(this.calls, node, () => shapeOf(this, node));
  }

  /** The call that the node is, if it is one. */
  asCall(node: Node): CallShape | null {
    return isCall(node) ? this.callOf(node) : null;
  }

  /** The call that the node is, if it calls one of these builtins. */
  asCallOf(node: Node, ...names: Intrinsic[]): CallShape | null {
    const call = this.asCall(node);
    return isIntrinsic(call?.callee, ...names) ? call : null;
  }

  /** The middleware of a group, each as the pipe that it stands for: `auth` becomes `request | auth`. */
  middlewareOf(group: Group): Pipe[] {
    return getOrAdd(this.middleware, group, () =>
      group.middleware.map((stage): Pipe => {
        const input: Name = { kind: "name", name: "request", at: stage.at };
        this.requests.add(input);
        return { kind: "pipe", at: stage.at, input, stage };
      }),
    );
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
}
