// Turns pages and questions into the terms that the index compares.

import { stem } from "porter2";

/** Words that say nothing about a subject. Those that are also names in Quillo, such as `if`, are found by name. */
const FILLERS = new Set(
  `a about an and another any are as at be been best by can could did do does doing equivalent example for from have
  how i if in into is it its like me my need of on one or our own please possible quillo s should so some something
  t than that the their them then there these they this to use used using via want was way we what when where whether
  which while who why will with would you your`.split(/\s+/),
);

/** Words that open many questions and seldom are their subject, as in "get the client's address". */
const VAGUE = new Set(
  `add all always automatically but call change check code create data down each else every few find get give go grab
  handle inside just keep know let make must new now only other out people put read result return right run same see set show
  someone take tell thing three turn two up value without work write`.split(/\s+/),
);

/** A number that is no HTTP status is usually the asker's own example: "wait 5 seconds". */
export const isVague = (written: string): boolean => VAGUE.has(written) || /^(?![2-5]\d\d$)\d+$/.test(written);

/** A word, or a name of several words such as `set_cookie`, `res.cookie`, `toFixed` or `f-string`. */
export const WORD = /(?:\p{L}-)?[\p{L}\p{N}]+(?:[._]+[\p{L}\p{N}]+)*/gu;

/** An operator that stands alone or in quotes. The `?` that touches a question's last word is none. */
const OPERATOR =
  /(?<=^|[\s`"'])[-+*/%=!<>&|?.:~^;]+(?=$|[\s`"'])|\?\?|\?\.|=>|->|\|>|\|\||&&|\.\.\.?(?=\w)|[-+=!]==?|\+\+|(?<=\))\?/g;

const stems = new Map<string, string>();

/** Stemming is most of the time that indexing takes, and a manual repeats its words. */
function stemOf(word: string): string {
  let found = stems.get(word);
  if (found === undefined) {
    // "-ize" and "-ise" are one ending, so "organisation" finds "organization".
    found = stem(word.replace(/(?<=\w{3})is(?=(e[ds]?|ing|ations?)$)/, "iz"));
    stems.set(word, found);
  }
  return found;
}

export interface Word {
  /** The term for all of it, which `setCookie` and `set_cookie` share. */
  readonly whole: string;
  /** The terms for the words in a name. A plain word has none. */
  readonly parts: readonly string[];
  readonly written: string;
}

export function wordsIn(text: string): Word[] {
  return (text.match(WORD) ?? []).flatMap((word) => {
    const written = word.toLowerCase();
    if (FILLERS.has(written)) return [];
    const pieces = word.split(/[-._]+|(?<=\p{Ll}{2})(?=\p{Lu})/u).map((piece) => piece.toLowerCase());
    const parts = pieces.length === 1 ? [] : pieces.filter((piece) => !FILLERS.has(piece)).map(stemOf);
    return { whole: stemOf(pieces.join("")), parts, written };
  });
}

/** A hyphenated word is also one term, so that "multiline" finds "multi-line". */
export const termsIn = (text: string): string[] => [
  ...wordsIn(text).flatMap(({ whole, parts }) => [whole, ...parts]),
  ...(text.match(/\p{L}{2,}-\p{L}+/gu) ?? []).map((word) => stemOf(word.replace("-", "").toLowerCase())),
];

/** The stems in order, between spaces, with all the fillers but articles: "for loop" is not "while loop". */
export function wordingOf(text: string): string {
  const words = text.toLowerCase().replaceAll(" into ", " to ").match(WORD) ?? [];
  return ` ${words
    .filter((word) => !/^(an?|the|my)$/.test(word))
    .map(stemOf)
    .join(" ")} `;
}

/** Each two neighbouring words as one term, since "time zone" and "log in" are also written without the space. */
export function compoundsIn(text: string): { term: string; halves: string[] }[] {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  return words.slice(1).map((second, at) => ({
    term: stemOf(words[at] + second),
    halves: [words[at], second].map(stemOf),
  }));
}

export const operatorsIn = (text: string): string[] => text.match(OPERATOR) ?? [];

/** A name without what people vary in writing one: `Set_Cookie()` is `setcookie`. Operators stay as they are. */
export function plainName(text: string): string {
  const name = text.toLowerCase().trim();
  return name.replace(/(?<=\w)\(.*/, "").replace(/[^\p{L}\p{N}]/gu, "") || name.replace(/^`(.+)`$/, "$1");
}
