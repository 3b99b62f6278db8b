import type { Builtin } from "../../builtins/declare.ts";
import { type Intrinsic, intrinsicOf } from "../../builtins/intrinsics.ts";
import type { Expr, FunctionNode, Group, Node, SourceFile, Span, TypeDef } from "../../syntax/ast.ts";
import type { CallShape } from "../program/calls.ts";
import type { Binding } from "../resolve/names.ts";

/**
 * A node that has code to run. A route is represented by its handler. A group runs its middleware, and a type its
 * fields' defaults.
 */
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
  /** From `UNKNOWN_FUNCTION` to each function that is used as a value. */
  | "escape";

export interface Edge {
  readonly from: Vertex;
  readonly to: Vertex;
  readonly label: Label;
  /** The call, tag or name that makes the edge. */
  readonly node: Node;
  readonly at: Span;
  /**
   * For a "call" edge, the call with the arguments that `to` gets. For "callback" and "later", the call that takes `to`
   * as an argument.
   */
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

/** Accepts the edges whose target runs before the source has returned. */
export const runs = ({ label }: Edge): boolean => label === "call" || label === "callback";

/** Accepts the edges whose target may run at any time. A function must be named or written before it can be called. */
export const mentions = (edge: Edge): boolean =>
  runs(edge) || edge.label === "later" || edge.label === "value" || edge.label === "read";

/** Accepts the edges through which the source may obtain markup that holds a component. */
export const showsPage = (edge: Edge): boolean => mentions(edge) || edge.label === "result";

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** The result of `CallGraph.reach`: a backward search from some edges, which are called its goals. */
export interface Reach {
  /** Each vertex that leads to a goal, with the first such goal. */
  readonly goals: ReadonlyMap<Vertex, Edge>;
  /** The goal that an edge is, or leads to. */
  through(edge: Edge): Edge | undefined;
}

/**
 * Records which code may call, name, read or assign which functions and variables. `buildGraph` fills it. `reach`
 * searches it backwards, and `reachedFrom` forwards.
 */
export class CallGraph {
  readonly edges: Edge[] = [];
  /** For each function, type or group, the code that encloses it. */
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

  /** The edges that evaluating this node adds, without those of its children. */
  edgesAt(node: Node): readonly Edge[] {
    return this.byNode.get(node) ?? [];
  }

  /** The starting points, and all that they lead to along edges that `follows` accepts. */
  reachedFrom(starts: Iterable<Vertex>, follows: (edge: Edge) => unknown): Set<Vertex> {
    const found = new Set(starts);
    for (const vertex of found) for (const edge of this.edgesFrom(vertex)) if (follows(edge)) found.add(edge.to);
    return found;
  }

  /**
   * Finds every vertex that leads to a `wanted` edge along edges that `follows` accepts. It looks at each edge at most
   * once.
   */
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
