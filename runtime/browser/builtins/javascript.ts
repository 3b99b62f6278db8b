import { fail } from "../../values/failure.ts";
import { builtinError, type Eventually, type Value } from "../../values/value.ts";
import { callable, callPage, fromPage, readField } from "../page-objects.ts";
import type { Run } from "../run.ts";

interface Found {
  readonly holder: unknown;
  readonly value: unknown;
}

function find(path: string): Found | undefined {
  let found: Found = { holder: undefined, value: globalThis };
  for (const key of path.split(".")) {
    const holder = found.value;
    if (holder === undefined || holder === null || !(key in Object(holder))) return;
    found = { holder, value: readField(holder, key) };
  }
  return found;
}

/** Reading can throw too: `localStorage` does where storage is denied. */
function withGlobal(path: string, use: (found: Found) => Eventually<Value>): Eventually<Value> {
  let found: Found | undefined;
  try {
    found = find(path);
  } catch (thrown) {
    if (!(thrown instanceof Error)) throw thrown;
    return builtinError(`${path}: ${thrown.message}`);
  }
  return found ? use(found) : builtinError(`the page has no \`${path}\``);
}

export const js = (ctx: Run, path: string, ...args: Value[]): Eventually<Value> =>
  withGlobal(path, ({ holder, value }) => {
    if (typeof value === "function") return callable(value, holder, path)(ctx, ...args);
    if (args.length > 0) fail(`\`${path}\` is not a function, so it takes no arguments`);
    return value instanceof Promise ? callPage(ctx, path, [], () => value) : fromPage(value);
  });

export const jsNew = (ctx: Run, path: string, ...args: Value[]): Eventually<Value> =>
  withGlobal(path, ({ value }) => {
    if (typeof value !== "function") fail(`\`${path}\` is not a constructor`);
    return callPage(ctx, path, args, (given) => Reflect.construct(value, given), false);
  });

export const jsHas = (_ctx: Run, path: string): boolean =>
  withGlobal(path, ({ value }) => value !== undefined) === true;
