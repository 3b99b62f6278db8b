// Search runs in a worker, so that indexing never holds up typing. A worker can also be started afresh after a failed
// download, where a failed `import()` stays failed until the page is reloaded.

import { addressOf } from "../address.ts";
import { createSearch, type Result } from "./rank.ts";

export interface Answer {
  readonly question: string;
  /** Null if the pages could not be downloaded. */
  readonly results: Result[] | null;
}

const search = fetch(addressOf("search.json"))
  .then((response) => response.json())
  .then(createSearch)
  .catch(() => null);

addEventListener("message", async ({ data: question }: MessageEvent<string>) => {
  postMessage({ question, results: (await search)?.(question) ?? null } satisfies Answer);
});
