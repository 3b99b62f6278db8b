// The one ranking, for the search box and for the server's `search_docs`.

import MiniSearch from "minisearch";
import { bestSentence, type Excerpt, excerptOf, weightOf } from "./excerpt.ts";
import { nameRanker } from "./names.ts";
import type { PageText, SectionText } from "./page-text.ts";
import { type Concept, conceptsIn } from "./question.ts";
import { termsIn, type Word, wordingOf, wordsIn } from "./words.ts";

export interface Result {
  readonly id: string;
  readonly title: string;
  readonly signature: string | null;
  /** The section to open at. Both are empty for the top of the page. */
  readonly heading: string;
  readonly anchor: string;
  readonly excerpt: Excerpt;
}

export type Search = (question: string) => Result[];

const MOST_RESULTS = 10;
/** The rest of a longer question is ignored. */
const LONGEST_QUESTION = 300;

const FIELD_WEIGHTS = { title: 1, keywords: 3, description: 1.2, heading: 1.5, text: 0.7 };
/** How much more a page counts if one of its keywords, or its title, accounts for the whole question. */
const PHRASE_BONUS = 3;
/** How much more again if the question has the phrase word for word: "date to string", not "string to date". */
const WORDING_BONUS = 2;
/** Pages that mention every subject in passing: the checker's reports, and those about the project itself. */
const ASIDES = /^project\/|^guides\/diagnostics-?/;
const ASIDE_WEIGHT = 0.5;
/** Results that score less than this share of the best one are noise. */
const WEAKEST_SHOWN = 0.01;

/** For each concept of the question, the score of its best term in one page or section, and that term's certainty. */
type Matches = Map<Concept, { score: number; certainty: number }>;

const total = (numbers: Iterable<number>) => [...numbers].reduce((sum, each) => sum + each, 0);

function indexOf(documents: Record<string, string>[], fields: string[]) {
  const index = new MiniSearch({
    fields,
    tokenize: termsIn,
    processTerm: (term) => term,
    // A search is always for one term, which is already stemmed.
    searchOptions: { tokenize: (term) => [term], boost: FIELD_WEIGHTS, bm25: { k: 1.2, b: 0.4, d: 0.5 } },
  });
  index.addAll(documents.map((document, id) => ({ ...document, id })));
  return index;
}

function matchesIn(index: MiniSearch, concepts: readonly Concept[]): Map<number, Matches> {
  const found = new Map<number, Matches>();
  for (const concept of concepts) {
    for (const [term, certainty] of concept.terms) {
      for (const result of index.search(term)) {
        const matches: Matches = found.get(result.id) ?? new Map();
        // Weigh by the concept's share too. The index judges rarity within one field, and among titles "get" is as rare
        // as "uuid".
        const score = result.score * certainty * Math.sqrt(concept.share);
        if (score > (matches.get(concept)?.score ?? 0))
          found.set(result.id, matches.set(concept, { score, certainty }));
      }
    }
  }
  return found;
}

/** No word is required, but a page that has more of the question comes before one that repeats a single word. */
function scoreOf(concepts: readonly Concept[], ...places: (Matches | undefined)[]): number {
  const matchesOf = (concept: Concept) => places.flatMap((place) => place?.get(concept) ?? []);
  const sum = total(concepts.flatMap(matchesOf).map(({ score }) => score));
  const covered = concepts.map((each) => each.share * Math.max(0, ...matchesOf(each).map((match) => match.certainty)));
  return sum * total(covered) ** 1.5;
}

/** The share of the question that a phrase accounts for, or 0 unless the question has all of the phrase's words. */
function phraseShare(phrase: readonly Word[], concepts: readonly Concept[]): number {
  const isAsked = (term: string) => concepts.some(({ terms }) => terms.has(term));
  const terms = phrase.flatMap(({ whole, parts }) => (isAsked(whole) || parts.length === 0 ? whole : parts));
  if (!terms.every(isAsked)) return 0;
  return total(concepts.map((each) => each.share * Math.max(0, ...terms.map((term) => each.terms.get(term) ?? 0))));
}

