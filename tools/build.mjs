// Bundles the runtime into dist/.

import { cpSync, rmSync } from "node:fs";
import { buildBrowserLibrary } from "./build-browser.mjs";
import { buildCommand, saveBytecode } from "./build-command.mjs";
import { buildPackage, saveLicences } from "./build-package.mjs";
import { copyPglite } from "./build-pglite.mjs";
import { buildSandbox } from "./build-sandbox.mjs";
import { buildSearch } from "./build-search.mjs";
import { ROOT } from "./chunks.mjs";

rmSync(`${ROOT}/dist`, { recursive: true, force: true });
cpSync(`${ROOT}/runtime/cli/template`, `${ROOT}/dist/template`, { recursive: true });
for (const name of ["index", "testing"]) cpSync(`${ROOT}/runtime/api/${name}.d.mts`, `${ROOT}/dist/${name}.d.ts`);
try {
  copyPglite();
  const forPages = await buildBrowserLibrary();
  const [command, exported] = await Promise.all([buildCommand(), buildPackage(), buildSandbox(), buildSearch()]);
  await saveBytecode();
  saveLicences([...command, exported, ...forPages]);
} catch (error) {
  // esbuild has printed its own errors.
  if (!error.errors) console.error(error.message);
  process.exit(1);
}
