// What the site's server takes with `import js`. The build bundles it as site/server/search.mjs.

import { createSearch, type Search } from "./rank.ts";

/** Takes the text of /search.json. The index is built at the first question, since most runs of the server get none. */
export function openSearch(pagesJson: string): Search {
  let search: Search | undefined;
  return (question) => {
    search ??= createSearch(JSON.parse(pagesJson));
    return search(question);
  };
}