export function createSearch(pages: readonly PageText[]): Search {
  const sections = pages.flatMap((page, pageAt) => page.sections.map((section) => ({ pageAt, section })));
  const pageIndex = indexOf(
    pages.map(({ title, keywords, description }) => ({ title, keywords: keywords.join(", "), description })),
    ["title", "keywords", "description"],
  );
  const sectionIndex = indexOf(
    sections.map(({ section }) => ({ heading: section.heading, text: section.passages.join("\n") })),
    ["heading", "text"],
  );
  const phrases = pages.map(({ title, keywords }) =>
    [title, ...keywords].map((phrase) => ({ words: wordsIn(phrase), wording: wordingOf(phrase) })),
  );
  const nameRank = nameRanker(pages);

  /** Each page that has any of the concepts, with its score and its best section. */
  function scorePages(concepts: readonly Concept[], wording: string) {
    const inPages = matchesIn(pageIndex, concepts);
    const scored = new Map<number, { score: number; section?: SectionText }>();
    for (const [pageAt, matches] of inPages) scored.set(pageAt, { score: scoreOf(concepts, matches) });
    for (const [sectionAt, matches] of matchesIn(sectionIndex, concepts)) {
      const { pageAt, section } = sections[sectionAt];
      const score = scoreOf(concepts, inPages.get(pageAt), matches);
      if (score > (scored.get(pageAt)?.score ?? 0)) scored.set(pageAt, { score, section });
    }
    for (const [pageAt, page] of scored) {
      const bonuses = phrases[pageAt].map((phrase) => {
        const isQuoted = phrase.wording.trim().includes(" ") && wording.includes(phrase.wording);
        return phraseShare(phrase.words, concepts) * PHRASE_BONUS * (isQuoted ? 1 + WORDING_BONUS : 1);
      });
      page.score *= (1 + Math.max(...bonuses)) * (ASIDES.test(pages[pageAt].id) ? ASIDE_WEIGHT : 1);
    }
    return scored;
  }

  return (typed) => {
    const question = typed.slice(0, LONGEST_QUESTION).normalize("NFKC");
    const concepts = conceptsIn(question, [pageIndex, sectionIndex]);
    const scored = scorePages(concepts, wordingOf(question));
    const weakest = WEAKEST_SHOWN * Math.max(0, ...[...scored.values()].map(({ score }) => score));
    const rankOf = nameRank(question);
    return pages
      .map((page, pageAt) => ({ page, rank: rankOf(pageAt), score: 0, ...scored.get(pageAt) }))
      .filter(({ rank, score }) => rank > 0 || score > weakest)
      .sort((a, b) => b.rank - a.rank || b.score - a.score || a.page.title.length - b.page.title.length)
      .slice(0, MOST_RESULTS)
      .map(({ page, section }) => resultOf(page, section, concepts));
  };
}

/** A page opens at a section only if that has more of the question than the page's title and summary have. */
function resultOf(page: PageText, section: SectionText | undefined, concepts: readonly Concept[]): Result {
  const weigh = (term: string) => Math.max(0, ...concepts.map(({ terms, share }) => share * (terms.get(term) ?? 0)));
  const { id, title, signature, description } = page;
  const sentence = bestSentence(section?.passages ?? [], weigh);
  // A short page about one name is best read from its top, even when only its keywords have the question's words.
  // A guide's summary gives way to a heading that has them.
  const isHeaded = weightOf(section?.heading ?? "", weigh) > 0;
  const top = (
    page.names.length > 0 ? [title, description, ...page.keywords] : [title, isHeaded ? "" : description]
  ).join(" ");
  if (section && weightOf(`${section.heading} ${sentence}`, weigh) > weightOf(top, weigh)) {
    return {
      id,
      title,
      signature,
      heading: section.heading,
      anchor: section.anchor,
      excerpt: excerptOf(sentence, weigh),
    };
  }
  return { id, title, signature, heading: "", anchor: "", excerpt: excerptOf(description, weigh) };
}
