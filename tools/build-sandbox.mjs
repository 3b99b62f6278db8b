// Builds the runtime for QuickJS, and the worker in which refcheck runs it. The package ships neither.

import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { ROOT, SPLIT, wholeCore } from "./chunks.mjs";
import { withoutProse } from "./without-prose.mjs";

const GUEST = "runtime/hosts/sandbox/guest.ts";
const GUEST_FOLDER = "dist/sandbox/guest";

export async function buildSandbox() {
  const [guest] = await Promise.all([
    build({
      ...SPLIT,
      entryPoints: [GUEST],
      outdir: GUEST_FOLDER,
      // The modules are text to all but QuickJS, so that no bundler or server rewrites them.
      outExtension: { ".js": ".txt" },
      platform: "neutral",
      mainFields: ["module", "main"],
      minify: true,
      plugins: [wholeCore(GUEST), withoutProse],
    }),
    build({
      ...SPLIT,
      entryPoints: {
        "node-worker": "runtime/hosts/sandbox/node-worker.ts",
        language: "tools/refcheck/language.ts",
        refcheck: "runtime/cli/examples/for-refcheck.ts",
      },
      outdir: "dist/sandbox",
      platform: "node",
      packages: "external",
    }),
  ]);
  await loadInQuickJs(Object.keys(guest.metafile.outputs));
}

/** What only QuickJS trips over should stop the build. An install for use has no QuickJS, and needs none. */
async function loadInQuickJs(paths) {
  if (!existsSync(`${ROOT}/node_modules/quickjs-emscripten-core`)) return;
  const { newQuickJSWASMModuleFromVariant } = await import("quickjs-emscripten-core");
  const context = (await newQuickJSWASMModuleFromVariant(import("@jitl/quickjs-wasmfile-release-sync"))).newContext();
  context.runtime.setModuleLoader((name) => readFileSync(`${ROOT}/${GUEST_FOLDER}/${name}`, "utf8"));
  for (const name of paths.map((path) => basename(path))) {
    const { error } = context.evalCode(`import "${name}"`, "build", { type: "module" });
    if (!error) continue;
    const { message } = context.dump(error);
    const hint = message.includes("stack underflow") ? " (it cannot compile a `yield` in a `for...of` header)" : "";
    throw new Error(`QuickJS cannot load ${GUEST_FOLDER}/${name}: ${message}${hint}`);
  }
}
