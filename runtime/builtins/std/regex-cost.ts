// An upper bound on the work of a backtracking search. In `a|b` the next character picks the branch, so there is one
// path. In `a|ab` it does not, and the paths multiply.

import { complement, LAST_CHARACTER, type Pattern, type Ranges } from "./regex-syntax.ts";

/** Stands for the end of the pattern among the characters that may come next. */
const END: Ranges = [[-1, -1]];
const ALL_BUT_ASCII: Ranges = [[128, LAST_CHARACTER]];
const LETTERS: Ranges = [
  [65, 90],
  [97, 122],
];

const overlap = (a: Ranges, b: Ranges) =>
  a.some(([first, last]) => b.some(([from, to]) => first <= to && from <= last));

const MAX_RANGES = 64;

/** Too many ranges become one that spans them, which keeps the bound true and a long pattern quick to judge. */
function union(...sets: Ranges[]): Ranges {
  const all = sets.flat();
  const exact = complement(complement(all.filter(([first]) => first >= 0)));
  const characters: Ranges = exact.length > MAX_RANGES ? [[exact[0][0], exact[exact.length - 1][1]]] : exact;
  return all.some(([first]) => first < 0) ? [...END, ...characters] : characters;
}

export interface Shape {
  /** The characters that a match may begin with. */
  readonly opening: Ranges;
  readonly mayBeEmpty: boolean;
  /** The size of the pattern with its counts expanded, so that `a{3}` is 3. */
  readonly size: number;
  /** It repeats something that may be empty, which engines treat differently. */
  readonly loopsOnEmpty: boolean;
  /** Given what may follow it: how many paths it may try on a text of some length. */
  paths(following: Ranges): (length: number) => number;
}

const ONE_PATH = () => () => 1;
const startOf = (shape: Shape, following: Ranges) =>
  shape.mayBeEmpty ? union(shape.opening, following) : shape.opening;

function sequenceShape(parts: Shape[]) {
  const firstNeeded = parts.findIndex((part) => !part.mayBeEmpty);
  return {
    opening: union(...parts.slice(0, firstNeeded + 1 || undefined).map((part) => part.opening)),
    mayBeEmpty: firstNeeded < 0,
    paths(following: Ranges) {
      let next = following;
      const counts = [...parts].reverse().map((part) => {
        const count = part.paths(next);
        next = startOf(part, next);
        return count;
      });
      return (length: number) => counts.reduce((product, count) => product * count(length), 1);
    },
  };
}

function choiceShape(parts: Shape[]) {
  return {
    opening: union(...parts.map((part) => part.opening)),
    mayBeEmpty: parts.some((part) => part.mayBeEmpty),
    paths(following: Ranges) {
      let seen: Ranges = [];
      const isUndecided = parts.some((part) => {
        const start = startOf(part, following);
        const clashes = overlap(start, seen);
        seen = union(seen, start);
        return clashes;
      });
      const counts = parts.map((part) => part.paths(following));
      return (length: number) =>
        counts.reduce((total, count) => (isUndecided ? total + count(length) : Math.max(total, count(length))), 0);
    },
  };
}

function repeatShape(body: Shape, least: number, most: number): Shape {
  return {
    opening: body.opening,
    mayBeEmpty: least === 0 || body.mayBeEmpty,
    size: body.size * Math.max(1, most === Infinity ? least : most),
    loopsOnEmpty: body.loopsOnEmpty || (body.mayBeEmpty && least < most),
    paths(following) {
      const pathsPerRepeat = body.paths(most > 1 ? union(body.opening, following) : following);
      const isUndecided = body.mayBeEmpty || overlap(body.opening, following);
      return (length) => {
        const rounds = Math.min(most, least + length);
        return pathsPerRepeat(length) ** rounds * (isUndecided ? rounds - least + 1 : 1);
      };
    },
  };
}

export function shapeOf(pattern: Pattern, ignoresCase: boolean): Shape {
  switch (pattern.kind) {
    case "set": {
      const ranges = pattern.negated ? complement(pattern.ranges) : pattern.ranges;
      const mayFold = ignoresCase && overlap(ranges, [...LETTERS, ...ALL_BUT_ASCII]);
      const opening = mayFold ? union(ranges, LETTERS, ALL_BUT_ASCII) : union(ranges);
      return { opening, mayBeEmpty: false, size: 1, loopsOnEmpty: false, paths: ONE_PATH };
    }
    case "assertion":
      return { opening: [], mayBeEmpty: true, size: 1, loopsOnEmpty: false, paths: ONE_PATH };
    case "capture":
      return shapeOf(pattern.body, ignoresCase);
    case "repeat":
      return repeatShape(shapeOf(pattern.body, ignoresCase), pattern.least, pattern.most);
    default: {
      const parts = pattern.parts.map((part) => shapeOf(part, ignoresCase));
      return {
        ...(pattern.kind === "sequence" ? sequenceShape(parts) : choiceShape(parts)),
        size: parts.reduce((size, part) => size + part.size, 1),
        loopsOnEmpty: parts.some((part) => part.loopsOnEmpty),
      };
    }
  }
}

export const pathsOf = (shape: Shape): ((length: number) => number) => shape.paths(END);

/**
 * The most characters that a match attempt can read and still fail. The final `\d+` of `x\d+` cannot fail once it has
 * read one digit.
 */
export function reachOf(pattern: Pattern, isLast = true): number {
  switch (pattern.kind) {
    case "set":
    case "assertion":
      return 1;
    case "capture":
      return reachOf(pattern.body, isLast);
    case "repeat":
      if (isLast && pattern.body.kind === "set") return pattern.least + 1;
      return pattern.most === 0 ? 0 : pattern.most * (reachOf(pattern.body, false) + 1);
    case "choice":
      return pattern.parts.reduce((most, part) => Math.max(most, reachOf(part, isLast)), 0);
    case "sequence":
      return pattern.parts.reduce(
        (sum, part, index, all) => sum + reachOf(part, isLast && index === all.length - 1),
        0,
      );
  }
}
