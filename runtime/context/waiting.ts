import type { Eventually } from "../values/value.ts";

/** Work that may wait: a generator that yields promises and is resumed with their results. */
export type Steps<T> = Generator<Promise<unknown>, T, unknown>;

/** Runs the steps at once, and makes a promise only if one of them really waits. */
export function settle<T>(steps: Steps<T>): Eventually<T> {
  const step = steps.next();
  return step.done ? step.value : resume(steps, step.value);
}

async function resume<T>(steps: Steps<T>, first: Promise<unknown>): Promise<T> {
  let step: IteratorResult<Promise<unknown>, T> = { value: first };
  while (!step.done) {
    let result: unknown;
    try {
      result = await step.value;
    } catch (thrown) {
      step = steps.throw(thrown);
      continue;
    }
    step = steps.next(result);
  }
  return step.value;
}

/** `yield* wait(x)` is like `await x`, except that it does not pause if `x` is no promise. */
export function* wait<T>(result: Eventually<T>): Steps<T> {
  return result instanceof Promise ? ((yield result) as T) : result;
}

export const andThen = <T, U>(result: Eventually<T>, next: (value: T) => Eventually<U>): Eventually<U> =>
  result instanceof Promise ? result.then(next) : next(result);

/** `try { work() } catch { recover }`, for work that may or may not wait. */
export function recovering<T, U>(
  work: () => Eventually<T>,
  recover: (thrown: unknown) => Eventually<U>,
): Eventually<T | U> {
  let result: Eventually<T>;
  try {
    result = work();
  } catch (thrown) {
    return recover(thrown);
  }
  return result instanceof Promise ? result.catch(recover) : result;
}
