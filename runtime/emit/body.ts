import { ANY, BYTES, HTML, type Kinds, LIST, MAP, STR } from "../analysis/program/kinds.ts";
import type { Span } from "../syntax/ast.ts";
import type { HelperName } from "./helpers.ts";
import { literal, NEVER, type Operand, operand } from "./operand.ts";
import type { Unit } from "./unit.ts";

const SIZED = STR | LIST | MAP | HTML | BYTES;

/**
 * The statements of one JavaScript function being written. Its fixed names: `c` is the context, `d` the call depth,
 * `L` the site of the latest operation that can fail, `r` the result, and `body` the block that `return` leaves.
 */
export class Body {
  private readonly lines: string[] = [];
  /** Whether the call depth has been checked on every path to here. */
  private depthChecked = false;
  /** Whether it calls a function of the program, itself or through a builtin. */
  makesCalls = false;
  /** The kinds of the values that the `return` and `?` emitted so far can give. */
  returned: Kinds = 0;

  constructor(
    readonly unit: Unit,
    /** A body that may wait is a generator. */
    readonly waits: boolean,
    readonly isTopLevel = false,
  ) {}

  get code(): string {
    return this.lines.join("\n");
  }

  line(js: string): void {
    this.lines.push(js);
  }

  /** Writes `head{`, then the lines that `write` adds, then `}`. */
  block(head: string, write: () => void): void {
    const { depthChecked } = this;
    this.line(`${head}{`);
    write();
    this.line("}");
    this.depthChecked = depthChecked;
  }

  helper(name: HelperName): string {
    return this.unit.helper(name);
  }

  call(name: HelperName, ...args: string[]): string {
    return `${this.helper(name)}(${args.join(",")})`;
  }

  /** Evaluates `js` here, for its effect. */
  run(js: string): void {
    this.line(`${js};`);
  }

  /** Evaluates `js` here, once. */
  hold(js: string, kinds: Kinds = ANY): Operand {
    const name = this.unit.freshName("t");
    this.line(`const ${name}=${js};`);
    return operand(name, kinds);
  }

  /** A variable for a result that is assigned on several paths. */
  slot(initial?: string): string {
    const name = this.unit.freshName("t");
    this.line(initial === undefined ? `let ${name};` : `let ${name}=${initial};`);
    return name;
  }

  /** `js`, with its failure blamed on `at`: it first sets `L` to that place in the source. */
  at(at: Span, js: string, builtin?: string): string {
    return `(L=${this.unit.site(at, builtin)},${js})`;
  }

  /** The call of a helper, with its failure blamed on `at`. */
  callAt(at: Span, name: HelperName, ...args: string[]): string {
    return this.at(at, this.call(name, ...args));
  }

  fail(at: Span, message: string): Operand {
    this.run(this.callAt(at, "fail", literal(message)));
    return NEVER;
  }

  failIf(condition: string, at: Span, message: string): void {
    this.block(`if(${condition})`, () => this.fail(at, message));
  }

  /** Like `hold`, for a result that may be a promise. The generator yields only if it is one. */
  await(js: string, kinds: Kinds = ANY): Operand {
    if (!this.waits) return this.hold(js, kinds);
    const result = this.slot(js);
    this.line(`if(${result} instanceof Promise){${result}=yield ${result};${this.call("resumed", "c")}}`);
    return operand(result, kinds);
  }

  /** Counts work toward the compute limit, in a program that has one. */
  burn(at: Span, fuel: number): void {
    if (this.unit.guardsLoops) this.line(`quilloLoopGuard(${literal(at.file)},${at.line});`);
    if (!this.unit.isMetered) return;
    this.line(`if((c.fuel-=${fuel})<0)${this.callAt(at, "checkLimits", "c", "0")};`);
  }

  /** Counts a new value toward the compute limit by its size, in a program that has one. Gives the value back. */
  weighed(value: Operand): Operand {
    if (!this.unit.isMetered || !(value.kinds & SIZED)) return value;
    this.run(this.call("weigh", "c", value.js));
    return value;
  }

  /** Checks the call depth. The caller does this, so that a function that calls nothing pays nothing. */
  beforeCall(at: Span): void {
    this.makesCalls = true;
    if (this.depthChecked) return;
    this.depthChecked = true;
    const outOfFuel = this.unit.isMetered ? "||--c.fuel<0" : "";
    this.line(`if(d>=${this.unit.maxCallDepth}${outOfFuel})${this.callAt(at, "checkLimits", "c", "d+1")};`);
  }

  /** A function value has no depth parameter, so its depth travels in the context. */
  beforeIndirectCall(at: Span): void {
    this.beforeCall(at);
    this.line("c.depth=d;");
  }
}
