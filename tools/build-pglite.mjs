// Packs the files of PGlite, with which `quillo check` prepares PostgreSQL statements. As a dependency it would add
// 27 MB to every install, so the package carries only these, compressed. They are kept between builds.

import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, constants } from "node:zlib";
import { ROOT } from "./chunks.mjs";

const PACKAGE = `${ROOT}/node_modules/@electric-sql/pglite`;
const CACHE = `${ROOT}/node_modules/.cache`;

const compress = (bytes) =>
  brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 } });

/** Making a database is most of PGlite's start, so an empty one is made here. */
async function pack(folder) {
  const { PGlite } = await import("@electric-sql/pglite");
  const database = await PGlite.create();
  const dump = await database.dumpDataDir("none");
  await database.close();
  writeFileSync(`${folder}/empty-database.tar.br`, compress(Buffer.from(await dump.arrayBuffer())));
  for (const name of readdirSync(`${PACKAGE}/dist`)) {
    const path = `${PACKAGE}/dist/${name}`;
    if (name.endsWith(".tar.gz")) cpSync(path, `${folder}/${name}`);
    else if (/^pglite\.(wasm|data)$/.test(name)) writeFileSync(`${folder}/${name}.br`, compress(readFileSync(path)));
  }
}

export function copyPglite() {
  const { version } = JSON.parse(readFileSync(`${PACKAGE}/package.json`, "utf8"));
  const packed = `${CACHE}/quillo-pglite-${version}`;
  if (!existsSync(packed)) {
    mkdirSync(CACHE, { recursive: true });
    const folder = mkdtempSync(`${packed}-`);
    execFileSync(process.execPath, ["--liftoff-only", fileURLToPath(import.meta.url), folder], { stdio: "inherit" });
    // Another build may have got there first.
    if (existsSync(packed)) rmSync(folder, { recursive: true });
    else renameSync(folder, packed);
  }
  mkdirSync(`${ROOT}/dist/pglite`, { recursive: true });
  for (const name of readdirSync(packed)) cpSync(`${packed}/${name}`, `${ROOT}/dist/pglite/${name}`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await pack(process.argv[2]);
