// Reads a question as the things that it asks about, allowing for synonyms, typing mistakes and an unfinished word.

import type MiniSearch from "minisearch";
import type { SearchOptions } from "minisearch";
import { synonymsOf } from "./synonyms.ts";
import { compoundsIn, isVague, type Word, wordsIn } from "./words.ts";

/** One word of a question. */
export interface Concept {
  /** The terms of the index that may stand for it, each with a certainty, which is 1 for the word as it was typed. */
  readonly terms: ReadonlyMap<string, number>;
  /** Its share of the question, which is greater for a rarer word. The shares add up to 1. */
  readonly share: number;
}

type Guess = [term: string, certainty: number];

const CERTAINTY = { compound: 0.9, typo: 0.7, synonym: 0.6, completion: 0.6 };
/** The weight of a vague word, and of one that no page has, which may be a real word and not a typo. */
const VAGUE_WEIGHT = 0.45;
/** What the parts of a name such as `set_cookie` count for together, when the index has the whole name. */
const PARTS_WEIGHT = 0.5;
/** Keeps a word that only one page has from outweighing the rest of the question. */
const RARITY_DAMPING = 20;

export function conceptsIn(question: string, indexes: readonly MiniSearch[]): Concept[] {
  const lookUp = (term: string, options?: SearchOptions) => indexes.flatMap((index) => index.search(term, options));
  const termsNear = (term: string, options?: SearchOptions) => lookUp(term, options).flatMap((result) => result.terms);
  const documents = indexes.reduce((sum, index) => sum + index.documentCount, 0);
  const compounds = compoundsIn(question).filter(({ term }) => lookUp(term).length > 0);

  function corrections(term: string): string[] {
    if (term.length < 5) return [];
    // The index counts two letters in the wrong order as two mistakes, though it is the commonest one.
    const swaps = [...term.slice(1)].map((next, at) => term.slice(0, at) + next + term[at] + term.slice(at + 2));
    const near = [...swaps.flatMap((swap) => termsNear(swap)), ...termsNear(term, { fuzzy: term.length > 7 ? 2 : 1 })];
    return near.filter((other) => other[0] === term[0]);
  }

  /** "migrati" is already longer than the term `migrat`, so the search is for a shorter start. */
  function completions(written: string): string[] {
    const terms = termsNear(written.slice(0, Math.max(4, written.length - 3)), { prefix: true });
    return terms.filter((term) => term.startsWith(written) || (term.length > 5 && written.startsWith(term)));
  }

  function weighed(term: string, weight: number, guesses: Guess[] = []) {
    const terms = new Map<string, number>([
      ...guesses,
      ...synonymsOf(term).map((other): Guess => [other, CERTAINTY.synonym]),
      ...compounds.filter(({ halves }) => halves.includes(term)).map((each): Guess => [each.term, CERTAINTY.compound]),
      [term, 1],
    ]);
    const uses = [...terms].reduce((sum, [each, certainty]) => sum + lookUp(each).length * certainty ** 2, 0);
    return { terms, weight: uses === 0 ? 0 : weight * Math.log(1 + documents / (uses + RARITY_DAMPING)) };
  }

  function read({ whole, parts, written }: Word, isBeingTyped: boolean) {
    const isKnown = lookUp(whole).length > 0 || synonymsOf(whole).length > 0;
    const guesses = isKnown
      ? []
      : [
          ...(isBeingTyped ? completions(written) : []).map((term): Guess => [term, CERTAINTY.completion]),
          ...corrections(whole).map((term): Guess => [term, CERTAINTY.typo]),
        ];
    return [
      weighed(whole, isVague(written) || !isKnown ? VAGUE_WEIGHT : 1, guesses),
      ...parts.map((part) => weighed(part, isKnown ? PARTS_WEIGHT / parts.length : 1)),
    ];
  }

  // In "what does a ?? b mean", the letters are placeholders, and "mean" is not the one of `stats.mean`.
  const telling = wordsIn(question.replace(/^what does (.+) mean\W*$/i, "$1")).filter(
    ({ written }) => written.length > 1,
  );
  const words = [...new Map(telling.map((word) => [word.whole, word])).values()];
  const found = words.flatMap((word) => read(word, word === words.at(-1))).filter(({ weight }) => weight > 0);
  const total = found.reduce((sum, { weight }) => sum + weight, 0);
  return found.map(({ terms, weight }) => ({ terms, share: weight / total }));
}
