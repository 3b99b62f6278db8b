// What the site's server takes with `import js`. The build bundles it as site/server/search.mjs.

import { createSearch, type Result, type Search } from "./rank.ts";

let indexed: { readonly pagesJson: string; readonly search: Search } | undefined;

/** `pagesJson` is the text of /search.json, which is indexed at the first question and kept. */
export function search(pagesJson: string, question: string): Result[] {
  if (indexed?.pagesJson !== pagesJson) indexed = { pagesJson, search: createSearch(JSON.parse(pagesJson)) };
  return indexed.search(question);
}
