// Finds the assignments to states whose value depends on a call that waited, as in `results = search(text)`. A newer
// run of the handler may have finished first, and the older result must then be dropped.

import { getOrAdd } from "../../context/maps.ts";
import type { Assign, Expr, FunctionNode, Node, Pattern, Sequential } from "../../syntax/ast.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { mayWait, mentionsVariable } from "../program/contents.ts";
import { eachBoundName } from "../program/patterns.ts";
import { eachPart } from "../program/survey.ts";
import type { Binding } from "../resolve/names.ts";
import { stateOf } from "./states.ts";

type Calls = ReadonlySet<Node>;

const NONE: Calls = new Set();

const union = (a: Calls, b: Calls): Calls => (a.size === 0 ? b : b.size === 0 ? a : new Set([...a, ...b]));

/** What one component's functions wait for. */
export class AwaitedResults {
  /**
   * For each assignment, the waiting calls that it depends on. One that reads its own target, as `n = n + f()` does,
   * has none.
   */
  readonly sources = new Map<Assign, Calls>();
  /** For each waiting call, the states that its result is assigned to. */
  readonly targets = new Map<Node, Set<Binding>>();
  private variables = new Map<Binding, Calls>();
  /** The waiting calls that decided an earlier `return` or `?`. Everything after it depends on them too. */
  private guards = NONE;

  constructor(private readonly analysis: ProgramAnalysis) {}

  addFunction(fn: FunctionNode): void {
    const { variables, guards } = this;
    this.variables = new Map();
    this.guards = NONE;
    this.flow(fn.body, NONE);
    Object.assign(this, { variables, guards });
  }

  /** Gives the calls that the node's value depends on. `control` is those that decide whether it runs. */
  private flow(node: Node, control: Calls): Calls {
    const { analysis } = this;
    switch (node.kind) {
      case "function":
        this.addFunction(node);
        return NONE;
      case "name":
        return this.variables.get(analysis.bindingOf(node) as Binding) ?? NONE;
      case "let":
        this.bind(node.pattern, this.flow(node.value, control));
        return NONE;
      case "assign":
        this.assign(node, union(this.flow(node.value, control), union(control, this.guards)));
        return NONE;
      case "block":
        return node.body.reduce((_, statement) => this.flow(statement, control), NONE);
      case "if":
      case "ternary":
        return this.choose(this.flow(node.condition, control), [node.whenTrue, node.whenFalse], control);
      case "logical":
        return this.choose(this.flow(node.left, control), [node.right], control);
      case "match": {
        let deciding = this.flow(node.subject, control);
        for (const { pattern, guard } of node.arms) {
          this.bind(pattern, deciding);
          if (guard) deciding = union(deciding, this.flow(guard, control));
        }
        const bodies = node.arms.map((arm) => arm.body);
        return this.choose(deciding, bodies, control);
      }
      case "for":
      case "while": {
        // Analyse the loop twice, so that the second pass sees what the first assigned.
        const round = () => {
          const deciding = this.flow(node.kind === "for" ? node.source : node.condition, control);
          if (node.kind === "for") this.bind(node.pattern, deciding);
          return this.choose(deciding, [node.body], control);
        };
        return union(round(), round());
      }
      case "return":
      case "try": {
        const value = node.value ? this.flow(node.value, control) : NONE;
        this.guards = union(this.guards, node.kind === "try" ? union(control, value) : control);
        return value;
      }
      case "reply":
        // Only the server can reply, and the checker refuses it in a component.
        break;
      default:
        node satisfies Sequential;
    }
    let calls = NONE;
    eachPart(analysis, node, (part) => {
      calls = union(calls, this.flow(part, control));
    });
    return isCall(node) && mayWait(analysis, analysis.callOf(node)) ? union(calls, new Set([node])) : calls;
  }

  private choose(deciding: Calls, arms: readonly (Expr | null)[], control: Calls): Calls {
    const inner = union(control, deciding);
    return arms.reduce((calls, arm) => (arm ? union(calls, this.flow(arm, inner)) : calls), deciding);
  }

  private bind(pattern: Pattern, calls: Calls): void {
    eachBoundName(pattern, 0, (name) => this.taint(this.analysis.names.bindingOf(name), calls));
  }

  private taint(binding: Binding, calls: Calls): void {
    this.variables.set(binding, union(this.variables.get(binding) ?? NONE, calls));
  }

  private assign(node: Assign, calls: Calls): void {
    const variable = this.analysis.bindingOf(node.target);
    if (variable) this.taint(variable, calls);
    const state = stateOf(this.analysis, node.target);
    if (!state || node.operator !== "=" || mentionsVariable(this.analysis, node.value, state)) return;
    this.sources.set(node, calls);
    for (const call of calls) getOrAdd(this.targets, call, () => new Set<Binding>()).add(state);
  }
}
