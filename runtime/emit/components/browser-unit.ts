import { AwaitedResults } from "../../analysis/components/awaited-results.ts";
import type { Pages } from "../../analysis/components/pages.ts";
import { stateOf } from "../../analysis/components/states.ts";
import type { ProgramAnalysis } from "../../analysis/program/analysis.ts";
import { type CallShape, isCall } from "../../analysis/program/calls.ts";
import { containsWait, mentionsVariable } from "../../analysis/program/contents.ts";
import { BOOL, LIST } from "../../analysis/program/kinds.ts";
import { keepsCallback } from "../../analysis/program/signatures.ts";
import type { Binding } from "../../analysis/resolve/names.ts";
import { intrinsicOf } from "../../builtins/intrinsics.ts";
import type { Assign, Expr, FunctionNode, Span } from "../../syntax/ast.ts";
import { arithmeticOf } from "../../syntax/nodes.ts";
import type { Body } from "../body.ts";
import { emitCall } from "../calls.ts";
import { classNames } from "../class-names.ts";
import { emitField, emitIndex } from "../collections.ts";
import { emitBoxed, emitValue } from "../expressions.ts";
import { boxed, literal, NULL_OPERAND, type Operand, operand, text } from "../operand.ts";
import { emitBinary } from "../operators.ts";
import { type EmitOptions, type Overrides, Unit } from "../unit.ts";
import { variableName } from "../variables.ts";
import { operandsOf } from "../wait-first.ts";
import { ComponentWriter, INSTANCE } from "./component.ts";
import { emitBrowserElement } from "./templates.ts";

/** One top-level declaration, compiled for the browser. The server's emitter does the work, but for these overrides. */
export class BrowserUnit extends Unit implements Overrides {
  override readonly overrides = this;
  /** What it takes from the browser's library, besides helpers and builtins. */
  readonly borrowed = new Set<string>();
  readonly env = new Set<string>();
  /** The variables declared directly in the component's body, and those of them that are reactive. */
  readonly instanceVariables = new Set<Binding>();
  readonly cells = new Set<Binding>();
  /** More variables of the instance, for code that is made once and then reused. */
  readonly keptNames: string[] = [];
  private readonly awaited: AwaitedResults;
  /** The temporary that holds each variable's value while a reactive `let` matches its pattern. */
  private readonly collected = new Map<Binding, string>();
  /** The state whose assignment is being emitted, if the new value reads it too, as in `xs = xs + [f()]`. */
  private selfReader: Binding | null = null;
  private isInComponent = false;

  constructor(
    analysis: ProgramAnalysis,
    pages: Pages,
    private readonly options: EmitOptions,
    private readonly index: number,
  ) {
    super(analysis, pages, options);
    this.awaited = new AwaitedResults(analysis);
  }

  override get isMetered(): boolean {
    return false;
  }

  override get guardsLoops(): boolean {
    return this.options.guardsLoops ?? false;
  }

  library(name: string): string {
    this.borrowed.add(name);
    return `$$${name}`;
  }

  isCell(binding: Binding | null): boolean {
    return this.cells.has(binding as Binding);
  }

  /** Tags a shown value with its place in the source, so that one from another place gets new DOM nodes. */
  through(js: string, key?: string): string {
    return `${this.library("through")}(${[literal(this.freshName(`${this.index}.`)), js, ...(key ? [key] : [])]})`;
  }

  /** Evaluates the node here. When it is emitted in its own turn, this value stands for it. */
  evaluateOnce(body: Body, node: Expr): Operand {
    const value = emitValue(body, node);
    this.evaluated.set(node, value);
    return value;
  }

  /** Gives the values that `write` stores in these variables, and leaves the variables alone. */
  collect(body: Body, bindings: readonly Binding[], write: () => void): string[] {
    for (const binding of bindings) this.collected.set(binding, body.slot());
    write();
    const slots = [...this.collected.values()];
    this.collected.clear();
    return slots;
  }

  read(body: Body, binding: Binding): Operand | null {
    const kinds = this.analysis.variableKinds(binding);
    const slot = this.collected.get(binding);
    if (slot) return operand(slot, kinds);
    return this.isCell(binding) ? body.hold(`${variableName(binding)}.get()`, kinds) : null;
  }

  store(body: Body, binding: Binding, value: Operand): boolean {
    const slot = this.collected.get(binding);
    if (slot) body.line(`${slot}=${boxed(body, value)};`);
    else if (this.isCell(binding)) body.line(`${variableName(binding)}.set(${boxed(body, value)});`);
    return slot !== undefined || this.isCell(binding);
  }

  entry(fn: FunctionNode, name: string): string | null {
    if (fn.server)
      return `function* ${name}(c,d,...given){return yield ${this.library("callServer")}(c,${literal(fn.name)},given)}`;
    if (fn.form !== "component") return null;
    this.isInComponent = true;
    this.awaited.addFunction(fn);
    const definition = [
      literal(this.pages.idOf(fn)),
      literal(fn.params.map((param) => param.name)),
      new ComponentWriter(this, fn).write(),
      ...(fn.params.some((param) => param.name === "children") ? [this.library("childrenInPage")] : []),
    ];
    return `const ${name}=${this.library("component")}(${definition});`;
  }

