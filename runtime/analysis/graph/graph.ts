import type { Builtin } from "../../builtins/declare.ts";
import { type Intrinsic, intrinsicOf } from "../../builtins/intrinsics.ts";
import type { Expr, FunctionNode, Group, Node, SourceFile, Span, TypeDef } from "../../syntax/ast.ts";
import type { CallShape } from "../program/calls.ts";
import type { Binding } from "../resolve/names.ts";

/** Whatever has code of its own. A route's is its handler, a group's its middleware, and a type's its fields' defaults. */
export type Code = FunctionNode | SourceFile | Group | TypeDef;

/** Any function value that is not known where it is called. */
export const UNKNOWN_FUNCTION = { kind: "unknown" } as const;
export const REQUEST = { kind: "request" } as const;

export type Vertex = Code | Binding | Builtin | typeof UNKNOWN_FUNCTION | typeof REQUEST;

export type Label =
  /** `f(x)`, `<View/>`, `use file`, or a type whose defaults may run. */
  | "call"
  /** `map(xs, f)`, or `twice(f)` where `twice` calls its parameter: `f` runs before the call returns. */
  | "callback"
  /** `every(1000, f)`: the builtin keeps `f`, to call after it has returned. */
  | "later"
  /** A function is named or written without being called there. */
  | "value"
  /** A variable of a file's top level or of a group, or `request`. */
  | "read"
  | "assign"
  /** From a route or a group to the group around it. */
  | "middleware"
  /** From a variable to a function whose result it holds. */
  | "result"
  /** `x.f()` where `x` may be a map, though no map in the program's text has a function under `f`. */
  | "entry"
  /** From `UNKNOWN_FUNCTION` to each function that it may be. */
  | "escape";

export interface Edge {
  readonly from: Vertex;
  readonly to: Vertex;
  readonly label: Label;
  /** The call, tag or name that makes the edge. */
  readonly node: Node;
  readonly at: Span;
  /** For a "call", with the arguments that `to` gets. For a "callback" or "later", the call that is handed `to`. */
  readonly call: CallShape | null;
  /** For a function that is handed to a builtin, how it is written there and which argument it is in. */
  readonly argument?: { readonly value: Expr; readonly index: number };
}

export const isBuiltin = (vertex: Vertex | null): vertex is Builtin => vertex !== null && "summary" in vertex;
export const isVariable = (vertex: Vertex | null): vertex is Binding => vertex !== null && "declaration" in vertex;
export const isFunction = (vertex: Vertex | null): vertex is FunctionNode => vertex !== null && "form" in vertex;
export const isComponent = (vertex: Vertex): boolean => isFunction(vertex) && vertex.form === "component";

export const builtinOf = ({ to }: Edge): Builtin | null => (isBuiltin(to) ? to : null);

export const leadsToIntrinsic = ({ to }: Edge, ...names: Intrinsic[]): boolean =>
  isBuiltin(to) && names.includes(intrinsicOf(to) as Intrinsic);

/** For a message: the function that an edge runs, by its own name or else by what the call says. */
export function nameCalled({ to, call, argument }: Edge): string {
  const written = argument?.value.kind === "name" ? argument.value.name : call?.name;
  return ("name" in to && to.name) || written || "this function";
}

/** The edges along which code runs at once. */
export const runs = ({ label }: Edge): boolean => label === "call" || label === "callback";

/** The edges along which code may ever come to run: a function has to be named or written before it can be called. */
export const mentions = (edge: Edge): boolean =>
  runs(edge) || edge.label === "later" || edge.label === "value" || edge.label === "read";

/** The edges along which markup with a component in it may come back. */
export const showsPage = (edge: Edge): boolean => mentions(edge) || edge.label === "result";

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** What leads to some goal edges. */
export interface Reach {
  /** Each vertex that does, with the first goal that it leads to. */
  readonly goals: ReadonlyMap<Vertex, Edge>;
  /** The goal that an edge is, or leads to. */
  through(edge: Edge): Edge | undefined;
}

/** What may run, name, read or assign what. `buildGraph` fills it. `reach` searches it backwards, and `reachedFrom` forwards. */
export class CallGraph {
  readonly edges: Edge[] = [];
  /** The code that each piece of code is written in. */
  readonly parents = new Map<Vertex, Code>();
  private readonly incoming = new Map<Vertex, Edge[]>();
  private readonly outgoing = new Map<Vertex, Edge[]>();
  private readonly byNode = new Map<Node, Edge[]>();

  add(edge: Edge): void {
    this.edges.push(edge);
    append(this.incoming, edge.to, edge);
    append(this.outgoing, edge.from, edge);
    if (!isVariable(edge.from) && edge.label !== "escape") append(this.byNode, edge.node, edge);
  }

  edgesTo(vertex: Vertex): readonly Edge[] {
    return this.incoming.get(vertex) ?? [];
  }

  edgesFrom(vertex: Vertex): readonly Edge[] {
    return this.outgoing.get(vertex) ?? [];
  }

  /** Those that a node makes as it is evaluated, leaving out its parts. */
  edgesAt(node: Node): readonly Edge[] {
    return this.byNode.get(node) ?? [];
  }

  /** The starting points, and all that they lead to along edges that `follows` accepts. */
  reachedFrom(starts: Iterable<Vertex>, follows: (edge: Edge) => unknown): Set<Vertex> {
    const found = new Set(starts);
    for (const vertex of found) for (const edge of this.edgesFrom(vertex)) if (follows(edge)) found.add(edge.to);
    return found;
  }

  /** Finds all that leads to the goals along edges that `follows` accepts. It looks at each edge at most once. */
  reach(wanted: readonly Edge[] | ((edge: Edge) => unknown), follows: (edge: Edge) => unknown): Reach {
    const ends = new Set(typeof wanted === "function" ? this.edges.filter(wanted) : wanted);
    const goals = new Map<Vertex, Edge>();
    for (const goal of ends) {
      const found = [goal.from];
      for (const vertex of found) {
        if (goals.has(vertex)) continue;
        goals.set(vertex, goal);
        for (const edge of this.edgesTo(vertex)) if (follows(edge)) found.push(edge.from);
      }
    }
    return { goals, through: (edge) => (ends.has(edge) ? edge : follows(edge) ? goals.get(edge.to) : undefined) };
  }
}
