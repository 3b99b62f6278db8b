import { fail } from "../../values/failure.ts";
import { charactersOf } from "../../values/text.ts";
import { briefly } from "./convert.ts";

/** Code points, each from the first to the last. */
export type Ranges = readonly (readonly [number, number])[];

export type Pattern =
  | { readonly kind: "set"; readonly ranges: Ranges; readonly negated: boolean }
  | { readonly kind: "assertion"; readonly mark: "^" | "$" | "\\b" | "\\B" }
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

/** Each two characters are one range's ends. */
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

const CLASSES: Record<string, string | undefined> = {
  d: "09",
  w: "09AZ__az",
  s: "\t\r  \xa0\xa0\u1680\u1680\u2000\u200a\u2028\u2029\u202f\u202f\u205f\u205f\u3000\u3000\ufeff\ufeff",
};

/** The long s and the Kelvin sign: with case ignored, a `\W` that held them would take "s" and "k" too. */
const FOLD_INTO_ASCII = "\u017f\u017f\u212a\u212a";

export class PatternReader {
  /** Of each capturing group in order; null for an unnamed one. */
  readonly names: (string | null)[] = [];
  private readonly characters: string[];
  private at = 0;

  constructor(
    private readonly source: string,
    private readonly flags: string,
  ) {
    if (source.length > MAX_LENGTH) fail("the pattern is over 30,000 characters long");
    this.characters = charactersOf(source);
  }

  read(): Pattern {
    const pattern = this.choice(0);
    return this.at < this.characters.length ? this.refuse("a `)` closes no group") : pattern;
  }

  private refuse(problem: string): never {
    return fail(`bad pattern ${briefly(this.source)}: ${problem}`);
  }

  private peek(ahead = 0): string {
    return this.characters[this.at + ahead] ?? "";
  }

  private skips(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  /** Steps over a short construct at the current place. */
  private takes(construct: RegExp): RegExpExecArray | null {
    const found = construct.exec(this.characters.slice(this.at, this.at + 128).join(""));
    if (found) this.at += charactersOf(found[0]).length;
    return found;
  }

  private choice(depth: number): Pattern {
    if (depth > MAX_DEPTH) this.refuse(`groups are nested over ${MAX_DEPTH} deep`);
    const options: Pattern[] = [];
    do {
      const parts: Pattern[] = [];
      while (!["", "|", ")"].includes(this.peek())) parts.push(this.repeated(this.atom(depth)));
      options.push({ kind: "sequence", parts });
    } while (this.skips("|"));
    return options.length === 1 ? options[0] : { kind: "choice", parts: options };
  }

  private repeated(body: Pattern): Pattern {
    const count = /[*+?{]/.test(this.peek()) && this.takes(/^(?:[*+?]|\{(\d+)(,(\d*))?\})/);
    if (!count) return body;
    if (body.kind === "assertion") this.refuse(`\`${body.mark}\` cannot be repeated`);
    const [mark, from = mark === "+" ? "1" : "0", comma, to] = count;
    const least = Number(from);
    const most = mark === "?" ? 1 : to ? Number(to) : mark[0] === "{" && !comma ? least : Infinity;
    if (least > MAX_COUNT || (to && most > MAX_COUNT)) this.refuse(`\`${mark}\` counts past 1,000`);
    if (least > most) this.refuse(`\`${mark}\` counts backwards`);
    return { kind: "repeat", body, least, most, lazy: this.skips("?") };
  }

  private atom(depth: number): Pattern {
    const next = this.peek() === "\\" ? `\\${this.peek(1)}` : this.peek();
    if (next === "^" || next === "$" || next === "\\b" || next === "\\B") {
      this.at += next.length;
      return { kind: "assertion", mark: next };
    }
    if (this.skips("(")) return this.group(depth);
    if (this.skips("[")) return this.set();
    if (this.skips(".")) {
      return { kind: "set", ranges: complement(rangesOf(this.flags.includes("s") ? "" : "\n\n\r\r")), negated: false };
    }
    if (/^[*+?{}\]]/.test(next)) this.refuse(`\`${next}\` cannot stand here: write \`\\${next}\` for the character`);
    const member = this.member();
    return { kind: "set", ranges: typeof member === "number" ? [[member, member]] : member, negated: false };
  }

  private group(depth: number): Pattern {
    const opening = this.peek() === "?" ? this.takes(/^\?(?::|<([\p{L}_][\p{L}\p{Nd}_]*)>)/u) : [];
    if (!opening) this.refuse("`(?` must go on with `:` or `<name>`: there is no lookaround, and flags come last");
    const [mark, name = null] = opening;
    if (name !== null && this.names.includes(name)) this.refuse(`two groups are named \`${name}\``);
    if (mark !== "?:") this.names.push(name);
    const body = this.choice(depth + 1);
    if (!this.skips(")")) this.refuse("a `(` is never closed");
    return mark === "?:" ? body : { kind: "capture", body };
  }

  private set(): Pattern {
    const negated = this.skips("^");
    const ranges: (readonly [number, number])[] = [];
    while (!this.skips("]")) {
      if (this.peek() === "") this.refuse("a `[` is never closed");
      const first = this.member();
      const last = !["]", ""].includes(this.peek(1)) && this.skips("-") ? this.member() : first;
      if (typeof first === "number" && typeof last === "number" && first <= last) ranges.push([first, last]);
      else if (typeof first !== "number" && first === last) ranges.push(...first);
      else this.refuse("a range must run from one character up to another: write `\\-` for a hyphen");
    }
    return { kind: "set", ranges, negated };
  }

  /** One character, or a class such as `\d`. */
  private member(): number | Ranges {
    const character = this.characters[this.at++];
    if (character !== "\\") return character.codePointAt(0) as number;
    const coded = this.takes(
      /^(?:x[\da-fA-F]{2}|u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|u[\da-fA-F]{4})/,
    );
    if (coded) {
      const units = coded[0].split("\\").map((unit) => Number.parseInt(unit.slice(1), 16));
      return String.fromCharCode(...units).codePointAt(0) as number;
    }
    const letter = this.characters[this.at++] ?? this.refuse("it ends in a backslash");
    const ends = CLASSES[letter.toLowerCase()];
    if (ends && letter >= "a") return rangesOf(ends);
    if (ends) return complement(rangesOf(letter === "W" && this.flags.includes("i") ? ends + FOLD_INTO_ASCII : ends));
    if ("nrtfv".includes(letter)) return "\n\r\t\f\v".charCodeAt("nrtfv".indexOf(letter));
    return "\\.*+?()[]{}|^$/-".includes(letter)
      ? letter.charCodeAt(0)
      : this.refuse(`\`\\${letter}\` is not supported`);
  }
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
