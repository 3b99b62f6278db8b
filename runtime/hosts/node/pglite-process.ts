// Reads an InspectionJob as JSON and writes its Inspection. It is a process of its own because the checker cannot
// await, and because PGlite's memory is given back only when a process ends.

import { existsSync, readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { brotliDecompressSync } from "node:zlib";
import { PGlite } from "@electric-sql/pglite";
import type { InspectionJob } from "../../context/sql-inspection.ts";
import { inspectWith } from "./pglite-inspect.ts";

/** tools/build-pglite.mjs puts the files there. */
const asset = (name: string) => new URL(`./pglite/${name}`, import.meta.url);
const unpacked = (name: string) => new Uint8Array(brotliDecompressSync(readFileSync(asset(`${name}.br`))));

/** Those that the schema may ask for, and that PGlite has. */
function extensionsFor({ schema }: InspectionJob): Record<string, URL> {
  const words = schema
    .flat()
    .flatMap((sql) => (/\bextension\b/i.test(sql) ? (sql.toLowerCase().match(/[\w-]+/g) ?? []) : []));
  const named = words.map((name) => [name, asset(`${name}.tar.gz`)] as const);
  return Object.fromEntries(named.filter(([, file]) => existsSync(file)));
}

const job = (await json(process.stdin)) as InspectionJob;
const database = await PGlite.create({
  pgliteWasmModule: new WebAssembly.Module(unpacked("pglite.wasm")),
  fsBundle: new Blob([unpacked("pglite.data")]),
  loadDataDir: new Blob([unpacked("empty-database.tar")]),
  extensions: extensionsFor(job),
  startParams: [...PGlite.defaultStartParams, "-c", "shared_buffers=2MB"],
});
process.stdout.write(JSON.stringify(await inspectWith(database, job)), () => process.exit(0));
