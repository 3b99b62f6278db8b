// Finds the pages that a question asks for by name, which come before all that are found by their words.

import type { PageText } from "./page-text.ts";
import { operatorsIn, plainName, wordingOf, wordsIn } from "./words.ts";

/** The words around a name in "what does with do?" and "the where keyword". */
const ASKING =
  /^(?:(?:what|how) (?:is|does|do i use|to use) )?(?:the |an? )?(.+?)(?: (?:keyword|statement|operator|function|builtin))?(?: (?:do|mean|work))?(?:(?<=\w) ?\?)?$/;

function operatorsAskedFor(question: string): string[] {
  const operators = operatorsIn(question);
  // In a long question, a lone mark is more likely punctuation: "how do I send mail ?"
  const isAboutMarks = wordsIn(question.replace(/operator|mean|syntax|symbol/gi, "")).length < 2;
  return operators.filter((operator) => isAboutMarks || !/^[-?!.:;/]$|^\.\.\.$/.test(operator));
}

/** For a question, gives a function from a page's position to how surely it was named: more is surer, and 0 is not. */
export function nameRanker(pages: readonly PageText[]) {
  const known = pages.map(({ title, names, keywords }) => ({
    names,
    title: plainName(title),
    plainNames: names.map(plainName),
    lastParts: names.map((name) => plainName(name.replace(/^\w+\./, ""))),
    keywords,
    phrases: keywords.filter((keyword) => keyword.includes(" ")).map(wordingOf),
  }));

  return (question: string) => {
    const trimmed = question.trim().toLowerCase().replace(/\s+/g, " ");
    const asked = ASKING.exec(trimmed)?.[1] ?? "";
    const [whole, name] = [plainName(trimmed), plainName(asked)];
    const wording = wordingOf(trimmed.replace(/^how (do i|can i|to) /, ""));
    const operators = operatorsAskedFor(question);
    const isOneWord = /^[\w.]{2,}$/.test(trimmed);

    return (pageAt: number): number => {
      const { names, title, plainNames, lastParts, keywords, phrases } = known[pageAt];
      // From the weakest sign to the surest.
      const signs = [
        phrases.includes(wording),
        // `math.sq`, as it is being typed.
        isOneWord && /[._]/.test(trimmed) && names.some((each) => each.startsWith(trimmed)),
        isOneWord && lastParts.includes(whole),
        operators.some((operator) => keywords.includes(operator)),
        operators.some((operator) => names.includes(operator)),
        whole !== "" && title === whole,
        plainNames.includes(name) || plainNames.includes(whole),
        names.includes(trimmed),
        names.length > 0 && title === whole,
        names.includes(trimmed) && title === whole,
      ];
      return signs.lastIndexOf(true) + 1;
    };
  };
}
