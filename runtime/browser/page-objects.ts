// Converts between the page's JavaScript values and Quillo's. An object becomes a proxy that looks like a map, and
// reads each field on demand.

import { isBlockedPath } from "../values/blocked-names.ts";
import { Dec, decText } from "../values/dec.ts";
import { schemeOf } from "../values/escape.ts";
import { fail } from "../values/failure.ts";
import { isList, itemsOf } from "../values/list.ts";
import { entriesOf, isMap, Table } from "../values/map.ts";
import { fitsInt, float, int, WholeFloat } from "../values/numbers.ts";
import { keyText, textOf } from "../values/print.ts";
import { builtinError, describeKind, type Eventually, type Fn, type Value } from "../values/value.ts";
import { chosenFiles } from "./chosen-files.ts";
import { runHandler } from "./handlers.ts";
import { Run } from "./run.ts";

type Fields = Record<string, unknown>;

/** Each page object has one Quillo value that stands in for it. `originals` is the reverse of `standIns`. */
const standIns = /* @__PURE__ */ new WeakMap<object, Value>();
const originals = /* @__PURE__ */ new WeakMap<object, object>();
/** The object on which a stand-in's fields are read and written. For an event, that is the proxy from `eventMap`. */
const holders = /* @__PURE__ */ new WeakMap<object, Fields>();
const callbacks = /* @__PURE__ */ new WeakMap<Fn, object>();

const BLOCKED_FIELDS = /^(innerHTML|outerHTML|srcdoc|on.*)$/;

const blocked = (what: string) => fail(`\`${what}\` is blocked: it can turn text into code`);

export function readField(holder: unknown, key: string): unknown {
  const path = `${holder instanceof Document ? "document." : holder === Object ? "Object." : ""}${key}`;
  return isBlockedPath(path) ? blocked(path) : (holder as Fields)[key];
}

function refuseCode(holder: unknown, key: string, value: unknown): void {
  // Names that start with `on` are blocked only on elements and events: plain data may have a field such as `online`.
  const isLive = holder instanceof EventTarget || holder instanceof Event;
  if (key === "__proto__" || (isLive && BLOCKED_FIELDS.test(key))) blocked(key);
  const isAddress = /^(href|src|action|formaction|location|data|poster|xlink:href)$/i.test(key);
  if (isAddress && schemeOf(String(value)) === "javascript") blocked("javascript:");
}

/**
 * Converts a JavaScript value for Quillo. If the result is passed back to the page, the page gets `original`, or else
 * `value`.
 */
export function fromPage(value: unknown, original?: object): Value {
  if (value === undefined || value === null) return null;
  if (typeof value === "number") return value === 0 ? 0 : value;
  if (typeof value === "bigint") return fitsInt(value) ? int(value) : float(Number(value));
  if (typeof value === "symbol") return String(value);
  if (typeof value !== "object" && typeof value !== "function") return value as Value;
  if (Array.isArray(value)) return Array.from(value, (item) => fromPage(item));
  if (value instanceof Table) return value;
  let standIn = standIns.get(value);
  if (!standIn) {
    standIn = typeof value === "function" ? callable(value, undefined, value.name) : mapLike(value as Fields);
    standIns.set(value, standIn);
    originals.set(standIn as object, original ?? value);
    holders.set(standIn as object, value as Fields);
    if (value instanceof Blob || value instanceof FileList) chosenFiles.set(standIn as object, value);
  }
  return standIn;
}

