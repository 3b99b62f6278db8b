import { defineCollection, z } from "astro:content";
import { docsSchema } from "@astrojs/starlight/schema";
import { glob } from "astro/loaders";
import { SYNTAX_GROUPS } from "./catalogue.ts";

const loader = glob({
  base: "content",
  pattern: process.env.SITE_PAGES?.split(" ") ?? "**/*.md",
  // Astro's own ids would drop the dot of `date.format`.
  generateId: ({ entry }) => entry.replace(/\.md$/, ""),
});

const extend = z.object({
  /** The page's examples open on their Page tab, where they have one. */
  openOnPage: z.boolean().optional(),
  /** What people who know other languages would call the page's subject. Only search reads them. */
  keywords: z.array(z.string()).default([]),
  /** For a page of content/syntax/. */
  syntax: z
    .object({
      group: z.enum(SYNTAX_GROUPS),
      /** How it is written, shown where a builtin has its signature. Capitals stand for what the program fills in. */
      forms: z.array(z.string()).default([]),
      /** The parser's keywords and symbols that the page describes. */
      tokens: z.array(z.string()).default([]),
    })
    .optional(),
});

export const collections = { docs: defineCollection({ loader, schema: docsSchema({ extend }) }) };
