// Holds content/syntax/ and the parser's lists of keywords and symbols to one another.

import { join } from "node:path";
import { parse } from "yaml";
import { syntaxTokens } from "../../dist/sandbox/language.js";
import { CONTENT, contentPath, pagesIn } from "./page.mjs";
import { codeOf } from "./reference.mjs";

const FOLDER = join(CONTENT, "syntax");

/** The keywords and symbols that a page's front matter says it describes. */
function tokensOf({ tree }) {
  const [first] = tree.children;
  return (first?.type === "yaml" && parse(first.value)?.syntax?.tokens) || [];
}

/** The parser's keywords and symbols that no page describes. `read` gives the page at a path. */
export function tokensWithoutPage(read) {
  const described = new Set(pagesIn(FOLDER).map(read).flatMap(tokensOf));
  return syntaxTokens.filter((token) => !described.has(token)).map((token) => ({ token, path: FOLDER }));
}

export function syntaxProblems(page) {
  if (!contentPath(page.path).startsWith("syntax/")) return [];
  const code = page.examples.flatMap(codeOf).join("\n");
  const words = new Set(code.match(/\w+/g));
  return tokensOf(page).flatMap((token) => {
    if (!syntaxTokens.includes(token)) return { line: 1, message: `the parser has no keyword or symbol \`${token}\`` };
    const isUsed = /\w/.test(token) ? words.has(token) : code.includes(token);
    return isUsed ? [] : { line: 1, message: `no example on this page uses \`${token}\`` };
  });
}