  expression(body: Body, node: Expr): Operand | null {
    if (node.kind === "element") return emitBrowserElement(this, body, node);
    if (node.kind === "assign") return this.assignment(body, node);
    this.waitFirst(body, node);
    return isCall(node) ? this.claimingCall(body, this.analysis.callOf(node)) : null;
  }

  /** In `xs = xs + [f()]`, what waits is evaluated before what reads `xs`, so that no change made meanwhile is lost. */
  private waitFirst(body: Body, node: Expr): void {
    const { analysis, selfReader } = this;
    if (!selfReader || !containsWait(analysis, node)) return;
    const operands = operandsOf(analysis, node);
    if (operands.length < 2) return;
    for (const one of operands) {
      if (containsWait(analysis, one) || !mentionsVariable(analysis, one, selfReader)) this.evaluateOnce(body, one);
    }
  }

  private assignment(body: Body, node: Assign): Operand | null {
    const { target, operator, value, at } = node;
    const combined = (before: () => Operand, after: Operand) =>
      boxed(body, operator === "=" ? after : emitBinary(body, arithmeticOf(operator), before(), after, at));
    if (target.kind !== "name") {
      const holder = emitValue(body, target.target);
      const key = target.kind === "field" ? text(target.name) : emitValue(body, target.index);
      const before = () =>
        target.kind === "field" ? emitField(body, holder, target.name, at) : emitIndex(body, holder, key, at);
      const assigned = combined(before, emitValue(body, value));
      body.run(body.at(at, `${this.library("assignField")}(c,${holder.js},${key.js},${assigned})`));
      return NULL_OPERAND;
    }
    const state = stateOf(this.analysis, target);
    if (!state) return null;
    const outer = this.selfReader;
    this.selfReader = mentionsVariable(this.analysis, value, state) ? state : null;
    const assigned = combined(() => emitValue(body, target), emitValue(body, value));
    this.selfReader = outer;
    const waits = [...(this.awaited.sources.get(node) ?? [])].map(({ at }) => `${waitName(at)}?.happened`);
    body.line(`${variableName(state)}.assign(${["c", assigned, ...(waits.length > 0 ? [waits.join("||")] : [])]});`);
    return NULL_OPERAND;
  }

  /** In `rows = search(text)`, the call claims `rows` if it waits, so that an older handler can no longer assign it. */
  private claimingCall(body: Body, call: CallShape): Operand {
    const states = this.awaited.targets.get(call.node);
    if (!states) return this.call(body, call);
    const wait = waitName(call.node.at);
    body.line(`var ${wait}=${this.library("beginWait")}(c,[${[...states].map(variableName)}]);`);
    const result = this.call(body, call);
    body.line(`${wait}.isOver=true;`);
    return result;
  }

  private call(body: Body, call: CallShape): Operand {
    const { callee, args, receiver, name, node } = call;
    const builtin = callee.kind === "builtin" ? intrinsicOf(callee.builtin) : null;
    if (builtin === "waiting") {
      return body.hold(
        `${this.library("isWaiting")}(${variableName(this.analysis.bindingOf(args[0]) as Binding)})`,
        BOOL,
      );
    }
    if (builtin === "env" && args[0].kind === "string") {
      this.env.add(args[0].value);
      return body.hold(`$env[${literal(args[0].value)}]??${args[1] ? emitBoxed(body, args[1]) : "null"}`);
    }
    if (builtin === "classes") return operand(this.constant(literal(classNames(this.names.files))), LIST);
    // A callback prop runs in the child's handler, but a timer that it starts belongs to the component that wrote it.
    if (callee.kind === "builtin" && keepsCallback(callee.builtin) && this.isInComponent)
      body.line(`c.component=${INSTANCE};`);
    if (!receiver || !/^(then|catch|finally)$/.test(name)) return emitCall(body, node);

    const awaited = body.hold("c.awaits").js;
    const promise = operand(body.slot());
    body.block("try", () => {
      body.line("c.awaits=false;");
      body.line(`${promise.js}=${emitBoxed(body, receiver)};`);
    });
    body.line(`finally{c.awaits=${awaited}}`);
    this.evaluated.set(receiver, promise);
    if (name !== "then") return emitCall(body, node);
    const given = call.written.map((arg) => this.evaluateOnce(body, arg).js);
    const result = body.slot(body.await(`${this.library("chainPromise")}(c,${promise.js},[${given}])`).js);
    body.block(`if(${result}===undefined)`, () => body.line(`${result}=${boxed(body, emitCall(body, node))};`));
    return operand(result);
  }
}

const waitName = ({ start, end }: Span) => `w${start}$${end}`;
