import type { ScalarKind } from "../values/conversions.ts";
import { fail } from "../values/failure.ts";
import { convertedText, FormNode, hasNumberWithComma, WITHOUT_COMMA } from "../values/form-fields.ts";
import { entriesOf, entryOf, isMap, mapFrom } from "../values/map.ts";
import type { Mismatch, Type } from "../values/types.ts";
import { ErrorValue, Html, Response, type Value, type ValueMap } from "../values/value.ts";
import { holdsNothing, saysNo } from "../values/verdicts.ts";
import { type Problem, Refusal } from "./definitions.ts";
import type { CurrentRequest } from "./request.ts";

// What the code emitted for a route's header calls.

/** How a pattern wants one name of the query, form, headers, cookies or files read. */
export interface Conversion {
  readonly name: string;
  /** Tried in order. With none, the value stays as it is. */
  readonly kinds: readonly ScalarKind[];
  /** Every value sent under the name, as a list. */
  readonly repeated: boolean;
  /** Set for a type that holds records, whose fields a form names as `lines[0][qty]`. */
  readonly nested?: Type;
}

function convertedEntry(
  request: CurrentRequest,
  part: string,
  { name, kinds, repeated, nested }: Conversion,
): Value | undefined {
  if (nested && (part === "query" || part === "form")) {
    const form = new FormNode("", (repeated) => request.all(part, repeated)).fill(request.field(part) as ValueMap);
    return form.part(name).convert(nested);
  }
  if (repeated && (part === "query" || part === "form" || part === "files")) {
    // A blank keeps its place, or the next row of a form would get its neighbour's value.
    return request.all(part, name).map((value) => convertedText(value, kinds) ?? null);
  }
  const map = request.field(part);
  return convertedText(isMap(map) ? entryOf(map, name) : undefined, kinds);
}

/** A part of the request as its pattern sees it. Unless `keepsOthers`, only the named entries are in it. */
export function convertedPart(
  request: CurrentRequest,
  part: string,
  conversions: readonly Conversion[],
  keepsOthers: boolean,
): Value {
  const whole = request.field(part);
  const entries = new Map(keepsOthers && isMap(whole) ? entriesOf(whole) : []);
  for (const conversion of conversions) {
    const value = convertedEntry(request, part, conversion);
    if (value === undefined) entries.delete(conversion.name);
    else entries.set(conversion.name, value);
  }
  return mapFrom(entries);
}

export function withProblem(
  problems: Problem[] | null,
  field: string,
  wanted: string,
  found?: Value,
  mismatch?: Mismatch,
): Problem[] {
  const problem = mismatch?.path
    ? { field: mismatch.path, message: mismatch.problem }
    : { field, message: found === undefined || found === null ? "is missing" : `must be ${wanted}` };
  const sent = mismatch?.path && found && isMap(found) ? entryOf(found, `${mismatch.steps[0]}`) : found;
  if (hasNumberWithComma(sent) && !mismatch?.isOwnMessage) problem.message += WITHOUT_COMMA;
  return [...(problems ?? []), problem];
}

export const misfit = (problems: readonly Problem[]): Refusal => new Refusal(400, problems);

/** What a middleware's result ends the request with; undefined to go on. A lookup that found nothing refuses. */
export function middlewareAnswer(result: Value, isLookup: boolean): Value | Refusal | undefined {
  if (result === false || saysNo(result) || (isLookup && holdsNothing(result))) return new Refusal(403, []);
  // A sign-in form or a "not allowed" page is meant to be shown in place of the route's.
  if (result instanceof Html) return new Response(403, {}, result);
  if (typeof result === "function") fail("a middleware gave a function, which nothing calls: give its result");
  return result instanceof Response || result instanceof ErrorValue ? result : undefined;
}