function mapLike(object: Fields): Value {
  // Maps are compared by their entries, but two elements must be equal only if they are the same one. So an instance of
  // a class lists one entry, such as `(HTMLElement)`, that holds a function of its own. The function also stops it from
  // being sent as data.
  const identity = Object.getPrototypeOf(object) === Object.prototype ? null : `(${object.constructor?.name})`;
  const itself = () => null;
  const entry = (key: string | symbol): Value | undefined => {
    if (key === identity) return itself;
    // With a `then`, JavaScript would take the stand-in for a promise.
    if (typeof key !== "string" || key === "then" || key === "constructor" || !(key in object)) return undefined;
    const found = readField(object, key);
    return typeof found === "function" && !standIns.has(found) ? callable(found, object, key) : fromPage(found);
  };
  return new Proxy(
    {},
    {
      get: (_, key) => (key === "constructor" ? Object : entry(key)),
      has: (_, key) => entry(key) !== undefined,
      ownKeys: () => (identity ? [identity] : Object.keys(object).filter((key) => entry(key) !== undefined)),
      getOwnPropertyDescriptor(_, key) {
        const value = entry(key);
        return value === undefined ? value : { value, enumerable: true, configurable: true };
      },
    },
  );
}

export function callable(fn: object, self: unknown, name: string): Fn {
  const call = (ctx: Run, ...args: Value[]) => {
    if (fn === Element.prototype.setAttribute) refuseCode(self, String(args[0]).toLowerCase(), args[1]);
    if (self === location || fn === open) refuseCode(self, "href", args[0]);
    return callPage(ctx, name, args, (given) => Reflect.apply(fn as () => unknown, self, given));
  };
  originals.set(call, fn);
  return call as Fn;
}

/** What the page throws, or rejects with, becomes an error value. */
export function callPage(
  ctx: Run,
  name: string,
  args: Value[],
  call: (args: unknown[]) => unknown,
  awaits = ctx.awaits,
): Eventually<Value> {
  const given = args.map((arg) => toPage(ctx, arg));
  const failed = (reason: unknown) => builtinError(`${name}: ${(reason as Error | null)?.message ?? reason}`);
  let result: unknown;
  try {
    result = call(given);
  } catch (thrown) {
    return failed(thrown);
  }
  return awaits && result instanceof Promise ? result.then((value) => fromPage(value), failed) : fromPage(result);
}

export function toPage(ctx: Run, value: Value): unknown {
  if (value === null || (typeof value !== "object" && typeof value !== "function")) return value;
  if (originals.has(value)) return originals.get(value);
  if (typeof value === "function") return callbackFor(ctx, value);
  if (value instanceof WholeFloat) return value.value;
  if (value instanceof Dec) return decText(value);
  if (value instanceof Uint8Array) return value.slice();
  if (isList(value)) return itemsOf(value).map((item) => toPage(ctx, item));
  if (isMap(value)) return Object.fromEntries(entriesOf(value).map(([key, item]) => [key, toPage(ctx, item)]));
  return textOf(value);
}

/** Gives the same JavaScript callback each time for a Quillo function, so that `removeEventListener` finds it. */
function callbackFor({ component }: Run, fn: Fn): object {
  let callback = callbacks.get(fn);
  if (!callback) {
    callback = (...args: unknown[]) => {
      const run = new Run(component);
      const result = runHandler(run, fn, ...args.map((arg) => fromPage(arg)));
      return result instanceof Promise ? result.then((value) => toPage(run, value)) : toPage(run, result);
    };
    callbacks.set(fn, callback);
    standIns.set(callback, fn);
  }
  return callback;
}

/** `target.key = value` and `target[key] = value`. */
export function assignField(ctx: Run, target: Value, key: Value, value: Value): void {
  const name = keyText(key);
  const holder = holders.get(target as object);
  if (!holder) {
    fail(
      `cannot assign \`${name}\` of ${describeKind(target)}: values never change, so assign a new one, made with \`set\``,
    );
  }
  refuseCode(holder, name, value);
  try {
    holder[name] = toPage(ctx, value);
  } catch (thrown) {
    fail(`cannot assign \`${name}\`: ${(thrown as Error).message}`);
  }
}

/** `promise.then(...)`, or undefined if the target is not the page's. */
export function chainPromise(ctx: Run, target: Value, args: Value[]): Eventually<Value> | undefined {
  const promise = holders.get(target as object) as PromiseLike<unknown> | undefined;
  if (promise?.then) return callPage(ctx, "then", args, (given) => promise.then(...(given as [])));
}
