import { lengthOf } from "../values/access.ts";
import { type ScalarKind, textToScalar } from "../values/conversions.ts";
import { Dec } from "../values/dec.ts";
import { isList, itemsOf } from "../values/list.ts";
import { entriesOf, entryOf, isMap, mapFrom } from "../values/map.ts";
import { isNum, toNumber } from "../values/numbers.ts";
import type { Mismatch } from "../values/types.ts";
import { ErrorValue, Response, type Value } from "../values/value.ts";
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
}

/** Undefined for a blank where no text is wanted. What will not convert stays, for the pattern to refuse. */
function converted(value: Value | undefined, kinds: readonly ScalarKind[]): Value | undefined {
  if (typeof value !== "string" || kinds.length === 0) return value;
  const trimmed = value.trim();
  for (const kind of kinds) {
    const scalar = textToScalar(kind === "str" ? value : trimmed, kind);
    if (scalar !== null) return scalar;
  }
  return trimmed === "" ? undefined : value;
}

function convertedEntry(
  request: CurrentRequest,
  part: string,
  { name, kinds, repeated }: Conversion,
): Value | undefined {
  if (repeated && (part === "query" || part === "form" || part === "files")) {
    // A blank keeps its place, or the next row of a form would get its neighbour's value.
    return request.all(part, name).map((value) => converted(value, kinds) ?? null);
  }
  const map = request.field(part);
  return converted(isMap(map) ? entryOf(map, name) : undefined, kinds);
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

const hasNumberWithComma = (value: Value | undefined): boolean =>
  typeof value === "string"
    ? /^[+-]?(?:\d[\d. ]*)?,\d[\d,.]*$/.test(value.trim())
    : value !== undefined && isList(value) && itemsOf(value).some(hasNumberWithComma);

const WITHOUT_COMMA = ": write it with no comma, and with a point before any decimals";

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
  const sent = mismatch?.path && found && isMap(found) ? entryOf(found, mismatch.path.split("[")[0]) : found;
  if (hasNumberWithComma(sent)) problem.message += WITHOUT_COMMA;
  return [...(problems ?? []), problem];
}

export const misfit = (problems: readonly Problem[]): Refusal => new Refusal(400, problems);

function isEmpty(value: Value): boolean {
  if (isList(value)) return lengthOf(value) === 0;
  return (
    value === null ||
    value === "" ||
    (value instanceof Dec ? value.coefficient === 0n : isNum(value) && toNumber(value) === 0)
  );
}

/** What a middleware's result ends the request with; undefined to go on. A lookup that found nothing refuses. */
export function middlewareAnswer(result: Value, isLookup: boolean): Value | Refusal | undefined {
  if (result === false || (isLookup && isEmpty(result))) return new Refusal(403, []);
  return result instanceof Response || result instanceof ErrorValue ? result : undefined;
}
