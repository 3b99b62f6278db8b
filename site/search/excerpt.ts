import { termsIn, WORD } from "./words.ts";

/** Plain text in runs. Those at odd positions are words of the question. */
export type Excerpt = readonly string[];

const LONGEST = 180;
/** How much of a long sentence is kept before the first word found. */
const LEAD = 50;

/** Gives how much a term of the question counts, and 0 for any other term. */
export type Weigh = (term: string) => number;

export const weightOf = (text: string, weigh: Weigh): number =>
  [...new Set(termsIn(text))].reduce((sum, term) => sum + weigh(term), 0);

const foundIn = (text: string, weigh: Weigh) => [...text.matchAll(WORD)].filter(([word]) => weightOf(word, weigh) > 0);

function shortened(sentence: string, weigh: Weigh): string {
  if (sentence.length <= LONGEST) return sentence;
  const first = foundIn(sentence, weigh)[0]?.index ?? 0;
  const rest = first < 2 * LEAD ? sentence : `…${sentence.slice(sentence.indexOf(" ", first - LEAD) + 1)}`;
  return rest.length <= LONGEST ? rest : `${rest.slice(0, LONGEST).replace(/\s+\S*$/, "")}…`;
}

/** The sentence that has most of the question in it. Of equals, it is the earliest. */
export function bestSentence(passages: readonly string[], weigh: Weigh): string {
  const sentences = passages.flatMap((passage) => passage.split(/(?<=\w{2}\.) (?=\p{Lu})/u));
  const weights = sentences.map((sentence) => weightOf(sentence, weigh));
  return sentences[weights.indexOf(Math.max(...weights))] ?? "";
}

export function excerptOf(sentence: string, weigh: Weigh): Excerpt {
  const text = shortened(sentence, weigh);
  const runs: string[] = [];
  let end = 0;
  for (const { 0: word, index } of foundIn(text, weigh)) {
    runs.push(text.slice(end, index), word);
    end = index + word.length;
  }
  return [...runs, text.slice(end)];
}
