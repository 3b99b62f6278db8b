import type { Context } from "../context/context.ts";
import { Failure, fail } from "../values/failure.ts";
import { describeKind, type Fn, type Kind, kindOf, type Value } from "../values/value.ts";

/**
 * A function of a visitor or an AI client. It checks its arguments, as emitted code does for a builtin.
 * Those after the first `required` may be left out, or null.
 */
export function method(
  name: string,
  kinds: readonly Kind[],
  required: number,
  run: (ctx: Context, ...args: never[]) => Promise<Value>,
): Fn {
  async function call(ctx: Context, ...args: (Value | undefined)[]): Promise<Value> {
    try {
      if (args.length < required || args.length > kinds.length) {
        const count = required === kinds.length ? required : `${required} to ${kinds.length}`;
        fail(`it takes ${count} arguments, not ${args.length}`);
      }
      args.forEach((given = null, index) => {
        if (kindOf(given) === kinds[index] || (given === null && index >= required)) return;
        fail(`argument ${index + 1} must be a ${kinds[index]}, not ${describeKind(given)}`);
      });
      return await run(ctx, ...(args as never[]));
    } catch (thrown) {
      if (thrown instanceof Failure && thrown.place === null) thrown.message = `\`${name}\`: ${thrown.message}`;
      throw thrown;
    }
  }
  return Object.defineProperty(call, "name", { value: `builtin ${name}` });
}
