// Bundles the runtime into dist/.

import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildBrowserLibrary } from "./browser-library/build.mjs";
import { buildCommand } from "./build-command.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const common = { absWorkingDir: root, bundle: true, format: "esm", target: "es2023", logLevel: "error" };

/** The whole runtime as one script, for QuickJS. It is text to all else, so that no bundler or server rewrites it. */
const guest = {
  ...common,
  entryPoints: ["runtime/hosts/sandbox/guest.ts"],
  outfile: "dist/sandbox/guest.txt",
  format: "iife",
  platform: "neutral",
  mainFields: ["module", "main"],
  minify: true,
};

const refcheck = {
  ...common,
  entryPoints: { "node-worker": "runtime/hosts/sandbox/node-worker.ts", language: "tools/refcheck/language.ts" },
  outdir: "dist/sandbox",
  platform: "node",
  packages: "external",
  splitting: true,
};

/** What only QuickJS trips over should stop the build. An install for use has no QuickJS, and needs none. */
async function tryGuest() {
  if (!existsSync(`${root}/node_modules/quickjs-emscripten-core`)) return;
  const { newQuickJSWASMModuleFromVariant } = await import("quickjs-emscripten-core");
  const context = (await newQuickJSWASMModuleFromVariant(import("@jitl/quickjs-wasmfile-release-sync"))).newContext();
  const { error } = context.evalCode(readFileSync(`${root}/${guest.outfile}`, "utf8"));
  if (!error) return;
  const { message } = context.dump(error);
  const hint = message.includes("stack underflow") ? " (it cannot compile a `yield` in a `for...of` header)" : "";
  console.error(`QuickJS cannot load the runtime: ${message}${hint}`);
  process.exit(1);
}

rmSync(`${root}/dist`, { recursive: true, force: true });
cpSync(`${root}/runtime/cli/template`, `${root}/dist/template`, { recursive: true });
await buildBrowserLibrary(root);
await Promise.all([buildCommand(root, common), build(guest), build(refcheck)]).catch(() => process.exit(1));
await tryGuest();
