// Reads a pattern into sets of characters, so that its cost can be judged and two engines can be given the same meaning.

import { type AST, RegExpParser } from "@eslint-community/regexpp";
import { fail } from "../../values/failure.ts";
import { briefly } from "./convert.ts";

/** Code points, each from the first to the last. */
export type Ranges = readonly (readonly [number, number])[];

export type Pattern =
  | { readonly kind: "set"; readonly ranges: Ranges; readonly negated: boolean }
  | { readonly kind: "assertion"; readonly mark: string }
  | { readonly kind: "sequence" | "choice"; readonly parts: readonly Pattern[] }
  | { readonly kind: "capture"; readonly body: Pattern }
  | {
      readonly kind: "repeat";
      readonly body: Pattern;
      readonly least: number;
      readonly most: number;
      readonly lazy: boolean;
    };

export const LAST_CHARACTER = 0x10ffff;
const MAX_COUNT = 1000;
const MAX_DEPTH = 100;
const MAX_LENGTH = 30_000;

/** Reads pairs of characters as ranges: "az09" is a to z and 0 to 9. */
const rangesOf = (ends: string): Ranges =>
  Array.from({ length: ends.length / 2 }, (_, index) => [ends.charCodeAt(2 * index), ends.charCodeAt(2 * index + 1)]);

export function complement(ranges: Ranges): Ranges {
  const gaps: [number, number][] = [];
  let next = 0;
  for (const [first, last] of [...ranges].sort((a, b) => a[0] - b[0])) {
    if (first > next) gaps.push([next, first - 1]);
    next = Math.max(next, last + 1);
  }
  return next > LAST_CHARACTER ? gaps : [...gaps, [next, LAST_CHARACTER]];
}

const CLASSES = {
  digit: "09",
  word: "09AZ__az",
  space: "\t\r  \xa0\xa0\u1680\u1680\u2000\u200a\u2028\u2029\u202f\u202f\u205f\u205f\u3000\u3000\ufeff\ufeff",
};

/** The long s and the Kelvin sign: with case ignored, a `\W` that held them would take "s" and "k" too. */
const FOLD_INTO_ASCII = "\u017f\u017f\u212a\u212a";

/** JavaScript has these escapes for a character, and Quillo's patterns do not. */
const OTHER_ESCAPES = /^\\(?:[0bc]|u\{)/;

const parser = new RegExpParser({ ecmaVersion: 2024 });

/** `names` has each capturing group in order, with null for an unnamed one. */
export function readPattern(source: string, flags: string): { pattern: Pattern; names: (string | null)[] } {
  if (source.length > MAX_LENGTH) fail("the pattern is over 30,000 characters long");
  const refuse = (problem: string) => fail(`bad pattern ${briefly(source)}: ${problem}`);
  const tooDeep = () => refuse(`groups are nested over ${MAX_DEPTH} deep`);
  const names: (string | null)[] = [];

  function parse(): AST.Pattern {
    // With its `u` flag, JavaScript takes `\-` only in a set.
    const strict = source.replace(/\\./gs, (pair) => (pair === "\\-" ? "\\x2d" : pair));
    try {
      return parser.parsePattern(strict, 0, strict.length, { unicode: true });
    } catch (thrown) {
      if (!(thrown instanceof SyntaxError)) return tooDeep();
      const reason = thrown.message.slice(thrown.message.lastIndexOf(": ") + 2).toLowerCase();
      return refuse(
        /quantifier brackets|incomplete/.test(reason) ? "a plain `{`, `}` or `]` needs a `\\` before it" : reason,
      );
    }
  }

  const codeOf = ({ raw, value }: AST.Character) =>
    OTHER_ESCAPES.test(raw) ? refuse(`\`${raw}\` is not supported`) : value;

  function rangesIn(node: AST.CharacterClassElement | AST.CharacterSet): Ranges {
    if (node.type === "Character") return [[codeOf(node), node.value]];
    if (node.type === "CharacterClassRange") return [[codeOf(node.min), codeOf(node.max)]];
    if (node.type !== "CharacterSet" || node.kind === "property") return refuse(`\`${node.raw}\` is not supported`);
    if (node.kind === "any") return complement(rangesOf(flags.includes("s") ? "" : "\n\n\r\r"));
    if (!node.negate) return rangesOf(CLASSES[node.kind]);
    return complement(
      rangesOf(CLASSES[node.kind] + (node.kind === "word" && flags.includes("i") ? FOLD_INTO_ASCII : "")),
    );
  }

  function choice({ alternatives }: { alternatives: AST.Alternative[] }, depth: number): Pattern {
    if (depth > MAX_DEPTH) tooDeep();
    const parts = alternatives.map(
      ({ elements }): Pattern => ({ kind: "sequence", parts: elements.map((element) => convert(element, depth)) }),
    );
    return parts.length === 1 ? parts[0] : { kind: "choice", parts };
  }

  function convert(node: AST.Element, depth: number): Pattern {
    switch (node.type) {
      case "Character":
      case "CharacterSet":
        return { kind: "set", ranges: rangesIn(node), negated: false };
      case "CharacterClass":
        return { kind: "set", ranges: node.elements.flatMap(rangesIn), negated: node.negate };
      case "Assertion":
        if ("alternatives" in node) return refuse("there is no lookaround");
        return { kind: "assertion", mark: node.raw };
      case "Group":
        return choice(node, depth + 1);
      case "CapturingGroup":
        names.push(node.name);
        return { kind: "capture", body: choice(node, depth + 1) };
      case "Quantifier":
        if ((node.max === Infinity ? node.min : node.max) > MAX_COUNT) refuse(`\`${node.raw}\` counts past 1,000`);
        return {
          kind: "repeat",
          body: convert(node.element, depth),
          least: node.min,
          most: node.max,
          lazy: !node.greedy,
        };
      default:
        return refuse(`\`${node.raw}\` is not supported`);
    }
  }

  return { pattern: choice(parse(), 0), names };
}

export interface Dialect {
  character(code: number): string;
  assertion(mark: string): string;
}

/** The pattern as an engine reads it. */
export function sourceOf(pattern: Pattern, dialect: Dialect): string {
  const inner = (part: Pattern) => sourceOf(part, dialect);
  switch (pattern.kind) {
    case "set": {
      const ranges = pattern.ranges.map(([first, last]) =>
        first === last ? dialect.character(first) : `${dialect.character(first)}-${dialect.character(last)}`,
      );
      const isSingle = !pattern.negated && ranges.length === 1 && !ranges[0].includes("-");
      return isSingle ? ranges[0] : `[${pattern.negated ? "^" : ""}${ranges.join("")}]`;
    }
    case "assertion":
      return dialect.assertion(pattern.mark);
    case "sequence":
      return pattern.parts.map(inner).join("");
    case "choice":
      return `(?:${pattern.parts.map(inner).join("|")})`;
    case "capture":
      return `(${inner(pattern.body)})`;
    case "repeat": {
      const { body, least, most, lazy } = pattern;
      const count = `{${least},${most === Infinity ? "" : most}}`;
      return (body.kind === "set" ? inner(body) : `(?:${inner(body)})`) + count + (lazy ? "?" : "");
    }
  }
}
