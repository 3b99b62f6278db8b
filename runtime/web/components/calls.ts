// A call of a server fn from a page, whether it came by POST, over the live socket or through an AI client.

import type { Context } from "../../context/context.ts";
import type { Endpoint } from "../../context/definitions.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import { build } from "../../values/build.ts";
import { Failure } from "../../values/failure.ts";
import { entryOf } from "../../values/map.ts";
import { type Field, Mismatch } from "../../values/types.ts";
import { ErrorValue, type Fn, Response, type Value, visiblePayload } from "../../values/value.ts";
import { fromWire, writeWire } from "../../values/wire.ts";

export type Callable = Pick<Endpoint, "name" | "parameters" | "call">;

export const JSON_HEADERS = { "content-type": "application/json", "cache-control": "no-store" };

export const refusal = (status: number, error: string, headers = {}): Response =>
  new Response(status, { ...JSON_HEADERS, ...headers }, JSON.stringify({ error }));

/** Where an answer sends the browser, if it does. */
export const locationOf = ({ status, headers }: Response): Value | undefined =>
  status >= 300 && status < 400 ? entryOf(headers, "location") : undefined;

const MARKDOWN_PARAMETERS: Field[] = [
  { name: "text", type: { kind: "str" }, description: null, hasDefault: false },
  {
    name: "options",
    type: { kind: "union", options: [{ kind: "map" }, { kind: "null" }] },
    description: null,
    hasDefault: true,
  },
];

export const markdownCallable = (call: Fn): Callable => ({ name: "markdown", parameters: MARKDOWN_PARAMETERS, call });

/** The arguments in parsed JSON, checked all the way in; or what is wrong with them. */
export function* readArguments(ctx: Context, { name, parameters }: Callable, json: Value): Steps<Value[] | string> {
  if (!Array.isArray(json)) return "the arguments must be a JSON array";
  const missing = parameters.slice(json.length).find((parameter) => !parameter.hasDefault);
  if (missing) return `\`${missing.name}\` is missing`;
  if (json.length > parameters.length)
    return `\`${name}\` takes at most ${parameters.length}, not ${json.length}, arguments`;
  const args: Value[] = [];
  for (const item of json) {
    const parameter = parameters[args.length];
    const given = decoded(item);
    const built = given instanceof Mismatch ? given : yield* wait(build(ctx, parameter.type, given));
    if (built instanceof Mismatch) return built.under(parameter.name).message;
    args.push(built);
  }
  return args;
}

function decoded(json: Value): Value | Mismatch {
  try {
    return fromWire(json, false);
  } catch (thrown) {
    if (thrown instanceof Failure) return new Mismatch(`holds a ${thrown.message}`);
    throw thrown;
  }
}

/** `"ok":value` or `"err":payload`. */
export function writeOutcome(ctx: Context, name: string, result: Value): string {
  const [field, value] = result instanceof ErrorValue ? ["err", visiblePayload(result, ctx.mask)] : ["ok", result];
  return `"${field}":${writeWire(value, `the answer of \`${name}\``, ctx.mask, true)}`;
}
