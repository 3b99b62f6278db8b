import type { Builtin } from "../../builtins/declare.ts";
import type { Expr, FunctionNode, Name, Node, Span } from "../../syntax/ast.ts";
import { eachChild } from "../../syntax/walk.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import { FN, LIST, MAP, typeKinds } from "../program/kinds.ts";
import { signatureOf } from "../program/signatures.ts";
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
    private readonly analysis: ProgramAnalysis,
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
    if (isCall(node)) this.call(this.analysis.callOf(node));
    else if (node.kind === "name") this.mention(node);
    else if (!(node.kind === "field" && this.member(node.target, node.name))) this.visitParts(node);
  }

  private visitParts(node: Node): void {
    if (node.kind === "assign" && sharedVariableOf(this.analysis, node) !== null) this.mayChange = true;
    if (node.kind === "element" && node.view && !this.analysis.namedFunctionOf(node.view)) this.callsValues = true;
    // A record's defaults run when it is built.
    const type = node.kind === "namedType" && this.analysis.names.types.get(node.name);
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
    const mayCallEntry = receiver !== null && (callee.kind === "missing" || functionKeys(this.analysis).has(name));
    if (mayCallEntry || (callee.kind === "value" && !callee.lambda)) this.callsValues = true;
    for (const arg of args) this.inside(arg);
  }

  private isUnwrittenCallback(builtin: Builtin, arg: Expr, place: number): boolean {
    const { analysis } = this;
    const params = signatureOf(builtin).params ?? [];
    const param = params.at(Math.min(place, params.length - 1));
    const takesFunction = param && /\bfn\b/.test(builtin.signature) && (typeKinds(param.type) & FN) !== 0;
    // `parallel` also takes its functions in a list.
    const kinds = builtin.name === "parallel" ? FN | LIST : takesFunction ? FN : 0;
    return (analysis.kindsOf(arg) & kinds) !== 0 && !analysis.lambdaOf(arg) && !analysis.namedFunctionOf(arg);
  }

  private use(use: BuiltinUse): void {
    this.builtins.push(use);
    if (changeBy(this.analysis, use.builtin, use.call?.args ?? null) !== "no") this.mayChange = true;
  }

  /** Takes in `module.name`; false for any other field. */
  private member(target: Expr, name: string): boolean {
    if (target.kind !== "name" || this.analysis.meaningOf(target).kind !== "module") return false;
    const builtin = this.analysis.memberOf(target.name, name);
    if (builtin) this.asValue(builtin, target.at);
    return true;
  }

  private asValue(builtin: Builtin, at: Span): void {
    this.use({ builtin, at, call: null });
    if (builtin.waits === "with-callback") this.callsValues = true;
  }

  private mention(name: Name): void {
    const meaning = this.analysis.meaningOf(name);
    if (meaning.kind === "builtin") this.asValue(meaning.builtin, name.at);
    if (meaning.kind === "type") this.reach(meaning.type);
    if (meaning.kind === "module")
      for (const member of this.analysis.membersOf(name.name)) this.asValue(member, name.at);
    if (meaning.kind !== "binding") return;
    const { binding } = meaning;
    if (binding.declaration.kind === "function") this.reach(binding.declaration);
    const isNamedFunction = this.analysis.namedFunctionOf(name) !== null;
    if (binding.owner !== null || isNamedFunction || this.seen.has(binding)) return;
    this.seen.add(binding);
    const value = fixedValue(this.analysis, name);
    if (value) this.contents(value);
    else if (this.analysis.variableKinds(binding) & (FN | LIST | MAP)) this.readsUnknownValue = true;
    if (!value) for (const one of binding.values) this.contents(one);
  }

  /** The functions within a top-level variable's value. What computed the value has long since run. */
  private contents(node: Node): void {
    if (node.kind === "function" || node.kind === "name") {
      this.inside(node);
    } else if (node.kind === "list" || node.kind === "map" || node.kind === "entry" || node.kind === "spread") {
      eachChild(node, (child) => this.contents(child));
    } else if (!(node.kind === "field" && this.member(node.target, node.name))) {
      if (this.analysis.kindsOf(node as Expr) & (FN | LIST | MAP)) this.readsUnknownValue = true;
    }
  }
}

const FUNCTION_KEYS = new WeakMap<ProgramAnalysis, ReadonlySet<string>>();

/** The keys under which a map literal holds a function. `x.key()` then calls that, whatever else has the name. */
function functionKeys(analysis: ProgramAnalysis): ReadonlySet<string> {
  const known = FUNCTION_KEYS.get(analysis);
  if (known) return known;
  const keys = new Set<string>();
  const visit = (node: Node): void => {
    if (node.kind === "entry" && analysis.kindsOf(node.value) & FN) keys.add(node.key);
    eachChild(node, visit);
  };
  for (const file of analysis.names.files) visit(file);
  FUNCTION_KEYS.set(analysis, keys);
  return keys;
}
