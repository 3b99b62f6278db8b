import type { Context } from "../../context/context.ts";
import type { Found } from "../../context/host-search.ts";
import { Failure, fail } from "../../values/failure.ts";
import { mapFrom } from "../../values/map.ts";
import { textOf } from "../../values/print.ts";
import { characterPosition, codePointLength } from "../../values/text.ts";
import type { Eventually, Fn, Value } from "../../values/value.ts";
import { walkThen } from "./callbacks.ts";
import { type Regex, regexFor } from "./regex-search.ts";

type Flags = string | null | undefined;

/** More matches than any text has. */
const ALL = 2 ** 31;

/** Makes the maps for one search's matches. */
function matchMaps({ names, namedGroups }: Regex, text: string, found: Found[]): Value[] {
  const countsUnits = found.length === 0 || codePointLength(text) === text.length;
  return found.map(({ index, texts }) => {
    const matched = texts[0] as string;
    const start = countsUnits ? index : characterPosition(text, index);
    const end = start + (countsUnits ? matched.length : codePointLength(matched));
    const groups = names.map((_, group) => texts[group + 1] ?? null);
    const named = namedGroups.length === 0 ? {} : mapFrom(namedGroups.map(([name, group]) => [name, groups[group]]));
    return { text: matched, start, end, groups, named };
  });
}

export function test(ctx: Context, text: string, source: string, flags: Flags): Value {
  const regex = regexFor(source, flags);
  const native = regex.nativeFor(text);
  if (native) return text.search(native) >= 0;
  return regex.search(ctx.program.host, text, 1).length > 0;
}

const matches = (ctx: Context, text: string, regex: Regex, limit: number) =>
  matchMaps(regex, text, regex.search(ctx.program.host, text, limit));

export const find = (ctx: Context, text: string, source: string, flags: Flags): Value =>
  matches(ctx, text, regexFor(source, flags), 1)[0] ?? null;

export const findAll = (ctx: Context, text: string, source: string, flags: Flags): Value =>
  matches(ctx, text, regexFor(source, flags), ALL);

function textsAround(text: string, found: Found[]): string[] {
  let from = 0;
  const between = found.map(({ index, texts }) => {
    const before = text.slice(from, index);
    from = index + (texts[0] as string).length;
    return before;
  });
  between.push(text.slice(from));
  return between;
}

/** JavaScript's own `split` and `replace` do not ask whether the heap has room, so they get no longer text than this. */
const MAX_UNCOUNTED = 2 ** 21;

export function split(ctx: Context, text: string, source: string, flags: Flags): Value {
  const regex = regexFor(source, flags);
  const native = regex.names.length === 0 && text.length <= MAX_UNCOUNTED && regex.nativeFor(text);
  if (native) return text.split(native);
  return textsAround(text, regex.search(ctx.program.host, text, ALL));
}

/** Literal text, and the numbers of the groups to insert. */
function templateOf({ names }: Regex, replacement: string): (string | number)[] {
  return replacement.split(/(\$(?:[$\d]|<[^>]*>?))/).map((part, place) => {
    if (place % 2 === 0) return part;
    if (part === "$$") return "$";
    if (part[1] === "<" && !part.endsWith(">")) fail("the replacement has a `$<` that is never closed");
    const group = part[1] === "<" ? names.indexOf(part.slice(2, -1)) + 1 || Infinity : Number(part[1]);
    return group <= names.length ? group : fail(`the replacement has \`${part}\`, but the pattern has no such group`);
  });
}

export function replace(ctx: Context, text: string, source: string, by: string | Fn, flags: Flags): Eventually<Value> {
  const regex = regexFor(source, flags);
  const native =
    typeof by === "string" &&
    !by.includes("$") &&
    text.length <= MAX_UNCOUNTED &&
    text.length * by.length <= 8 * MAX_UNCOUNTED &&
    regex.nativeFor(text);
  if (native) return text.replace(native, by as string);
  const template = typeof by === "string" ? templateOf(regex, by) : [];
  const found = regex.search(ctx.program.host, text, ALL);
  const between = textsAround(text, found);
  let result = between[0];
  let next = 1;
  if (typeof by === "string") {
    for (const { texts } of found) {
      for (const part of template) result += typeof part === "string" ? part : (texts[part] ?? "");
      result += between[next++];
    }
    return result;
  }
  const insert = (inserted: Value) => {
    result += textOf(inserted, ctx.mask) + between[next++];
    return undefined;
  };
  return walkThen(ctx, matchMaps(regex, text, found), by, insert, () => result);
}

export function isValid(_: unknown, source: Value, flags: Flags): boolean {
  try {
    return typeof source === "string" && Boolean(regexFor(source, flags));
  } catch (thrown) {
    if (thrown instanceof Failure) return false;
    throw thrown;
  }
}
