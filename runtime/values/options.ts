import { fail } from "./failure.ts";
import { isList, itemsOf } from "./list.ts";
import { entriesOf, isMap } from "./map.ts";
import { isNum, toNumber } from "./numbers.ts";
import { nestedText } from "./print.ts";
import { describeKind, kindOf, type Value } from "./value.ts";

const SECONDS_IN: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800, y: 31_536_000 };

/** The seconds in a duration: a number above 0, or text such as "7d". */
export function durationSeconds(value: Value, what: string): number {
  const parts = typeof value === "string" ? /^(\d+)([smhdwy])$/.exec(value) : null;
  const seconds = parts ? Number(parts[1]) * SECONDS_IN[parts[2]] : isNum(value) ? toNumber(value) : Number.NaN;
  if (seconds > 0 && Number.isFinite(seconds)) return seconds;
  return fail(`${what} must be a positive number of seconds or a duration such as "7d", not ${nestedText(value)}`);
}

/** What one option may be. Null counts as leaving it out, unless its type names null. */
export interface OptionRule {
  /** Kinds, `list<KIND>` and quoted texts, as a program writes them: `num | str`, `"Lax" | "Strict"`, `str?`. */
  readonly type: string;
  /** The least and the most that an int may be. */
  readonly range?: readonly [number, number];
  /** It is a length of time, in seconds or as text such as "7d". The builtin's code gets it in seconds. */
  readonly duration?: true;
}

export type OptionRules = Readonly<Record<string, OptionRule>>;

const alternativesOf = (type: string) => type.replace("?", " | null").split(" | ");

function isOfType(value: Value, type: string): boolean {
  if (type[0] === '"') return value === type.slice(1, -1);
  if (type.startsWith("list<"))
    return isList(value) && itemsOf(value).every((item) => isOfType(item, type.slice(5, -1)));
  return type === "any" || type === kindOf(value) || (type === "num" && isNum(value));
}

const IN_WORDS: Record<string, string> = {
  num: "a number",
  int: "an int",
  fn: "a function",
  html: "html",
  bytes: "bytes",
};

/** What an option must be, as a message says it: `an int from 0 to 20`, `one of "Lax", "Strict"`. */
export function describeRule({ type, range }: OptionRule): string {
  if (range) return `an int from ${range[0]} to ${range[1]}`;
  if (type === "bool") return "true or false";
  const alternatives = alternativesOf(type).filter((one) => one !== "null");
  const choices = alternatives.filter((one) => one[0] === '"');
  const kinds = alternatives.filter((one) => one[0] !== '"').map((one) => IN_WORDS[one] ?? `a ${one}`);
  if (choices.length > 0) kinds.unshift(`one of ${choices.join(", ")}`);
  return kinds.join(", or ");
}

/** Undefined for a null that stands for leaving the option out. */
export function readOption(name: string, value: Value, rule: OptionRule): Value | undefined {
  const { type, range, duration } = rule;
  const alternatives = alternativesOf(type);
  if (value === null) return alternatives.includes("null") ? null : undefined;
  if (duration) return durationSeconds(value, `option \`${name}\``);
  const fits = alternatives.some((one) => isOfType(value, one));
  if (fits && (!range || ((value as number) >= range[0] && (value as number) <= range[1]))) return value;
  const given = typeof value === "object" && !isNum(value) ? describeKind(value) : nestedText(value);
  return fail(`option \`${name}\` must be ${describeRule(rule)}, not ${given}`);
}

/**
 * Checks a map of options against its rules, and gives a plain object that can be destructured. Null gives undefined,
 * as if the argument were left out, and any other value that is no map is given back.
 */
export function readOptions<Read = Value>(given: Value | undefined, rules: OptionRules): Read | undefined {
  if (!isMap(given)) return (given ?? undefined) as Read | undefined;
  const read: Record<string, Value> = {};
  for (const [name, written] of entriesOf(given)) {
    if (!Object.hasOwn(rules, name))
      fail(`unknown option \`${name}\`: the options are ${Object.keys(rules).join(", ")}`);
    const value = readOption(name, written, rules[name]);
    if (value !== undefined) read[name] = value;
  }
  return read as Read;
}

/** Makes a builtin's code get its options already read. `rules` has an item for each parameter: null if it takes none. */
export function readingOptions<Context, Result>(
  code: (ctx: Context, ...args: never[]) => Result,
  rules: readonly (OptionRules | null)[],
): (ctx: Context, ...args: (Value | undefined)[]) => Result {
  return (ctx, ...args) => {
    for (let index = 0; index < args.length; index++) {
      const own = rules[index];
      if (own) args[index] = readOptions(args[index], own);
    }
    return code(ctx, ...(args as never[]));
  };
}
