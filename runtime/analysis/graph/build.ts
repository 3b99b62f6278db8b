import { type Builtin, parameterAt } from "../../builtins/declare.ts";
import type { Element, Expr, FunctionNode, Name, Node, Param } from "../../syntax/ast.ts";
import { type CallShape, isCall, moduleMemberOf, withoutPipe } from "../program/calls.ts";
import type { Inference } from "../program/inference.ts";
import { FN, HTML, LIST, MAP, RESPONSE } from "../program/kinds.ts";
import type { Lookup } from "../program/lookup.ts";
import { boundNames } from "../program/patterns.ts";
import { calleeName, eachPart, type Survey } from "../program/survey.ts";
import type { Binding } from "../resolve/names.ts";
import {
  append,
  CallGraph,
  type Code,
  type Edge,
  isBuiltin,
  isFunction,
  isVariable,
  type Label,
  mentions,
  REQUEST,
  runs,
  UNKNOWN_FUNCTION,
  type Vertex,
} from "./graph.ts";
import { definitionOf, entryOf, resolveCall, type Target, targetOf } from "./targets.ts";

type Site = Pick<Edge, "at" | "call" | "argument">;

const MAY_HOLD_FUNCTIONS = FN | LIST | MAP;

export function buildGraph(lookup: Lookup, facts: Survey, inference: Inference): CallGraph {
  return new Builder(lookup, facts, inference).build();
}

/** The expression that a call or a tag passes as the parameter of `fn` at `index`. */
export function argumentFor({ node, call, label }: Edge, fn: FunctionNode, index: number): Expr | undefined {
  if (label !== "call" || node.kind !== "element") return label === "call" ? call?.args[index] : undefined;
  return node.attributes.findLast((one) => one.kind === "attribute" && one.name === fn.params[index].name)?.value;
}

class Builder {
  private readonly graph = new CallGraph();
  /** Names and lambdas that are only called or handed to a known call. No call of an unknown value can reach these. */
  private readonly contained = new Set<Node | null>();
  /** A work list. Each pair says that running the code calls the function held by the parameter. */
  private readonly parameterCalls: [Vertex, Binding][] = [];
  private readonly calledParameters = new Map<Vertex, Binding[]>();
  private readonly keysOfFunctions: ReadonlySet<string>;

  constructor(
    private readonly lookup: Lookup,
    private readonly facts: Survey,
    private readonly inference: Inference,
  ) {
    this.keysOfFunctions = new Set(facts.entries.filter(({ value }) => inference.of(value) & FN).map(({ key }) => key));
  }

  build(): CallGraph {
    for (const file of this.lookup.names.files) this.visit(file, file);
    this.followParameters();
    return this.graph;
  }

  private add(from: Vertex, label: Label, to: Vertex, node: Node, site?: Site): void {
    this.graph.add({
      from,
      to,
      label,
      node,
      at: site?.at ?? node.at,
      call: site?.call ?? null,
      argument: site?.argument,
    });
  }

  private visit(node: Node, code: Code): void {
    const { names } = this.lookup;
    const firstEdge = this.graph.edges.length;
    let inner = code;
    if (isCall(node)) {
      this.call(this.lookup.callOf(node), code);
    } else if (node.kind === "name") {
      this.name(node, code);
    } else if (node.kind === "field") {
      const member = moduleMemberOf(this.lookup, node);
      if (member) {
        this.value(member, node, code);
        return;
      }
    } else if (node.kind === "element") {
      this.tag(node, code);
    } else if (node.kind === "namedType" || node.kind === "use") {
      const used = node.kind === "use" ? names.fileOf(node) : names.types.get(node.name);
      if (used) this.add(code, "call", used, node);
    } else if (node.kind === "recordField") {
      for (const constraint of node.constraints) {
        const written = definitionOf(this.lookup, constraint);
        const test = written.kind === "map" ? entryOf(written, "test") : written;
        if (test) this.run(code, "callback", targetOf(this.lookup, test), node);
      }
    } else if (node.kind === "let") {
      const isFixed = node.pattern.kind === "namePattern" && !names.bindingOf(node.pattern).reassigned;
      if (isFixed && node.value.kind === "function") this.contained.add(node.value);
    } else if (node.kind === "function" || node.kind === "typedef" || node.kind === "route" || node.kind === "group") {
      inner = node.kind === "route" ? node.handler : node;
      if (inner !== code) this.graph.parents.set(inner, code);
      if (node.kind === "function" && node.form === "lambda") this.value(node, node, code);
      else if (code.kind === "group") this.add(inner, "middleware", code, node);
    }
    eachPart(this.lookup, node, (part) => this.visit(part, inner));

    if (node.kind !== "let" && node.kind !== "assign") return;
    const variables =
      node.kind === "let"
        ? boundNames(node.pattern).map((name) => names.bindingOf(name))
        : [this.lookup.bindingOf(node.target)];
    for (const variable of variables) {
      if (variable?.owner !== null) continue;
      this.hold(variable, node.value, code, firstEdge);
      if (node.kind === "assign") this.add(code, "assign", variable, node);
    }
  }

  /**
   * After `let handlers = { save }`, whoever reads `handlers` can reach `save`. So the variable gets a copy of each
   * edge that evaluating its value added.
   */
  private hold(variable: Binding, value: Expr, code: Code, firstEdge: number): void {
    if (!(this.inference.of(value) & (MAY_HOLD_FUNCTIONS | HTML | RESPONSE))) return;
    for (const edge of this.graph.edges.slice(firstEdge))
      if (edge.from === code && mentions(edge))
        this.graph.add({ ...edge, from: variable, label: runs(edge) ? "result" : edge.label });
    if (variable.reassigned ? this.inference.of(value) & MAY_HOLD_FUNCTIONS : !this.isSpelledOut(value))
      this.add(variable, "value", UNKNOWN_FUNCTION, value);
  }

