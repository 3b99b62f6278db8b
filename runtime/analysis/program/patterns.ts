import type { AsPattern, EntryPattern, Expr, NamePattern, OrPattern, Pattern, TypeWord } from "../../syntax/ast.ts";
import { ANY, exactKinds, type Kinds, LIST, MAP, NULL } from "./kinds.ts";

export type BoundName = NamePattern | AsPattern | EntryPattern;

/**
 * Visits each name that the pattern binds, in every alternative, with the kinds that the name can get from a value of
 * `kinds`. Gives the kinds of the value that the pattern yields.
 */
export function eachBoundName(pattern: Pattern, kinds: Kinds, visit: (name: BoundName, kinds: Kinds) => void): Kinds {
  switch (pattern.kind) {
    case "namePattern":
      visit(pattern, kinds);
      return kinds;
    case "asPattern": {
      const yielded = eachBoundName(pattern.pattern, kinds, visit);
      visit(pattern, yielded);
      return yielded;
    }
    case "typePattern":
      return exactKinds(pattern.type) | (pattern.optional ? NULL : 0);
    case "orPattern": {
      const yielded = pattern.options.reduce((all, option) => all | eachBoundName(option, kinds, visit), 0);
      for (const name of partlyBoundNames(pattern)) visit(name, NULL);
      return yielded;
    }
    case "repeatedPattern":
      eachBoundName(pattern.item, ANY, visit);
      return LIST;
    case "listPattern":
      for (const item of pattern.items) eachBoundName(item, ANY, visit);
      if (pattern.rest) eachBoundName(pattern.rest, LIST, visit);
      return LIST;
    case "mapPattern":
      for (const entry of pattern.entries) {
        const yielded = entry.pattern ? eachBoundName(entry.pattern, ANY, visit) : ANY;
        if (entry.binds) visit(entry, yielded);
      }
      return MAP;
    default:
      return kinds;
  }
}

/** The names that the pattern binds. A name that several alternatives bind is listed once. */
export function boundNames(pattern: Pattern | null): BoundName[] {
  switch (pattern?.kind) {
    case "namePattern":
      return [pattern];
    case "asPattern":
      return [...boundNames(pattern.pattern), pattern];
    case "orPattern": {
      const earlier = new Set<string>();
      return pattern.options.flatMap((option) => {
        const fresh = boundNames(option).filter(({ name }) => !earlier.has(name));
        for (const { name } of fresh) earlier.add(name);
        return fresh;
      });
    }
    case "repeatedPattern":
      return boundNames(pattern.item);
    case "listPattern":
      return [...pattern.items, pattern.rest].flatMap(boundNames);
    case "mapPattern":
      return pattern.entries.flatMap((entry) => [...boundNames(entry.pattern), ...(entry.binds ? [entry] : [])]);
    default:
      return [];
  }
}

/** The names that some alternatives bind and others do not. When one of the others matches, they are null. */
export function partlyBoundNames(pattern: OrPattern): BoundName[] {
  const counts = new Map<string, number>();
  for (const { name } of pattern.options.flatMap(boundNames)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return boundNames(pattern).filter(({ name }) => (counts.get(name) ?? 0) < pattern.options.length);
}

/** Each name that an earlier one in the list already binds. */
export function repeatedNames<Named extends { readonly name: string }>(names: readonly Named[]): Named[] {
  const seen = new Set<string>();
  return names.filter(({ name }) => seen.has(name) || !seen.add(name));
}

/** The patterns that a value is tried against: `1 | 2 as n` gives `1` and `2`. */
export function alternativesOf(pattern: Pattern): Pattern[] {
  if (pattern.kind === "orPattern") return pattern.options.flatMap(alternativesOf);
  return pattern.kind === "asPattern" ? alternativesOf(pattern.pattern) : [pattern];
}

/** Whether an entry with this pattern matches a map that lacks its key. */
export const mayBeMissing = (pattern: Pattern | null): boolean =>
  pattern !== null && alternativesOf(pattern).some((one) => one.kind === "typePattern" && one.optional);

/** Whether one of the pattern's alternatives is this type, as `error` is in `null | error`. */
export const testsFor = (pattern: Pattern, word: TypeWord): boolean =>
  alternativesOf(pattern).some(
    (one) => one.kind === "typePattern" && one.type.kind === "kindType" && one.type.name === word,
  );

/** The literals that a pattern lists as its choices. */
export const literalsOf = (pattern: Pattern): Expr[] =>
  pattern.kind === "orPattern"
    ? pattern.options.flatMap(literalsOf)
    : pattern.kind === "literalPattern"
      ? [pattern.value]
      : [];
