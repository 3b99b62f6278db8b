import { fail } from "./failure.ts";
import { entryOf, keysOf } from "./map.ts";
import { isNum, toNumber } from "./numbers.ts";
import { nestedText } from "./print.ts";
import { describeKind, type Value, type ValueMap } from "./value.ts";

const SECONDS_IN: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800, y: 31_536_000 };

/** The seconds in a duration: a number above 0, or text such as "7d". */
export function durationSeconds(value: Value, what: string): number {
  const parts = typeof value === "string" ? /^(\d+)([smhdwy])$/.exec(value) : null;
  const seconds = parts ? Number(parts[1]) * SECONDS_IN[parts[2]] : isNum(value) ? toNumber(value) : Number.NaN;
  if (seconds > 0 && Number.isFinite(seconds)) return seconds;
  return fail(`${what} must be a positive number of seconds or a duration such as "7d", not ${nestedText(value)}`);
}

/** A builtin's map of options. An unknown option, or one of the wrong kind, fails. Null counts as not given. */
export class Options<Name extends string> {
  private readonly map: ValueMap;

  constructor(map: ValueMap | null | undefined, known: readonly Name[]) {
    this.map = map ?? {};
    const unknown = keysOf(this.map).find((key) => !known.includes(key as Name));
    if (unknown !== undefined) fail(`unknown option \`${unknown}\`: the options are ${known.join(", ")}`);
  }

  /** The option as it was given, null included. */
  raw(name: Name): Value | undefined {
    return entryOf(this.map, name);
  }

  read<T extends Value>(name: Name, wanted: string, fits: (value: Value) => value is T): T | undefined {
    const value = this.raw(name) ?? undefined;
    if (value === undefined || fits(value)) return value;
    const given = typeof value === "object" ? describeKind(value) : nestedText(value);
    return fail(`option \`${name}\` must be ${wanted}, not ${given}`);
  }

  text(name: Name): string | undefined {
    return this.read(name, "a str", (value) => typeof value === "string");
  }

  bool(name: Name): boolean | undefined {
    return this.read(name, "true or false", (value) => typeof value === "boolean");
  }

  int(name: Name, least: number, most: number): number | undefined {
    const fits = (value: Value): value is number =>
      Number.isSafeInteger(value) && (value as number) >= least && (value as number) <= most;
    return this.read(name, `an int from ${least} to ${most}`, fits);
  }

  choice<T extends string>(name: Name, choices: readonly T[]): T | undefined {
    const wanted = `one of ${choices.map((choice) => `"${choice}"`).join(", ")}`;
    return this.read(name, wanted, (value): value is T => choices.includes(value as T));
  }

  /** In seconds. */
  duration(name: Name): number | undefined {
    const value = this.raw(name) ?? null;
    return value === null ? undefined : durationSeconds(value, `option \`${name}\``);
  }
}