  /**
   * Whether every function in the value can be seen in its source: true of `[save, (x) => x]`, and not of
   * `make_list()`.
   */
  private isSpelledOut(node: Node): boolean {
    if (node.kind === "list") return node.items.every((item) => this.isSpelledOut(item));
    if (node.kind === "map") return node.entries.every(({ value }) => this.isSpelledOut(value));
    if (node.kind === "spread") return this.isSpelledOut(node.value);
    if (node.kind === "function" || node.kind === "name" || moduleMemberOf(this.lookup, node)) return true;
    return !(this.inference.of(node) & MAY_HOLD_FUNCTIONS);
  }

  private name(node: Name, code: Code): void {
    const meaning = this.lookup.meaningOf(node);
    if (meaning.kind === "request") this.add(code, "read", REQUEST, node);
    const binding = meaning.kind === "binding" ? meaning.binding : null;
    const fn = binding?.declaration.kind === "function" ? binding.declaration : null;
    if (binding?.owner === null && (!fn || binding.reassigned)) this.add(code, "read", binding, node);
    // After `let { save } = handlers`, `save` has no expression of its own, so it may hold any function.
    if (binding?.owner === null && !fn && binding.values.length === 0 && this.inference.of(node) & MAY_HOLD_FUNCTIONS)
      this.add(code, "value", UNKNOWN_FUNCTION, node);
    if (fn && binding?.reassigned) this.value(fn, node, code, true);
    if (this.contained.has(node)) return;
    const targets = meaning.kind === "module" ? this.lookup.membersOf(node.name) : [targetOf(this.lookup, node)];
    for (const target of targets) if (target && !isVariable(target)) this.value(target, node, code);
  }

  private value(target: Vertex, node: Node, code: Code, escapes = !this.contained.has(node)): void {
    if (escapes || node.kind === "function") this.add(code, "value", target, node);
    if (escapes) this.add(UNKNOWN_FUNCTION, "escape", target, node);
  }

  private tag(node: Element, code: Code): void {
    if (!node.view) return;
    this.contained.add(node.view);
    this.run(code, "call", targetOf(this.lookup, node.view), node);
  }

  private call(written: CallShape, code: Code): void {
    const { node, at, receiver, name } = written;
    const stage = withoutPipe(node);
    this.contained.add(calleeName(node));
    if (!receiver && stage.kind !== "template" && written.callee.kind === "builtin")
      this.contained.add(stage.kind === "method" ? stage.receiver : stage.callee);

    const { target, call, mayCallEntry } = resolveCall(this.lookup, written, this.facts.lent);
    this.run(code, "call", target, node, { at, call });
    const isOpen = mayCallEntry && (!call.receiver || (this.inference.of(call.receiver) & MAP) !== 0);
    if (target && isOpen) {
      const isLikely = !call.receiver || this.keysOfFunctions.has(name);
      this.add(code, isLikely ? "call" : "entry", UNKNOWN_FUNCTION, node, {
        at,
        call: { ...call, args: call.args.slice(call.receiver ? 1 : 0) },
      });
    }
    if (isBuiltin(target)) this.callbacks(target, call, code, !isOpen);
  }

  private callbacks(builtin: Builtin, call: CallShape, code: Code, isSure: boolean): void {
    call.args.forEach((arg, index) => {
      const callback = parameterAt(builtin, index)?.callback;
      if (!callback || !(this.inference.of(arg) & (callback.inList ? FN | LIST : FN))) return;
      const list = callback.inList ? definitionOf(this.lookup, arg) : null;
      for (const given of list?.kind === "list" ? list.items : [arg]) {
        if (isSure) this.contained.add(given);
        const value = given.kind === "spread" ? given.value : given;
        const site = { at: given.at, call, argument: { value, index } };
        this.run(code, callback.runs === "later" ? "later" : "callback", targetOf(this.lookup, value), call.node, site);
      }
    });
  }

  private run(from: Vertex, label: Label, target: Target | null, node: Node, site?: Site): void {
    this.add(from, label, target && !isVariable(target) ? target : UNKNOWN_FUNCTION, node, site);
    if (label === "later" || !target) return;
    // In `map(jobs, attempt)`, `attempt` calls whatever the list holds.
    if (label === "callback" && isBuiltin(target) && target.waits === "with-callback")
      this.add(from, label, UNKNOWN_FUNCTION, node, site);
    const called = isVariable(target) ? [target] : (this.calledParameters.get(target) ?? []);
    for (const parameter of called) if (parameter.owner !== target) this.parameterCalls.push([from, parameter]);
  }

  /** With `fn twice(f) = f() + f()`, the code that says `twice(load)` gets a callback edge to `load`. */
  private followParameters(): void {
    for (const [code, parameter] of this.parameterCalls) {
      if (this.calledParameters.get(code)?.includes(parameter)) continue;
      append(this.calledParameters, code, parameter);
      const isOwner = isFunction(code) && code === parameter.owner;
      for (const edge of this.graph.edgesTo(code).filter(runs)) {
        const index = isOwner ? code.params.indexOf(parameter.declaration as Param) : -1;
        const given = isOwner && argumentFor(edge, code, index);
        if (given)
          this.run(edge.from, "callback", targetOf(this.lookup, given), edge.node, { at: given.at, call: edge.call });
        else if (!isOwner) this.parameterCalls.push([edge.from, parameter]);
      }
    }
  }
}
