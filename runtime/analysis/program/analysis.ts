import { getOrAdd } from "../../context/maps.ts";
import type { Assign, Expr, For, FunctionNode, Param, SourceFile } from "../../syntax/ast.ts";
import { buildGraph } from "../graph/build.ts";
import type { CallGraph, Reach } from "../graph/graph.ts";
import type { Binding, Names } from "../resolve/names.ts";
import type { CallShape } from "./calls.ts";
import { type Edit, findEdit, leavesAlone } from "./edits.ts";
import { Inference } from "./inference.ts";
import { ANY, type Kinds, MAP } from "./kinds.ts";
import { Lookup } from "./lookup.ts";
import { type Survey, survey } from "./survey.ts";
import { findWaits } from "./waits.ts";

/** What the emitter must know of how a program runs: who calls what, the kinds of values, and what may wait. */
export class ProgramAnalysis extends Lookup {
  readonly facts: Survey;
  readonly graph: CallGraph;
  private readonly inference: Inference;
  private readonly waiting: Reach;
  private readonly edits = new Map<Assign, Edit>();
  private readonly edited = new Set<Binding>();
  private readonly grids = new Set<Binding>();

  constructor(names: Names, side: Lookup["side"] = "server") {
    super(names, side);
    this.facts = survey(this);
    this.inference = new Inference(this, this.facts);
    this.inference.run();
    this.graph = buildGraph(this, this.facts, this.inference);
    this.waiting = findWaits(this, this.graph, this.localeWaits);
    for (const assignment of this.facts.assignments) {
      const edit = findEdit(this, assignment);
      if (!edit) continue;
      this.edits.set(assignment, edit);
      this.edited.add(edit.binding);
      if (edit.ofRow) this.grids.add(edit.binding);
    }
  }

  /** Whether the function can be called through a function value, and so with arguments of any kind. */
  isValue(fn: FunctionNode): boolean {
    return this.facts.isValue(fn);
  }

  /** Whether this is a top-level variable whose changes `live` loaders and resources must hear of. */
  isLive(binding: Binding): boolean {
    return (
      this.side === "server" &&
      (this.facts.intrinsics.has("live") || this.facts.hasResources) &&
      binding.owner === null &&
      binding.reassigned
    );
  }

  kindsOf(node: Expr): Kinds {
    return this.inference.of(node);
  }

  /** Whether the call is `x.f(a)` and `x` may be a map, whose entry `f` would then be called instead. */
  mayHaveMapReceiver({ receiver }: CallShape): boolean {
    return receiver !== null && (this.kindsOf(receiver) & MAP) !== 0;
  }

  variableKinds(binding: Binding): Kinds {
    return this.inference.known(binding);
  }

  /** The kinds that callers pass for the parameter, before its annotation narrows them. */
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
    // In the browser, a component's tag only describes it and its body runs later, and a server fn is a request.
    if (this.side === "browser" && code.kind === "function" && (code.form === "component" || code.server))
      return code.server;
    return this.waiting.goals.has(code);
  }

  /** Whether finding the locale may wait, as the rule given to `locale_from` may. A page is told its locale. */
  get localeWaits(): boolean {
    return this.side === "server" && (this.facts.intrinsics.has("locale_from") || this.names.loaded.interactive);
  }

  /** Whether some record field's default may wait. */
  get defaultsWait(): boolean {
    return [...this.names.types.values()].some((type) => this.waiting.goals.has(type));
  }

  editOf(node: Assign): Edit | undefined {
    return this.edits.get(node);
  }

  isEdited(binding: Binding): boolean {
    return this.edited.has(binding);
  }

  /** Whether the variable is a list of lists that is edited as in `grid = set(grid, i, set(grid[i], j, v))`. */
  isGrid(binding: Binding): boolean {
    return this.grids.has(binding);
  }

  leavesAlone(nodes: readonly Expr[], binding: Binding): boolean {
    return leavesAlone(this, nodes, binding);
  }
}

/** Remembers a result about the whole program, which the checker and the emitter may each ask for many times. */
export function oncePerProgram<Result>(
  find: (analysis: ProgramAnalysis) => Result,
): (analysis: ProgramAnalysis) => Result {
  const known = new WeakMap<ProgramAnalysis, Result>();
  return (analysis) => getOrAdd(known, analysis, find);
}
