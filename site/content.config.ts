import { defineCollection, z } from "astro:content";
import { docsSchema } from "@astrojs/starlight/schema";
import { glob } from "astro/loaders";

const loader = glob({
  base: "content",
  pattern: process.env.SITE_PAGES?.split(" ") ?? "**/*.md",
  // Astro's own ids would drop the dot of `date.format`.
  generateId: ({ entry }) => entry.replace(/\.md$/, ""),
});

const extend = z.object({
  /** The page's examples open on their Page tab, where they have one. */
  openOnPage: z.boolean().optional(),
});

export const collections = { docs: defineCollection({ loader, schema: docsSchema({ extend }) }) };
