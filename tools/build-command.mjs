// Builds the `quillo` command for a quick start: one script, and its bytecode (see runtime/cli/boot.ts).

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";

/** What every start needs is bundled. The rest of the dependencies load on first use. */
const BUNDLED = ["commander", "entities", "fastest-levenshtein"];

/** Those too whose code is in the scripts that pages get. */
const CREDITED = [...BUNDLED, "alien-signals"];

function saveBytecode(dist) {
  setFlagsFromString("--no-lazy");
  const script = new Script(readFileSync(`${dist}/main.cjs`, "utf8"));
  setFlagsFromString("--lazy");
  writeFileSync(`${dist}/main.${process.version}-${process.arch}.bytecode`, script.createCachedData());
}

function saveLicences(root) {
  const notices = CREDITED.map((name) => {
    const folder = `${root}/node_modules/${name}`;
    const file = readdirSync(folder).find((one) => /^licen[cs]e/i.test(one));
    return `## ${name}\n\n${readFileSync(`${folder}/${file}`, "utf8")}`;
  });
  writeFileSync(`${root}/dist/LICENSES.md`, `# Licences of bundled packages\n\n${notices.join("\n")}`);
}

export async function buildCommand(root, common) {
  const { dependencies } = JSON.parse(readFileSync(`${root}/package.json`, "utf8"));
  const script = {
    ...common,
    platform: "node",
    format: "cjs",
    define: { "import.meta.url": "bundleUrl" },
    outdir: "dist",
    outExtension: { ".js": ".cjs" },
  };
  await build({ ...script, entryPoints: ["runtime/cli/quillo.ts", "runtime/cli/boot.ts"] });
  await build({
    ...script,
    entryPoints: ["runtime/cli/main.ts"],
    external: [...Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)), "#browser-library"],
    supported: { "dynamic-import": false },
    banner: {
      js: '(function (require, filename) { "use strict"; const bundleUrl = require("node:url").pathToFileURL(filename).href;',
    },
    footer: { js: "})" },
  });
  saveBytecode(`${root}/dist`);
  saveLicences(root);
}
