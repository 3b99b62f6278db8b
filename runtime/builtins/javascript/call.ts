// Calls of what `import js` takes from a module.

import { type Context, effectBits } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { missingEffect } from "../../context/running.ts";
import { toFailure } from "../../context/to-failure.ts";
import { andThen, recovering } from "../../context/waiting.ts";
import { Failure, fail, Signal } from "../../values/failure.ts";
import { textOf } from "../../values/print.ts";
import { builtinError, ErrorValue, type Eventually, type Fn, type Value } from "../../values/value.ts";
import type { ImportedName } from "../declare.ts";
import { type Callable, type FunctionBridge, fromJavaScript, reasonOf, toJavaScript } from "./copy.ts";

const JS_EFFECT = effectBits(["js"]);

interface Export {
  readonly value: unknown;
  /** The `this` of a call. */
  readonly owner: unknown;
  /** For one that is no function, once the program has read it. */
  copy?: Value;
}

class Exports {
  readonly byName = new Map<ImportedName, Export | string>();
}

/**
 * Loads one imported name. A problem is stored, not thrown, so that the `import` statement can report it with its line.
 */
export async function loadExport(program: Program, imported: ImportedName): Promise<void> {
  const { specifier, exported } = imported;
  const find = (module: Record<string, unknown>): Export | string => {
    // Node finds only some of a CommonJS module's names. All of them are on its default export.
    const whole = Object(module.default);
    const owner =
      Object.hasOwn(whole, exported) && (!(exported in module) || whole[exported] === module[exported])
        ? whole
        : module;
    return exported in owner ? { value: owner[exported], owner } : `\`${specifier}\` exports no \`${exported}\``;
  };
  const found = await program.host
    .importModule(specifier)
    .then(find, (thrown) => `\`${specifier}\` cannot be imported: ${reasonOf(thrown)}`);
  program.state(Exports).byName.set(imported, found);
}

function exportOf(ctx: Context, imported: ImportedName): Export {
  const found = ctx.program.state(Exports).byName.get(imported) as Export | string;
  return typeof found === "string" ? fail(found) : found;
}

/**
 * Wraps a JavaScript function that reaches the program inside a value. The checker cannot see its calls, so the wrapper
 * checks the effects.
 */
function lend(name: string, fn: Callable, owner: unknown): Fn {
  const lent = (ctx: Context, ...args: (Value | undefined)[]) => {
    if (JS_EFFECT & ~ctx.effects) missingEffect(ctx, name, JS_EFFECT);
    ctx.toolCall?.noteChange(name);
    ctx.transaction?.noteOutsideEffect();
    return new Call(ctx, name).run(fn, owner, args);
  };
  return Object.defineProperty(lent, "name", { value: `builtin ${name}` }) as Fn;
}

/** One call into JavaScript, with the program's functions that it was handed. */
class Call implements FunctionBridge {
  private isOver = false;
  private hasCallbacks = false;
  /** A failure or a `reply` from a callback. It is thrown again in the program, even if the JavaScript catches it. */
  private escaping: Failure | Signal | null = null;

  constructor(
    private readonly ctx: Context,
    private readonly name: string,
  ) {}

  run(fn: Callable, owner: unknown, args: readonly (Value | undefined)[]): Eventually<Value> {
    const { host } = this.ctx.program;
    const given = toJavaScript(
      args.filter((arg) => arg !== undefined),
      this,
      host.copyForModule,
    );
    if (given instanceof ErrorValue) return given;
    const called = () => {
      const result = Reflect.apply(fn, owner, given as unknown[]);
      if (typeof (result as PromiseLike<unknown> | null)?.then !== "function") return fromJavaScript(result, this);
      const promise = Promise.resolve(result).then((value) => fromJavaScript(value, this));
      // In tests the clock is held while JavaScript works. Not so if it has callbacks, which may be waiting for that
      // clock.
      return this.hasCallbacks ? promise : (host.standStillFor?.(promise) ?? promise);
    };
    const outcome = recovering(called, (thrown) => builtinError(`${this.name}: ${reasonOf(thrown)}`));
    return andThen(outcome, (value) => {
      this.isOver = true;
      if (this.escaping) throw this.escaping;
      return value;
    });
  }

  forProgram(fn: Callable, owner: unknown): Fn {
    return lend(this.name, fn, owner);
  }

  forJavaScript(fn: Fn): Callable {
    this.hasCallbacks = true;
    const { program } = this.ctx;
    // An emitted function has two parameters besides its own, and fails if it is given too many.
    const count = fn.name.startsWith("builtin ") ? 1 : Math.max(0, fn.length - 2);
    return (...args) => {
      if (this.isOver) {
        // Its request may have been answered, and a throw into a timer would end the process.
        program.log(null, `warning: \`${this.name}\` called a function after it had returned, which was ignored`);
        return null;
      }
      const values = Array.from({ length: count }, (_, index) => fromJavaScript(args[index], this));
      const result = recovering(
        () => fn(this.ctx.child(), ...values),
        (thrown) => this.stopWith(thrown),
      );
      const answer = andThen(result, (value) => {
        const copy = toJavaScript(value, this, program.host.copyForModule);
        if (copy instanceof ErrorValue) throw new Error(textOf(copy.payload));
        return copy;
      });
      // JavaScript that does not expect a promise drops it, and its rejection would then end the process.
      if (answer instanceof Promise) answer.catch(() => {});
      return answer;
    };
  }

  private stopWith(thrown: unknown): never {
    if (this.isOver) this.ctx.program.logFailure(this.ctx, toFailure(thrown));
    else if (thrown instanceof Failure || thrown instanceof Signal) this.escaping ??= thrown;
    throw thrown;
  }
}

/** The code of a builtin, with what `emit/` needs for the `import` statement and for a name that is not called. */
export function importedCode(name: string, imported: ImportedName) {
  const call = (ctx: Context, ...args: Value[]) => {
    const { value, owner } = exportOf(ctx, imported);
    if (typeof value !== "function") fail("it is not a function");
    return new Call(ctx, name).run(value as Callable, owner, args);
  };
  const read = (ctx: Context, asFunction: Fn): Value => {
    const found = exportOf(ctx, imported);
    if (typeof found.value === "function") return asFunction;
    // Cut cycles, since a default export often refers to itself, as `path.posix` does.
    const copy = () => fromJavaScript(found.value, new Call(ctx, name), true);
    found.copy ??= recovering(copy, (thrown) => fail(`\`${name}\`: ${reasonOf(thrown)}`)) as Value;
    return found.copy;
  };
  return Object.assign(call, { read, require: (ctx: Context) => void exportOf(ctx, imported) });
}
