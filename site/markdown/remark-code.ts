import type { IGrammar } from "@shikijs/vscode-textmate";
import type { Code, Parent, Root, RootContent } from "mdast";
import { type BundledLanguage, bundledLanguages, createHighlighter, type LanguageRegistration } from "shiki";
import { visit } from "unist-util-visit";
import type { PageExample, Problem } from "#fences";
import { escapeHtml } from "#sandbox";
import { type DescribeName, tokensToHtml } from "../code/to-html.ts";
import { tokenize } from "../code/tokens.ts";
import { COPY_BUTTON, cardsOf, codeBlock } from "../examples/cards.ts";
import quillo from "../grammar/quillo.tmLanguage.json";
import { PageHovers } from "./hovers.ts";
import { liveTabsOf } from "./live-tabs.ts";
import { portableSetup } from "./portable-setup.ts";
import type { Links } from "./remark-links.ts";

const highlighter = await createHighlighter({ langs: [quillo as unknown as LanguageRegistration], themes: [] });

function highlight({ lang, value }: Code, describe?: DescribeName): string {
  const code = value.replace(/\r\n?/g, "\n");
  if (!lang || !highlighter.getLoadedLanguages().includes(lang)) return escapeHtml(code);
  const lines = tokenize(highlighter.getLanguage(lang) as unknown as IGrammar, code);
  return tokensToHtml(lines, describe);
}

interface File {
  readonly path: string;
  readonly data: {
    readonly examples?: PageExample[];
    readonly exampleProblems?: Problem[];
    readonly astro?: { readonly frontmatter?: { readonly openOnPage?: boolean } };
  };
}

/** Turns the examples that `remarkExamples` found into cards, and colours every other fence. */
export const remarkCode = (links: Links) => async (tree: Root, file: File) => {
  const { examples = [], exampleProblems = [], astro } = file.data;
  if (exampleProblems.length > 0) throw new Error(exampleProblems.map(({ message }) => message).join("\n"));

  const parents = new Map<Code, Parent>();
  visit(tree, "code", (fence, _index, parent) => void (parent && parents.set(fence, parent)));
  for (const { lang } of parents.keys()) {
    if (lang && Object.hasOwn(bundledLanguages, lang)) await highlighter.loadLanguage(lang as BundledLanguage);
  }

  const siblingsOf = (fence: Code): RootContent[] => parents.get(fence)?.children ?? [];
  const replace = (fences: Code[], value: string) => {
    const siblings = siblingsOf(fences[0]);
    siblings.splice(siblings.indexOf(fences[0]), fences.length, { type: "html", value });
    for (const fence of fences) parents.delete(fence);
  };
  const hovers = new PageHovers((name) =>
    file.path.endsWith(`reference/${name}.md`) ? undefined : `${links.base}reference/${name}/`,
  );
  const cards = cardsOf(examples, {
    prefix: "",
    highlight: (fence, example) =>
      highlight(fence, fence.lang === "quillo" ? hovers.describerFor(fence, example) : undefined),
    liveTabsOf: (example) => liveTabsOf(example, astro?.frontmatter?.openOnPage === true),
    portableSetup,
    touches: (above, below) => siblingsOf(above)[siblingsOf(above).indexOf(above) + 1] === below,
  });
  for (const { fences, html } of cards) replace(fences, html);
  for (const fence of parents.keys()) {
    replace([fence], `<div class="listing not-content">${codeBlock(highlight(fence))}${COPY_BUTTON}</div>`);
  }
  if (hovers.html) tree.children.push({ type: "html", value: hovers.html });
};
