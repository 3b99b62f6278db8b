import type { IGrammar } from "@shikijs/vscode-textmate";
import type { Code, Parent, Root, RootContent } from "mdast";
import { type BundledLanguage, bundledLanguages, createHighlighter, type LanguageRegistration } from "shiki";
import { visit } from "unist-util-visit";
import { escapeHtml } from "#sandbox";
import type { PageExample, Problem } from "../../tools/refcheck/remark-examples.mjs";
import { type LinkOf, tokensToHtml } from "../code/to-html.ts";
import { tokenize } from "../code/tokens.ts";
import { cardsOf, codeBlock } from "../examples/cards.ts";
import quillo from "../grammar/quillo.tmLanguage.json";
import type { Links } from "./remark-links.ts";

const highlighter = await createHighlighter({ langs: [quillo as unknown as LanguageRegistration], themes: [] });

function highlight({ lang, value }: Code, linkOf?: LinkOf): string {
  const code = value.replace(/\r\n?/g, "\n");
  if (!lang || !highlighter.getLoadedLanguages().includes(lang)) return escapeHtml(code);
  const lines = tokenize(highlighter.getLanguage(lang) as unknown as IGrammar, code);
  return tokensToHtml(lines, lang === "quillo" ? linkOf : undefined);
}

/** Links the builtins that an example calls, but not a name that it gives a meaning of its own. */
function linker({ base, builtins }: Links, { example }: PageExample, path: string): LinkOf {
  const code = [example.setup, example.source, example.scenario, ...Object.values(example.files)].join("\n");
  const own = new Set([...code.matchAll(/\b(?:fn(?: mcp)?|let|state) +(\w+)/g)].map(([, name]) => name));
  return (name) =>
    builtins.has(name) && !own.has(name) && !path.endsWith(`reference/${name}.md`)
      ? `${base}reference/${name}/`
      : undefined;
}

interface File {
  readonly path: string;
  readonly data: object;
}

/** Turns the examples that `remarkExamples` found into cards, and colours every other fence. */
export const remarkCode = (links: Links) => async (tree: Root, file: File) => {
  const { examples, exampleProblems } = file.data as { examples: PageExample[]; exampleProblems: Problem[] };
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
  const cards = cardsOf(examples, {
    prefix: "",
    highlight: (fence, example) => highlight(fence, linker(links, example, file.path)),
    touches: (above, below) => siblingsOf(above)[siblingsOf(above).indexOf(above) + 1] === below,
  });
  for (const { fences, html } of cards) replace(fences, html);
  for (const fence of parents.keys()) {
    const copy = '<button type="button" class="button quiet bare icon-copy" data-action="copy" title="Copy">';
    const html = `${codeBlock(highlight(fence))}${copy}<span data-pagefind-ignore>Copy</span></button>`;
    replace([fence], `<div class="listing not-content">${html}</div>`);
  }
};
