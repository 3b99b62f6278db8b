import type { Context } from "../context/context.ts";
import type { McpEndpoint } from "../context/definitions.ts";
import { type Steps, wait } from "../context/waiting.ts";
import { build } from "../values/build.ts";
import { entryOf, keysOf, sizeOf } from "../values/map.ts";
import { accepts, type Field, isOptional, Mismatch, typeText } from "../values/types.ts";
import type { Value, ValueMap } from "../values/value.ts";
import { coerced } from "./coercion.ts";
import { echoed } from "./json-rpc.ts";
import { isRequired } from "./schema.ts";

/** Undefined stands for a parameter's default. */
export type Arguments = (Value | undefined)[];

/** The arguments for the endpoint's function, or a message that tells the model how to correct its call. */
export function* readArguments(ctx: Context, endpoint: McpEndpoint, given: ValueMap): Steps<Arguments | string> {
  const { parameters } = endpoint;
  const args: Arguments = [];
  const problems: string[] = [];
  let known = 0;
  for (const { name, type, hasDefault } of parameters) {
    const value = entryOf(given, name);
    if (value !== undefined) known++;
    // Models often write null for what they mean to leave out.
    if (hasDefault && (value === undefined || (value === null && !accepts(type, null)))) {
      args.push(undefined);
    } else if (value === undefined) {
      if (isOptional(type)) args.push(null);
      else problems.push(`\`${name}\` is missing`);
    } else {
      let built = yield* wait(build(ctx, type, value, { isClosed: true }));
      if (built instanceof Mismatch) built = yield* wait(build(ctx, type, coerced(type, value), { isClosed: true }));
      if (built instanceof Mismatch) problems.push(built.under(name).message);
      else args.push(built);
    }
  }
  if (known < sizeOf(given)) problems.push(unknownArguments(parameters, given));
  return problems.length === 0 ? args : `${problems.join("; ")}. ${usage(endpoint)}`;
}

const MAX_NAMED = 10;

function unknownArguments(parameters: readonly Field[], given: ValueMap): string {
  const unknown = keysOf(given).filter((key) => !parameters.some(({ name }) => name === key));
  const names = unknown.slice(0, MAX_NAMED).map(echoed).join(", ");
  return unknown.length === 1 ? `there is no argument ${names}` : `there are no arguments ${names}`;
}

function usage({ name, parameters }: McpEndpoint): string {
  const each = parameters.map(
    (field) => `${field.name}: ${typeText(field.type)}${isRequired(field) ? "" : " (optional)"}`,
  );
  return `\`${name}\` takes ${each.join(", ") || "no arguments"}`;
}
