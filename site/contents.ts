// The site's pages in reading order: for the sidebar, the index, search and llms.txt.

import { type CollectionEntry, getCollection } from "astro:content";
import { slug } from "github-slugger";
import { addressOf } from "./address.ts";
import { type Listing, SYNTAX_GROUPS } from "./catalogue.ts";

export interface Page {
  readonly id: string;
  readonly title: string;
  readonly description: string;
  readonly href: string;
  readonly body: string;
  readonly keywords: readonly string[];
  readonly builtin: Listing | undefined;
  readonly syntax: CollectionEntry<"docs">["data"]["syntax"];
  /** Its group in the reference. A guide has none. */
  readonly group: string | undefined;
}

export interface Section {
  readonly label: string;
  readonly pages: readonly Page[];
}

/** A guide that is not named here joins the last section. */
const GUIDES = {
  Start: ["first-program", "tour", "tutorial", "from-javascript"],
  Language: ["types-and-records", "errors"],
  Build: [
    "routes",
    "forms",
    "database",
    "accounts",
    "components",
    "tenants",
    "background-work",
    "mail",
    "other-services",
    "javascript",
    "tools-for-ai-clients",
    "components-in-ai-clients",
    "resources-and-prompts",
    "connecting-clients",
  ],
  Ship: [
    "testing",
    "diagnostics",
    "diagnostics-syntax",
    "diagnostics-sql",
    "diagnostics-surprises",
    "diagnostics-tools",
    "diagnostics-components",
    "editors",
    "formatting-and-docs",
    "deploying",
    "operations",
    "node-api",
  ],
};

const listings = new Map(CATALOGUE.map((listing) => [`reference/${listing.name}`, listing]));

function toPage({ id, data, body = "" }: CollectionEntry<"docs">): Page {
  const builtin = listings.get(id);
  const description = builtin?.summary ?? data.description ?? "";
  const { title, keywords, syntax } = data;
  const group = (builtin ?? syntax)?.group;
  return { id, title, description, href: addressOf(`${id}/`), body, keywords, builtin, syntax, group };
}

const byId = new Map((await getCollection("docs")).map((entry) => [entry.id, toPage(entry)]));
const pagesNamed = (ids: string[]) => ids.flatMap((id) => byId.get(id) ?? []);
const pagesIn = (folder: string) => pagesNamed([...byId.keys()].filter((id) => id.startsWith(`${folder}/`)).sort());
const hasPages = (section: Section) => section.pages.length > 0;

export const pageAt = (id: string): Page | undefined => byId.get(id);

function guideSections(): Section[] {
  const sections = Object.entries(GUIDES).map(([label, slugs]) => ({
    label,
    pages: pagesNamed(slugs.map((name) => `guides/${name}`)),
  }));
  const placed = new Set(sections.flatMap((section) => section.pages));
  sections.at(-1)?.pages.push(...pagesIn("guides").filter((page) => !placed.has(page)));
  return sections.filter(hasPages);
}

export const guides: readonly Section[] = guideSections();

const reference = [...pagesIn("syntax"), ...pagesNamed([...listings.keys()])];

export const groups: readonly Section[] = [...SYNTAX_GROUPS, ...new Set(CATALOGUE.map((listing) => listing.group))]
  .map((label) => ({ label, pages: reference.filter((page) => page.group === label) }))
  .filter(hasPages);

export const project: Section = { label: "Project", pages: pagesIn("project") };

export const allPages: readonly Page[] = [...guides, ...groups, project].flatMap((section) => section.pages);

export const groupAddress = (label: string): string => addressOf(`reference/#${slug(label)}`);
