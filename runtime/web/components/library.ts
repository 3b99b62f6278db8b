// Loads no more of the browser's library than a program's pages can be sent. The site's sandbox has to download it.

import { chunkTables, type JsonFile, manifest } from "#browser-library";
import type { BrowserCode, Edition, Library, PagePart } from "../../context/browser-code.ts";
import { chunksFor, editionFor, unitsNeededBy } from "./scripts.ts";

/** An edition before its code is loaded. `tableOf` gives each chunk's place among the `chunkTables`. */
type Outlined = Edition & { readonly tableOf: Readonly<Record<string, number>> };

const read = async (file: JsonFile) => JSON.parse((await file()).default);

export async function loadLibrary({ units, parts }: BrowserCode): Promise<Library> {
  const outline: Omit<Library, "editions"> & { editions: Outlined[] } = await read(manifest);

  async function withChunks(edition: Outlined): Promise<Edition> {
    const places = new Set([...edition.core, ...chunksFor(edition, units)].map((name) => edition.tableOf[name]));
    const tables = await Promise.all([...places].map((at) => read(chunkTables[at])));
    return { ...edition, chunks: Object.assign({}, ...tables) };
  }

  const unitsOf = (shown: readonly PagePart[]) => unitsNeededBy(shown, units).map((at) => units[at]);
  const editionAt = (shown: readonly PagePart[]) =>
    outline.editions.indexOf(editionFor(outline, unitsOf(shown)) as Outlined);
  const roots = parts.filter(({ isComponent, unit }) => isComponent && unit !== null);
  // A page may show any of the components, so it needs at least what one of them does, and at most what all do.
  const last = editionAt(roots);
  const first = Math.min(last, ...roots.map((root) => editionAt([root])));
  const editions = outline.editions.slice(first, last + 1).map(withChunks);
  return { ...outline, editions: await Promise.all(editions) };
}
