// Bundles the site's ranking for its server, which can import JavaScript but not TypeScript. The package does not ship it.

import { existsSync } from "node:fs";
import { build } from "esbuild";
import { ROOT, SPLIT } from "./chunks.mjs";

export async function buildSearch() {
  // An install for use has none of the site's packages.
  if (!existsSync(`${ROOT}/node_modules/minisearch`)) return;
  const entryPoints = ["site/search/for-server.ts"];
  await build({ ...SPLIT, splitting: false, entryPoints, outfile: "site/server/search.mjs", platform: "node" });
}
