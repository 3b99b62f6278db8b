// A search takes one of two engines. JavaScript's is the quick one, and runs under a time limit unless the text is too
// short to need it. RE2 never backtracks but is far slower, so it gets only patterns such as `^(a+)+$`.

import type { Host } from "../../context/host.ts";
import type { Found } from "../../context/host-search.ts";
import { fail } from "../../values/failure.ts";
import { memoized } from "../../values/memoized.ts";
import { needRoomFor } from "../../values/memory.ts";
import { briefly } from "./convert.ts";
import { pathsOf, reachOf, type Shape, shapeOf } from "./regex-cost.ts";
import { type Dialect, type Pattern, readPattern, sourceOf } from "./regex-syntax.ts";

const MAX_MS = 250;
const MATCHES_A_MEGABYTE = 4096;
/** A search that finds so many matches in that time is not stuck, only long, and goes on. */
const MATCHES_FOR_MORE_TIME = 50_000;
/** Steps that JavaScript's engine, and the linear one, surely take within that time. */
const NATIVE_STEPS = 1e8;
const LINEAR_STEPS = 500_000;
/** RE2 refuses counts that multiply past this. */
const MAX_LINEAR_SIZE = 1000;

const NOT_INSIDE_CRLF = "(?!(?<=\\r)\\n)";
const LINE_ENDS: Record<string, string | undefined> = {
  "^": `(?:^|(?<=[\\n\\r]))${NOT_INSIDE_CRLF}`,
  $: `(?:$|(?=[\\n\\r]))${NOT_INSIDE_CRLF}`,
};

const javaScript = (multiline: boolean): Dialect => ({
  character: (code) => `\\u{${code.toString(16)}}`,
  assertion: (mark) => (multiline && LINE_ENDS[mark]) || mark,
});

const RE2: Dialect = { character: (code) => `\\x{${code.toString(16)}}`, assertion: (mark) => mark };

const isInsidePair = (text: string, index: number) => (text.codePointAt(index - 1) ?? 0) > 0xffff;

const placeAfter = (text: string, { index, texts }: Found) =>
  index + (texts[0]?.length || (isInsidePair(text, index + 1) ? 2 : 1));

export class Regex {
  readonly names: readonly (string | null)[];
  readonly namedGroups: readonly (readonly [name: string, group: number])[];
  private readonly pattern: Pattern;
  private readonly native: RegExp;
  private readonly shape: Shape;
  private readonly paths: (length: number) => number;
  /** Up to this length of text, JavaScript's engine is sure to be quick. */
  private readonly safeLength: number = -1;

  constructor(
    source: string,
    private readonly flags: string,
  ) {
    ({ pattern: this.pattern, names: this.names } = readPattern(source, flags));
    this.namedGroups = this.names.flatMap((name, group) => (name === null ? [] : [[name, group] as const]));
    this.native = new RegExp(
      sourceOf(this.pattern, javaScript(flags.includes("m"))),
      flags.includes("i") ? "giu" : "gu",
    );
    this.shape = shapeOf(this.pattern, flags.includes("i"));
    this.paths = pathsOf(this.shape);
    for (let length = 1; length < 2 ** 30 && this.steps(length) <= NATIVE_STEPS; length = Math.ceil(length * 1.5)) {
      this.safeLength = length;
    }
  }

  private steps(length: number): number {
    const opening = this.pattern.kind === "sequence" ? this.pattern.parts[0] : undefined;
    const isAnchored = opening?.kind === "assertion" && opening.mark === "^" && !this.flags.includes("m");
    return (
      (isAnchored ? 1 : length) * this.paths(length) * (Math.min(length, reachOf(this.pattern)) + 1) * this.shape.size
    );
  }

  /** JavaScript's own form, if its `search`, `split` and `replace` are sure to be quick on the text, and to agree with ours. */
  nativeFor(text: string): RegExp | null {
    return text.length <= this.safeLength && !this.shape.mayBeEmpty ? this.native : null;
  }

  /** The first `limit` matches. Giving up is a failure, since "no match" would let a hostile text past a guard. */
  search(host: Host, text: string, limit: number): Found[] {
    if (text.length <= this.safeLength) return this.searchNatively(text, limit, []);
    const found =
      host.searchLinearly && this.suitsLinearEngine(text)
        ? host.searchLinearly(sourceOf(this.pattern, RE2), this.flags, text, limit, MAX_MS)
        : this.searchTimed(host, text, limit);
    return found ?? fail(`the search took over ${MAX_MS} ms, and was stopped`);
  }

  private searchTimed({ withinTime = (_, work) => work() }: Host, text: string, limit: number): Found[] | null {
    const found: Found[] = [];
    for (let before = 0; !withinTime(MAX_MS, () => this.searchNatively(text, limit, found)); before = found.length) {
      if (found.length - before < MATCHES_FOR_MORE_TIME) return null;
    }
    return found;
  }

  /** RE2 is worth it when backtracking is worse than quadratic. It knows no line end but "\n". */
  private suitsLinearEngine(text: string): boolean {
    const { size, loopsOnEmpty } = this.shape;
    const isAffordable = size <= MAX_LINEAR_SIZE && size * text.length <= LINEAR_STEPS;
    const agrees = !loopsOnEmpty && !(this.flags.includes("m") && text.includes("\r"));
    return isAffordable && agrees && this.paths(text.length) > text.length ** 2;
  }

  /** Goes on after the matches already found. */
  private searchNatively(text: string, limit: number, found: Found[]): Found[] {
    const { native } = this;
    while (found.length < limit) {
      native.lastIndex = found.length > 0 ? placeAfter(text, found[found.length - 1]) : 0;
      let match = native.exec(text);
      // V8 can find an empty match between the halves of a character.
      while (match?.[0] === "" && isInsidePair(text, match.index)) {
        native.lastIndex = match.index + 1;
        match = native.exec(text);
      }
      if (!match) break;
      const count = found.push({ index: match.index, texts: match });
      if (count % MATCHES_A_MEGABYTE === 0) needRoomFor(2 ** 20);
    }
    return found;
  }
}

const withFlags = memoized((flags: string) => {
  if (!/^[ims]*$/.test(flags) || new Set(flags).size < flags.length) {
    fail(`bad flags ${briefly(flags)}: the flags are i, m and s, each at most once`);
  }
  return memoized((source: string) => new Regex(source, flags));
});

export const regexFor = (source: string, flags: string | null | undefined): Regex => withFlags(flags ?? "")(source);
