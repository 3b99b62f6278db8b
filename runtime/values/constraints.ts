// The `where { ... }` of a record's field: what a value of the right type must satisfy as well.

import { lengthOf } from "./access.ts";
import { compare } from "./compare.ts";
import { Dec, decFromFloat } from "./dec.ts";
import { fail } from "./failure.ts";
import { isList } from "./list.ts";
import { isMap } from "./map.ts";
import { isFloat, toNumber } from "./numbers.ts";
import { readOptions } from "./options.ts";
import { textOf } from "./print.ts";
import { describeKind, type Fn, type Value } from "./value.ts";

const LENGTH = { type: "int", range: [0, Number.MAX_SAFE_INTEGER] } as const;

export const CONSTRAINT_RULES = {
  not_blank: { type: "bool" },
  min_length: LENGTH,
  max_length: LENGTH,
  min: { type: "num | dec | str" },
  max: { type: "num | dec | str" },
  test: { type: "fn" },
  message: { type: "str" },
};

export interface Constraint {
  readonly not_blank?: boolean;
  readonly min_length?: number;
  readonly max_length?: number;
  readonly min?: Value;
  readonly max?: Value;
  readonly test?: Fn;
  readonly message?: string;
}

export const readConstraint = (written: Value): Constraint =>
  (isMap(written) && readOptions<Constraint>(written, CONSTRAINT_RULES)) ||
  fail(`\`where\` takes a map, such as { min: 1 }, not ${describeKind(written)}`);

export const isBlank = (value: Value): boolean =>
  typeof value === "string" ? value.trim() === "" : isList(value) && value.length === 0;

/** A float and a dec have no order between them, but `min: 0.01` on a price can only mean one thing. */
function order(value: Value, bound: Value): number {
  if (value instanceof Dec && isFloat(bound)) return compare(value, decFromFloat(toNumber(bound)));
  return isFloat(value) && bound instanceof Dec ? compare(value, Number(textOf(bound))) : compare(value, bound);
}

const counted = (count: number, value: Value) =>
  `${count} ${typeof value === "string" ? "character" : "item"}${count === 1 ? "" : "s"}`;

/** What the value lacks, as the rest of a sentence about its field; null if nothing. It leaves `test` to the caller. */
export function unmet({ not_blank, min_length, max_length, min, max }: Constraint, value: Value): string | null {
  if (not_blank && isBlank(value)) return "must not be blank";
  if (min_length !== undefined && lengthOf(value) < min_length)
    return `must have at least ${counted(min_length, value)}`;
  if (max_length !== undefined && lengthOf(value) > max_length)
    return `must have at most ${counted(max_length, value)}`;
  const isDay = typeof value === "string";
  if (min !== undefined && order(value, min) < 0) return `must be ${isDay ? "on or after" : "at least"} ${textOf(min)}`;
  if (max !== undefined && order(value, max) > 0) return `must be ${isDay ? "on or before" : "at most"} ${textOf(max)}`;
  return null;
}
