import { type Builtin, parameterAt } from "../../builtins/declare.ts";
import { intrinsicOf } from "../../builtins/intrinsics.ts";
import type { Expr, FunctionNode, Node, Sequential, Span } from "../../syntax/ast.ts";
import { children, isWithin } from "../../syntax/walk.ts";
import { isBuiltin, isFunction, isVariable } from "../graph/graph.ts";
import { targetOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import type { Binding } from "../resolve/names.ts";
import { changeBy } from "./changes.ts";

// Finds questions that may be asked after a change. A tool runs again from the top once the person answers, so the
// change would be made twice. Each function is summarised once for each set of callbacks that it is given.

export interface Event {
  /** For a message: "`db.exec`", "assigning `total`". */
  readonly what: string;
  readonly at: Span;
}

export interface LateQuestion {
  /** The question, or the call that leads to it, in the function where the order goes wrong. */
  readonly at: Span;
  readonly question: Event;
  readonly change: Event;
}

/**
 * The state at a point in the code: "clean" if nothing has changed, the change that may have happened, or "unreached".
 */
type State = "clean" | Event | "unreached";

/**
 * The state after an expression. There are two, since a helper may make a change only when it gives an error, such as
 * to log a refusal.
 */
interface Outcome {
  readonly always: State;
  /** If the value is no error. */
  readonly unlessError: State;
}

interface Asked {
  /** The question, or the call that leads to it. */
  readonly at: Span;
  readonly question: Event;
}

interface Summary {
  /** The first question that the function may ask. */
  readonly asks: Asked | null;
  /** The state on returning, if nothing had changed before the call. */
  readonly exit: Outcome;
}

/** A function, with the functions that the parameters in its scope are known to hold. */
interface Closure {
  readonly fn: FunctionNode;
  readonly known: ReadonlyMap<Binding, Closure>;
  readonly key: string;
}

/**
 * Limits how deeply closures nest. A recursive function that wraps its callback would otherwise create new ones for
 * ever.
 */
const MAX_KEY_LENGTH = 200;
/** Each pass follows a recursion one level deeper. */
const PASSES = 3;

const either = (a: State, b: State): State => (a === "unreached" || (a === "clean" && b !== "unreached") ? b : a);

const plain = (state: State): Outcome => ({ always: state, unlessError: state });

const UNREACHED = plain("unreached");

const merged = (a: Outcome, b: Outcome): Outcome => ({
  always: either(a.always, b.always),
  unlessError: either(a.unlessError, b.unlessError),
});

function closure(fn: FunctionNode, known: ReadonlyMap<Binding, Closure>): Closure {
  const held = [...known].map(([{ id }, { key }]) => `${id}=${key}`).join();
  const place = `${fn.at.file}:${fn.at.start}`;
  return held.length > MAX_KEY_LENGTH
    ? { fn, known: new Map(), key: `${place}()` }
    : { fn, known, key: `${place}(${held})` };
}

export function lateQuestions(analysis: ProgramAnalysis, tools: readonly FunctionNode[]): LateQuestion[] {
  const search = new Search(analysis);
  for (let pass = 0; pass < PASSES; pass++) {
    search.done.clear();
    for (const tool of tools) search.summaryOf(closure(tool, new Map()));
  }
  return [...search.found.values()];
}

class Search {
  readonly found = new Map<Span, LateQuestion>();
  readonly done = new Set<string>();
  private readonly summaries = new Map<string, Summary>();

  constructor(readonly analysis: ProgramAnalysis) {}

  summaryOf(callee: Closure): Summary {
    if (!this.done.has(callee.key)) {
      this.done.add(callee.key);
      this.summaries.set(callee.key, new Walk(this, callee).summarise());
    }
    return this.summaries.get(callee.key) ?? { asks: null, exit: plain("clean") };
  }
}

/** Follows one function in the order that it runs. */
class Walk {
  private readonly analysis: ProgramAnalysis;
  private readonly asked: Asked[] = [];
  private returned = UNREACHED;
  /** For each variable declared since the last change, the state that holds if the variable is no error. */
  private readonly sinceLastChange = new Map<Binding, State>();

  constructor(
    private readonly search: Search,
    private readonly self: Closure,
  ) {
    this.analysis = search.analysis;
  }

  summarise(): Summary {
    const { params, body } = this.self.fn;
    const defaults = params.flatMap(({ fallback }) => fallback ?? []);
    const end = this.outcome(body, this.inOrder(defaults, "clean"));
    return { asks: this.asked[0] ?? null, exit: merged(end, this.returned) };
  }

  private inOrder(nodes: readonly Node[], state: State): State {
    return nodes.reduce((before, node) => this.step(node, before), state);
  }

  private step(node: Node, state: State): State {
    return this.outcome(node, state).always;
  }

  private outcome(node: Node, state: State): Outcome {
    if (state === "unreached" || node.kind === "function") return plain(state);
    if (isCall(node)) return this.call(this.analysis.callOf(node), state);
    switch (node.kind) {
      case "block":
        return node.body.reduce((before, statement) => this.outcome(statement, before.always), plain(state));
      case "if":
      case "ternary": {
        const [truthy, falsy] = this.branches(node.condition, state);
        const taken = this.outcome(node.whenTrue, truthy);
        return merged(taken, node.whenFalse ? this.outcome(node.whenFalse, falsy) : plain(falsy));
      }
      case "logical": {
        const left = this.outcome(node.left, state);
        const skipped = node.operator === "&&" ? left : plain(left.unlessError);
        return merged(skipped, this.outcome(node.right, node.operator === "&&" ? left.unlessError : left.always));
      }
      case "match": {
        let tried = this.step(node.subject, state);
        let after = UNREACHED;
        for (const { guard, body } of node.arms) {
          if (guard) tried = this.step(guard, tried);
          after = merged(after, this.outcome(body, tried));
        }
        return after;
      }
      case "for":
        return plain(this.repeat(this.step(node.source, state), (before) => this.step(node.body, before)));
      case "while": {
        const round = (before: State) => {
          const tested = this.step(node.condition, before);
          return either(tested, this.step(node.body, tested));
        };
        return plain(this.repeat(state, round));
      }
      case "try": {
        const { always, unlessError } = this.outcome(node.value, state);
        this.returned = merged(this.returned, { always, unlessError: "unreached" });
        return plain(unlessError);
      }
      case "return": {
        const given = node.value ? this.outcome(node.value, state) : plain(state);
        this.returned = merged(this.returned, given);
        return UNREACHED;
      }
      case "reply":
        if (node.value) this.step(node.value, state);
        return UNREACHED;
      case "let": {
        if (node.pattern.kind !== "namePattern") break;
        const outcome = this.outcome(node.value, state);
        this.sinceLastChange.set(this.analysis.names.bindingOf(node.pattern), outcome.unlessError);
        return plain(outcome.always);
      }
      case "name": {
        const binding = this.analysis.variableOf(node);
        const unlessError = binding && !binding.reassigned && this.sinceLastChange.get(binding);
        return { always: state, unlessError: unlessError || state };
      }
      default:
        node satisfies Sequential;
    }
    return plain(this.after(node, this.inOrder(children(node), state)));
  }

  /** The states where a condition is true and where it is false. An error value counts as false. */
  private branches(condition: Expr, state: State): [truthy: State, falsy: State] {
    if (condition.kind === "unary" && condition.operator === "!") {
      const [truthy, falsy] = this.branches(condition.operand, state);
      return [falsy, truthy];
    }
    const errorTest = this.analysis.asCallOf(condition, "is_err");
    const tested = errorTest?.args.length === 1 ? errorTest.args[0] : condition;
    const { always, unlessError } = this.outcome(tested, state);
    return tested === condition ? [unlessError, always] : [always, unlessError];
  }

  /** The state after the node itself has run, given the state after its children. */
  private after(node: Node, state: State): State {
    const view = node.kind === "element" && node.view && this.closureOf(node.view);
    if (view) return this.enter(view, node.at, state).always;
    const [edge] = node.kind === "assign" ? this.analysis.graph.edgesAt(node) : [];
    return edge && isVariable(edge.to)
      ? this.changed(state, { what: `assigning \`${edge.to.name}\``, at: node.at })
      : state;
  }

  private changed(state: State, change: Event): State {
    this.sinceLastChange.clear();
    return state === "clean" ? change : state;
  }

  /** Walks a loop. A change in one iteration comes before the questions of the next. */
  private repeat(state: State, round: (before: State) => State): State {
    const from = this.asked.length;
    const end = round(state);
    if (typeof end === "object") for (const { at, question } of this.asked.slice(from)) this.report(at, question, end);
    return either(state, end);
  }

  private call(shape: CallShape, before: State): Outcome {
    const parts = shape.callee.kind === "value" ? [shape.callee.expression, ...shape.args] : shape.args;
    const state = this.inOrder(parts, before);
    const [edge] = this.analysis.graph.edgesAt(shape.node);
    if (!edge?.call) return plain(state);
    const { callee, args, at } = edge.call;
    if (isBuiltin(edge.to)) {
      const after = this.builtin(edge.to, edge.call, state);
      return intrinsicOf(edge.to) === "err" ? { always: after, unlessError: "unreached" } : plain(after);
    }
    const target = isFunction(edge.to)
      ? this.own(edge.to)
      : callee.kind === "value" && this.closureOf(callee.expression);
    if (!target) return plain(state);
    const known = new Map(target.known);
    target.fn.params.forEach((param, index) => {
      const binding = this.analysis.names.bindingOf(param);
      const given = args[index] && !binding.reassigned ? this.closureOf(args[index]) : null;
      if (given) known.set(binding, given);
      else known.delete(binding);
    });
    return this.enter(closure(target.fn, known), at, state);
  }

  private builtin(builtin: Builtin, { node, args, at }: CallShape, before: State): State {
    const event = { what: `\`${builtin.name}\``, at };
    if (builtin.asks) this.ask(at, event, before);
    if (builtin.neverReturns) return "unreached";
    let state = changeBy(this.analysis, builtin, args) === "yes" ? this.changed(before, event) : before;
    for (const { label, to, at, argument } of this.analysis.graph.edgesAt(node)) {
      if (label !== "callback" || !argument) continue;
      if (isBuiltin(to) && changeBy(this.analysis, to, null) === "yes")
        state = this.changed(state, { what: `\`${to.name}\``, at });
      const callback = this.closureOf(argument.value);
      if (!callback) continue;
      const run = (entered: State) => this.enter(callback, callback.fn === argument.value ? null : at, entered).always;
      state = parameterAt(builtin, argument.index)?.callback?.runs === "once" ? run(state) : this.repeat(state, run);
    }
    return state;
  }

  /**
   * Applies the summary of a callee. `at` is null for a lambda written in place, and its question is then reported at
   * its own line.
   */
  private enter(callee: Closure, at: Span | null, state: State): Outcome {
    if (state === "unreached") return UNREACHED;
    const { asks, exit } = this.search.summaryOf(callee);
    if (asks) this.ask(at ?? asks.at, asks.question, state);
    const after = (end: State) => (typeof end === "object" ? this.changed(state, end) : end === "clean" ? state : end);
    return { always: after(exit.always), unlessError: after(exit.unlessError) };
  }

  private closureOf(node: Expr): Closure | null {
    const target = targetOf(this.analysis, node);
    return isFunction(target) ? this.own(target) : (isVariable(target) && this.self.known.get(target)) || null;
  }

  /** A function written inside another sees that one's parameters. */
  private own(fn: FunctionNode): Closure {
    const encloses = ({ owner }: Binding) => owner !== null && owner !== fn && isWithin(fn, owner);
    return closure(fn, new Map([...this.self.known].filter(([binding]) => encloses(binding))));
  }

  private ask(at: Span, question: Event, state: State): void {
    if (state === "unreached") return;
    this.asked.push({ at, question });
    if (state !== "clean") this.report(at, question, state);
  }

  private report(at: Span, question: Event, change: Event): void {
    if (!this.search.found.has(at)) this.search.found.set(at, { at, question, change });
  }
}
