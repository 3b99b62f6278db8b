// The type of `#browser-library`, which tools/build-browser.mjs writes.

/** Loads the JSON text of one part of the library. */
export type JsonFile = () => Promise<{ default: string }>;

/** A `Library` whose editions have their chunks' places in `chunkTables`, and not their code. */
export const manifest: JsonFile;
/** Each holds some of one edition's `chunks`. */
export const chunkTables: readonly JsonFile[];
