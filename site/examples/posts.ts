// Gives the Quillo code in a thread's posts the same cards as the page's own examples.

import type { Code } from "mdast";
import { escapeHtml } from "#sandbox";
import remarkExamples, { type PageExample } from "../../tools/refcheck/remark-examples.mjs";
import { tokensToHtml } from "../code/to-html.ts";
import { tokenize } from "../code/tokens.ts";
import { cardsOf } from "./cards.ts";

/** The server writes a fence's word into its language, as `quillo-try`, since HTML has no place for it. */
function fenceOf(code: Element, line: number): Code {
  const [, lang, meta] = code.className.split("-");
  const point = { line, column: 1 };
  const value = code.textContent.replace(/\n$/, "");
  return { type: "code", lang, meta, value, position: { start: point, end: point } };
}

function addCards(post: Element) {
  const codes = [...post.querySelectorAll("pre > code[class^='language-quillo']")];
  const blocks = new Map(codes.map((code, line) => [fenceOf(code, line), code.parentElement]));
  const file = { data: { examples: [] as PageExample[] } };
  remarkExamples()({ type: "root", children: [...blocks.keys()] }, file);
  const cards = cardsOf(file.data.examples, {
    prefix: `${post.id}-`,
    highlight: (fence) => escapeHtml(fence.value),
    touches: (above, below) => blocks.get(above)?.nextElementSibling === blocks.get(below),
  });
  for (const { fences, html } of cards) {
    blocks.get(fences[0])?.insertAdjacentHTML("beforebegin", html);
    for (const fence of fences) blocks.get(fence)?.remove();
  }
}

/** The grammar is fetched only for a reader who scrolls down to the code. */
const colouring = new IntersectionObserver(async (entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    colouring.unobserve(target);
    const { quilloGrammar } = await import("../code/browser-grammar.ts");
    target.innerHTML = tokensToHtml(tokenize(quilloGrammar, target.textContent));
  }
});

export function makePostsRunnable() {
  for (const post of document.querySelectorAll(".post")) addCards(post);
  for (const code of document.querySelectorAll(".post .example pre > code")) colouring.observe(code);
}
