// Decides which tabs an example gets beside its transcript.

import type { PageExample } from "#fences";
import { MAIN_FILE, parse, walk } from "#language";
import type { LiveTabs } from "../examples/cards.ts";

/** A GET in a transcript that was answered with HTML: its path, then the body with the lines that continue it. */
const PAGE_VISIT =
  /^(?:\w+: )?GET (\/\S*)\n {2}-> 200(?: |\n(?: {5}(?!content-type)[\w-]+[: ].*\n)* {5})(<(?!\?xml).*(?:\n {5}.*)*)/gm;

/** What the program declares that the tabs depend on. */
function survey({ source, setup, files }: PageExample["example"]) {
  const modules = Object.entries(files).filter(([path]) => path.endsWith(".qwe") && !path.endsWith(".test.qwe"));
  const found = {
    hasTools: false,
    hasStyles: false,
    signsIn: false,
    pagePaths: [] as string[],
    guarded: [] as string[],
  };
  for (const text of [source, setup ?? "", ...modules.map(([, text]) => text)]) {
    const { file } = parse(MAIN_FILE, text);
    walk(file, (node) => {
      if (node.kind === "function" && node.mcp?.kind === "tool") found.hasTools = true;
      if (node.kind === "name" && node.name === "set_session") found.signsIn = true;
      if (node.kind === "group" && node.middleware.length > 0) found.guarded.push(node.path.text);
      if (node.kind === "style" || (node.kind === "element" && node.tag === "link")) found.hasStyles = true;
    });
    for (const node of file.body) {
      if (node.kind !== "route" || node.method !== "GET") continue;
      if (node.path.segments.some(({ kind }) => kind !== "pathText")) continue;
      let hasMarkup = false;
      walk(node, ({ kind }) => {
        hasMarkup ||= kind === "element";
      });
      if (hasMarkup) found.pagePaths.push(node.path.text);
    }
  }
  return found;
}

/** `opensOnPage` asks for a preview: the page as the transcript has it, to show before anything is loaded. */
export function liveTabsOf({ example, output }: PageExample, opensOnPage: boolean): LiveTabs {
  if (example.mode !== "run" || output === null) return { pagePath: null, hasTools: false, preview: null };
  const { hasTools, hasStyles, signsIn, pagePaths, guarded } = survey(example);
  // The reader's browser is not signed in, so a page behind a guard would only refuse them.
  const isOpen = (path: string) => !signsIn || !guarded.some((prefix) => path.startsWith(prefix));
  const visits = [...output.matchAll(PAGE_VISIT)].filter(([, path]) => isOpen(path));
  const pagePath = visits[0]?.[1] ?? pagePaths.find((path) => path === "/") ?? pagePaths[0] ?? null;
  // The live page opens after the scenario has run, so the last visit is the one that looks like it.
  const html = visits.findLast(([, path]) => path === pagePath)?.[2];
  // A transcript leaves out style sheets, cuts a long page short, and may show what only a signed-in visitor sees.
  const isFaithful = !hasStyles && !/\.\.\. \(\d+ more\)$|cookie/m.test(output);
  return {
    pagePath,
    hasTools,
    preview: opensOnPage && isFaithful ? (html?.replaceAll("\n     ", "\n") ?? null) : null,
  };
}
