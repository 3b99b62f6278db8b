// The pages of content/ as the site's build gives them to search, read without a build.

import { readdirSync, readFileSync } from "node:fs";
import { parse } from "yaml";
import { BUILTINS_WITH_TESTING } from "#language";
import { catalogueOf } from "../../site/catalogue.ts";
import { type PageText, pageText } from "../../site/search/page-text.ts";
import type { Search } from "../../site/search/rank.ts";

export function readPages(): PageText[] {
  const builtins = new Map(catalogueOf(BUILTINS_WITH_TESTING).map((each) => [`reference/${each.name}`, each]));
  const paths = readdirSync("content", { recursive: true, encoding: "utf8" }).filter((path) => /\/.*\.md$/.test(path));
  return paths.sort().map((path) => {
    const [, frontMatter, body] = /^---\n(.*?)\n---\n(.*)$/s.exec(readFileSync(`content/${path}`, "utf8")) ?? [];
    const { title, description, keywords = [], syntax } = parse(frontMatter);
    const id = path.replace(/\.md$/, "");
    const builtin = builtins.get(id);
    const tokens = syntax && { tokens: syntax.tokens ?? [] };
    return pageText({
      id,
      title,
      description: builtin?.summary ?? description,
      keywords,
      body,
      builtin,
      syntax: tokens,
    });
  });
}

/** The lines of a file in questions/, such as `send a cookie -> set_cookie`. */
export function readQuestions(name: string) {
  const lines = readFileSync(`tests/site/questions/${name}.txt`, "utf8").match(/^[^#\n].*/gm) ?? [];
  return lines.map((line) => {
    const [question, answers] = line.split(" -> ");
    return { question, ids: answers.split(" ").map((id) => (id.includes("/") ? id : `reference/${id}`)) };
  });
}

/** The questions that have no right page among their first few results, each with what was found. */
export function misses(search: Search, name: string, first = 3): string[] {
  return readQuestions(name).flatMap(({ question, ids }) => {
    const found = search(question)
      .slice(0, first)
      .map(({ id }) => id);
    return found.some((id) => ids.includes(id)) ? [] : `${question}: ${found.join(" ")}`;
  });
}
