// What search knows of a page. The build writes these to /search.json.

import GithubSlugger from "github-slugger";
import type { Nodes } from "mdast";
import { toString as plainText } from "mdast-util-to-string";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import { unified } from "unified";
import type { Listing } from "../catalogue.ts";

export interface SectionText {
  /** Empty, like the anchor, for what stands above the first heading. */
  readonly heading: string;
  readonly anchor: string;
  /** Paragraphs, list items, table rows and error messages, as plain text. */
  readonly passages: string[];
}

export interface PageText {
  readonly id: string;
  readonly title: string;
  readonly description: string;
  /** Null for a page that is not a builtin's. */
  readonly signature: string | null;
  /** What a program writes for the page's subject: a builtin's name, or keywords and operators of the syntax. */
  readonly names: readonly string[];
  readonly keywords: readonly string[];
  readonly sections: readonly SectionText[];
}

interface Source {
  readonly id: string;
  readonly title: string;
  readonly description: string;
  readonly keywords: readonly string[];
  readonly body: string;
  readonly builtin: Listing | undefined;
  readonly syntax: { readonly tokens: readonly string[] } | undefined;
}

const markdown = unified().use(remarkParse).use(remarkGfm);

const withoutBackticks = (text: string) => text.replaceAll("`", "");

function passagesIn(node: Nodes): string[] {
  if (node.type === "paragraph") return [plainText(node).replace(/\s+/g, " ")];
  if (node.type === "table") {
    return node.children.slice(1).map((row) =>
      row.children
        .map((cell) => plainText(cell))
        .filter(Boolean)
        .join(" · "),
    );
  }
  // Examples are not indexed, since their subjects, such as bakeries, would mislead. Error messages are, since people
  // paste them.
  if (node.type === "code") {
    return node.lang === "output" ? (withoutBackticks(node.value).match(/(?<=^line \d+: ).+/gm) ?? []) : [];
  }
  return "children" in node ? node.children.flatMap(passagesIn) : [];
}

export function pageText({ id, title, description, keywords, body, builtin, syntax }: Source): PageText {
  const parameters = builtin?.parameters.map(({ name, about }) => `${name}: ${withoutBackticks(about)}`) ?? [];
  const sections: SectionText[] = [{ heading: "", anchor: "", passages: parameters }];
  const slugger = new GithubSlugger();
  for (const node of markdown.parse(body).children) {
    if (node.type !== "heading") sections.at(-1)?.passages.push(...passagesIn(node));
    else {
      const heading = plainText(node);
      const anchor = slugger.slug(heading);
      // A reference page opens with this section, and a reader should land on the signature above it.
      if (heading !== "What it does") sections.push({ heading, anchor, passages: [] });
    }
  }
  return {
    id,
    title,
    description: withoutBackticks(description),
    signature: builtin?.signature ?? null,
    names: builtin ? [builtin.name] : (syntax?.tokens ?? []),
    keywords,
    sections: sections.filter(({ heading, passages }) => heading !== "See also" && passages.length > 0),
  };
}
