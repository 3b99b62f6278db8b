import type { Builtin } from "../../builtins/declare.ts";
import type { Expr, FunctionNode, Name, Node, Span } from "../../syntax/ast.ts";
import { eachChild } from "../../syntax/walk.ts";
import { type CallShape, isCall } from "../execution/calls.ts";
import type { Execution } from "../execution/execution.ts";
import { FN, LIST, MAP, typeKinds } from "../execution/kinds.ts";
import { signatureOf } from "../execution/signatures.ts";
import type { Binding } from "../resolve/names.ts";
import { changeBy, fixedValue, sharedVariableOf } from "./changes.ts";

export interface BuiltinUse {
  readonly builtin: Builtin;
  readonly at: Span;
  /** Null when it is passed as a value. */
  readonly call: CallShape | null;
}

/**
 * All the code that a tool can run.
 *
 * A function can only come to be called if reached code names it or spells it out, or takes it from a top-level
 * variable. So every function that is mentioned counts as reached, and no call has to be traced to its target. A
 * variable whose contents cannot be read off its `let` matters only if something is called through a value.
 */
export class Reach {
  readonly functions = new Set<FunctionNode>();
  readonly builtins: BuiltinUse[] = [];
  mayChange = false;
  private callsValues = false;
  private readsUnknownValue = false;
  private readonly seen = new Set<Node | Binding>();
  private readonly queue: Node[] = [];

  constructor(
    private readonly execution: Execution,
    tool: FunctionNode,
  ) {
    this.reach(tool);
    for (const node of this.queue) this.visit(node);
  }

  get isKnown(): boolean {
    return !(this.callsValues && this.readsUnknownValue);
  }

  private reach(node: Node): void {
    if (this.seen.has(node)) return;
    this.seen.add(node);
    if (node.kind === "function") this.functions.add(node);
    this.queue.push(node);
  }

  private visit(node: Node): void {
    if (isCall(node)) this.call(this.execution.callOf(node));
    else if (node.kind === "name") this.mention(node);
    else if (!(node.kind === "field" && this.member(node.target, node.name))) this.visitParts(node);
  }

  private visitParts(node: Node): void {
    if (node.kind === "assign" && sharedVariableOf(this.execution, node) !== null) this.mayChange = true;
    if (node.kind === "element" && node.view && !this.execution.namedFunctionOf(node.view)) this.callsValues = true;
    // A record's defaults run when it is built.
    const type = node.kind === "namedType" && this.execution.names.types.get(node.name);
    if (type) this.reach(type);
    eachChild(node, (child) => this.inside(child));
  }

  private inside(node: Node): void {
    if (node.kind === "function") this.reach(node);
    else this.visit(node);
  }

  private call(call: CallShape): void {
    const { callee, receiver, args, at, name } = call;
    if (callee.kind === "builtin") {
      this.use({ builtin: callee.builtin, at, call });
      if (callee.builtin.waits && args.some((arg, place) => this.isUnwrittenCallback(callee.builtin, arg, place)))
        this.callsValues = true;
    } else if (callee.kind === "function") {
      this.reach(callee.fn);
    } else if (callee.kind === "type") {
      this.mention(callee.name);
    } else if (callee.kind === "value") {
      this.inside(callee.expression);
    }
    const mayCallEntry = receiver !== null && (callee.kind === "missing" || functionKeys(this.execution).has(name));
    if (mayCallEntry || (callee.kind === "value" && !callee.lambda)) this.callsValues = true;
    for (const arg of args) this.inside(arg);
  }

  private isUnwrittenCallback(builtin: Builtin, arg: Expr, place: number): boolean {
    const { execution } = this;
    const params = signatureOf(builtin).params ?? [];
    const param = params.at(Math.min(place, params.length - 1));
    const takesFunction = param && /\bfn\b/.test(builtin.signature) && (typeKinds(param.type) & FN) !== 0;
    // `parallel` also takes its functions in a list.
    const kinds = builtin.name === "parallel" ? FN | LIST : takesFunction ? FN : 0;
    return (execution.kindsOf(arg) & kinds) !== 0 && !execution.lambdaOf(arg) && !execution.namedFunctionOf(arg);
  }

  private use(use: BuiltinUse): void {
    this.builtins.push(use);
    if (changeBy(this.execution, use.builtin, use.call?.args ?? null) !== "no") this.mayChange = true;
  }

  /** Takes in `module.name`; false for any other field. */
  private member(target: Expr, name: string): boolean {
    if (target.kind !== "name" || this.execution.meaningOf(target).kind !== "module") return false;
    const builtin = this.execution.memberOf(target.name, name);
    if (builtin) this.asValue(builtin, target.at);
    return true;
  }

  private asValue(builtin: Builtin, at: Span): void {
    this.use({ builtin, at, call: null });
    if (builtin.waits === "with-callback") this.callsValues = true;
  }

  private mention(name: Name): void {
    const meaning = this.execution.meaningOf(name);
    if (meaning.kind === "builtin") this.asValue(meaning.builtin, name.at);
    if (meaning.kind === "type") this.reach(meaning.type);
    if (meaning.kind === "module")
      for (const member of this.execution.membersOf(name.name)) this.asValue(member, name.at);
    if (meaning.kind !== "binding") return;
    const { binding } = meaning;
    if (binding.declaration.kind === "function") this.reach(binding.declaration);
    const isNamedFunction = this.execution.namedFunctionOf(name) !== null;
    if (binding.owner !== null || isNamedFunction || this.seen.has(binding)) return;
    this.seen.add(binding);
    const value = fixedValue(this.execution, name);
    if (value) this.contents(value);
    else if (this.execution.variableKinds(binding) & (FN | LIST | MAP)) this.readsUnknownValue = true;
    if (!value) for (const one of binding.values) this.contents(one);
  }

  /** The functions within a top-level variable's value. What computed the value has long since run. */
  private contents(node: Node): void {
    if (node.kind === "function" || node.kind === "name") {
      this.inside(node);
    } else if (node.kind === "list" || node.kind === "map" || node.kind === "entry" || node.kind === "spread") {
      eachChild(node, (child) => this.contents(child));
    } else if (!(node.kind === "field" && this.member(node.target, node.name))) {
      if (this.execution.kindsOf(node as Expr) & (FN | LIST | MAP)) this.readsUnknownValue = true;
    }
  }
}

const FUNCTION_KEYS = new WeakMap<Execution, ReadonlySet<string>>();

/** The keys under which a map literal holds a function. `x.key()` then calls that, whatever else has the name. */
function functionKeys(execution: Execution): ReadonlySet<string> {
  const known = FUNCTION_KEYS.get(execution);
  if (known) return known;
  const keys = new Set<string>();
  const visit = (node: Node): void => {
    if (node.kind === "entry" && execution.kindsOf(node.value) & FN) keys.add(node.key);
    eachChild(node, visit);
  };
  for (const file of execution.names.files) visit(file);
  FUNCTION_KEYS.set(execution, keys);
  return keys;
}
