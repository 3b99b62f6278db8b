// Gives the Quillo code in a thread's posts the same cards as the page's own examples.

import type { Code } from "mdast";
import { type PageExample, remarkExamples } from "#fences";
import { cardsOf } from "./cards.ts";

/** The fence that the server made this from. The words after its language are on the `<pre>`. */
function fenceOf(code: Element, line: number): Code {
  const lang = code.className.replace("language-", "");
  const meta = code.parentElement?.dataset.meta;
  const point = { line, column: 1 };
  const value = code.textContent.replace(/\n$/, "");
  return { type: "code", lang, meta, value, position: { start: point, end: point } };
}

export function addCards(post: Element) {
  const codes = [...post.querySelectorAll("pre > code[class^='language-']")];
  const blocks = new Map(codes.map((code, line) => [fenceOf(code, line), code.parentElement]));
  const file = { data: { examples: [] as PageExample[] } };
  remarkExamples()({ type: "root", children: [...blocks.keys()] }, file);
  const cards = cardsOf(file.data.examples, {
    prefix: `${post.id}-`,
    // The server has coloured the code. Its last line break may lie inside a span.
    highlight: (fence) => blocks.get(fence)?.firstElementChild?.innerHTML.replace(/\n(<\/span>)?$/, "$1") ?? "",
    touches: (above, below) => blocks.get(above)?.nextElementSibling === blocks.get(below),
  });
  for (const { fences, html } of cards) {
    blocks.get(fences[0])?.insertAdjacentHTML("beforebegin", html);
    for (const fence of fences) blocks.get(fence)?.remove();
  }
}

export function makePostsRunnable() {
  for (const post of document.querySelectorAll(".post")) addCards(post);
}
