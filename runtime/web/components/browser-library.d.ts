// The type of `#browser-library`, which tools/build-browser.mjs writes.

/** A `Library` as JSON, whose editions have their chunks' places in `chunkTables` and not their code. */
declare const outline: string;
export default outline;

/** Each loads some of one edition's `chunks`, as JSON. */
export declare const chunkTables: readonly (() => Promise<{ readonly default: string }>)[];
