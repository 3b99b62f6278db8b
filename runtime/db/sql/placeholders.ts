import { isList } from "../../values/list.ts";
import { entryOf, isMap, mapFrom, merged } from "../../values/map.ts";
import { counted } from "../../values/plural.ts";
import type { Value } from "../../values/value.ts";
import { DatabaseError } from "../errors.ts";
import { isComparedWithSecret } from "./secrets.ts";
import { type Grammar, keywordAt, type Token } from "./tokens.ts";

export interface Placeholders {
  /** The statement with the engine's own placeholders, such as `?` or `$1`. */
  readonly sql: string;
  /** What fills each placeholder: an argument's index, or a key of the map of named values. */
  readonly slots: readonly (number | string)[];
  /** How many arguments fill it by position. */
  readonly count: number;
  readonly isNamed: boolean;
  /** Whether the arguments can be bound as they are, one for each placeholder in order. */
  readonly isInOrder: boolean;
  /** The places in `slots` of those that are compared with a secret. */
  readonly secrets: readonly number[];
}

export function findPlaceholders(source: string, tokens: readonly Token[], { numberedMark }: Grammar): Placeholders {
  const isNumbering = numberedMark !== null;
  const isDollar = (token: Token) => token.kind === "mark" && token.text[0] === "$";
  // Beside `$1`, a `?` is jsonb's operator. In a definition, `$1` is a parameter of what is being defined.
  const usesDollars = isNumbering && tokens.some(isDollar);
  const defines = ["create", "prepare"].includes(keywordAt(tokens, 0));
  const slots: (number | string)[] = [];
  const numbers = new Map<number | string, number>();
  const secrets: number[] = [];
  let count = 0;
  let sql = "";
  let copied = tokens[0].start;
  for (const [index, token] of tokens.entries()) {
    if (token.kind !== "mark" || (usesDollars && (defines || token.text === "?"))) continue;
    const label = token.text.slice(1);
    const isNumbered = token.text[0] === "?" || (token.text[0] === "$" && /^\d+$/.test(label));
    const slot = isNumbered ? (label === "" ? count : Number(label) - 1) : label;
    if (typeof slot === "number") count = Math.max(count, slot + 1);
    // A repeated name reuses its number, so that `group by` sees one expression. Not in `:a is null`, which would leave
    // that number without a type, nor beside a secret, where a blank is replaced.
    const isSecret = isComparedWithSecret(tokens, index);
    const shares = isNumbering && keywordAt(tokens, index + 1) !== "is" && !isSecret;
    const number = (shares ? numbers.get(slot) : undefined) ?? slots.push(slot);
    if (shares) numbers.set(slot, number);
    if (isSecret) secrets.push(number - 1);
    const mark = numberedMark ? ` ${numberedMark(number)} ` : "?";
    sql += source.slice(copied, token.start) + mark;
    copied = token.end;
  }
  return {
    sql: sql + source.slice(copied, tokens[tokens.length - 1].end),
    slots,
    secrets,
    count,
    isNamed: slots.some((slot) => typeof slot === "string"),
    isInOrder: slots.length === count && slots.every((slot, index) => slot === index),
  };
}

const LIST_IS_ONE_VALUE = "a list is one value; for a number of values that varies, use `:name` placeholders and a map";

/** The value for each placeholder, in order. */
export function fillPlaceholders(marks: Placeholders, args: readonly Value[]): readonly Value[] {
  if (marks.isInOrder && args.length === marks.count) return args;
  const { slots, count } = marks;
  const [map] = args;
  if (!marks.isNamed) {
    if (slots.length === 0 && args.length === 1 && isMap(map)) return [];
    if (slots.includes(-1)) throw new DatabaseError("placeholders are numbered from 1");
    if (args.length === count) return slots.map((slot) => args[slot as number]);
    const remedy = args.length === 1 && count > 1 && isList(map) ? `: ${LIST_IS_ONE_VALUE}` : "";
    throw new DatabaseError(
      `the SQL has ${counted(count, "placeholder")} but was given ${counted(args.length, "value")}${remedy}`,
    );
  }
  if (count > 0) throw new DatabaseError("the SQL mixes `?` and `:name` placeholders: use one kind");
  if (args.length !== 1 || !isMap(map)) throw new DatabaseError("`:name` placeholders are filled from one map");
  return slots.map((name) => {
    const value = entryOf(map, name as string);
    if (value === undefined) throw new DatabaseError(`the map has no \`${name}\` for the placeholder :${name}`);
    return value;
  });
}

/** The map, with null under those of the keys that it lacks. */
export const withNulls = (given: Value, keys: readonly string[]): Value =>
  isMap(given) ? merged(mapFrom(keys.map((key) => [key, null])), given) : given;
