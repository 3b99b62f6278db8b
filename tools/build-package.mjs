// Builds the package's exports and its helper processes. Packages in `dependencies` stay outside, and any other is bundled.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { ROOT, SPLIT, wholeCore } from "./chunks.mjs";

/** Each becomes dist/NAME.js. Any module finds one with `new URL("./NAME.js", import.meta.url)`. */
const ENTRY_POINTS = {
  "sqlite-helper": "runtime/hosts/node/sqlite-helper.ts",
  "example-worker": "runtime/cli/examples/worker.ts",
  index: "runtime/api/index.ts",
  testing: "runtime/api/testing.ts",
  "pglite-process": "runtime/hosts/node/pglite-process.ts",
  "stand-in": "runtime/hosts/node/http/stand-in-process.ts",
};

/** A bundled CommonJS package calls `require` for Node's own modules. */
const DEFINE_REQUIRE =
  'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);';

const { dependencies, optionalDependencies } = JSON.parse(readFileSync(`${ROOT}/package.json`, "utf8"));

export const FOR_NODE = {
  ...SPLIT,
  platform: "node",
  outdir: "dist",
  external: [...Object.keys({ ...dependencies, ...optionalDependencies }), "./dist/browser-data-*"],
};

export const buildPackage = () =>
  build({
    ...FOR_NODE,
    entryPoints: ENTRY_POINTS,
    banner: { js: DEFINE_REQUIRE },
    plugins: [wholeCore("runtime/api/program-files.ts", "runtime/hosts/node/host.ts")],
  });

/** Writes the licence of each package whose code is in the output of these builds. */
export function saveLicences(builds) {
  const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, license } = JSON.parse(readFileSync(`${ROOT}/${folder}/package.json`, "utf8"));
    const file = readdirSync(`${ROOT}/${folder}`).find((one) => /^licen[cs]e/i.test(one));
    return `## ${name}\n\n${file ? readFileSync(`${ROOT}/${folder}/${file}`, "utf8") : license}`;
  });
  writeFileSync(`${ROOT}/dist/LICENSES.md`, `# Licences of bundled packages\n\n${notices.join("\n")}`);
}
