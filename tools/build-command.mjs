// Builds the `quillo` command as one script, since Node 20 can keep the bytecode of a script but not of a module.

import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { Worker } from "node:worker_threads";
import { build } from "esbuild";
import { FOR_NODE } from "./build-package.mjs";
import { ROOT } from "./chunks.mjs";

const SCRIPT = { ...FOR_NODE, splitting: false, format: "cjs", outExtension: { ".js": ".cjs" } };

/** The parts of the compiler that this needs are those that most programs need. */
const WARM_UP = `type Seat = { row: str, price: int }
fn total(seats: list<Seat>) -> int = seats | map(seat => seat.price) | sum
view Price(amount) = <b>{amount}</b>
let seats = for n in 1..4 => Seat({ row: \`R\${n}\`, price: n * 10 })
let shown = match total(seats) { 0 => "free", amount => <Price amount={amount}/> }
let dear = seats | filter(seat => seat.price > 10)
for seat in dear { let _ = upper(seat.row) }
let text = json.stringify({ dear, page: str(<p class="seats">{len(dear)} seats</p>) })
if shown == null || is_err(json.parse(text)) || len(seats) != 3 { exit(1) }`;

/** Modules that take a millisecond or so to load and that a plain script never calls, with the functions in use. */
const LOADED_ON_FIRST_CALL = {
  "node:child_process": ["execFile", "execSync", "fork", "spawn", "spawnSync"],
  "node:crypto": ["createHash", "createHmac", "hash", "randomBytes", "randomFillSync", "randomUUID"],
  "node:readline": ["createInterface"],
  "node:v8": ["getHeapStatistics", "setFlagsFromString"],
  "entities/decode": ["decodeHTML", "decodeHTMLStrict"],
  "js-tokens": ["default"],
};

/** Replaces each of those modules with functions that load it. To import a name that is not listed fails the build. */
const loadOnFirstCall = {
  name: "load-on-first-call",
  setup(bundler) {
    const filter = new RegExp(`^(${Object.keys(LOADED_ON_FIRST_CALL).join("|")})$`);
    bundler.onResolve({ filter }, ({ path, namespace }) =>
      namespace === "deferred" ? undefined : { path, namespace: "deferred" },
    );
    bundler.onLoad({ filter, namespace: "deferred" }, ({ path }) => {
      const forward = (name) =>
        `const call_${name} = (...args) => load().${name}(...args); export { call_${name} as ${name} };`;
      const loader = `let loaded; const load = () => (loaded ??= require("${path}"));`;
      return { contents: loader + LOADED_ON_FIRST_CALL[path].map(forward).join(""), resolveDir: ROOT };
    });
  },
};

/** Modules that wrap a large library and share no state with the rest. As scripts of their own they cost no start. */
const KEPT_APART = [
  "runtime/format/documents.ts",
  "runtime/builtins/std/grammars.ts",
  "runtime/cli/examples/parse-markdown.ts",
];

const keepApart = {
  name: "keep-apart",
  setup(bundler) {
    bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir }) =>
      KEPT_APART.some((file) => resolve(ROOT, file) === resolve(resolveDir, path))
        ? { path: `./${basename(path, ".ts")}.cjs`, external: true }
        : undefined,
    );
  },
};

/** Gives esbuild's results. */
export async function buildCommand() {
  const entryPoints = ["runtime/cli/quillo.ts", "runtime/cli/boot.ts", "runtime/hosts/node/import-module.ts"];
  const others = await build({ ...SCRIPT, entryPoints: [...entryPoints, ...KEPT_APART], entryNames: "[name]" });
  const built = await build({
    ...SCRIPT,
    entryPoints: ["runtime/cli/main.ts"],
    plugins: [loadOnFirstCall, keepApart],
    // The source and each of its names are read at every start. The map makes a stack trace readable again.
    minify: true,
    sourcemap: "external",
    sourcesContent: false,
    lineLimit: 200,
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "bundleUrl" },
    banner: {
      js: '(function (require, filename) { "use strict"; const bundleUrl = require("node:url").pathToFileURL(filename).href;',
    },
    footer: { js: "})" },
  });
  // esbuild escapes what is not ASCII everywhere but in regular expressions. Pure ASCII is read three times as fast.
  const path = `${ROOT}/dist/main.cjs`;
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(path, readFileSync(path, "utf8").replace(/[^\0-\x7f]/g, escaped));
  return [built, others];
}

/** See runtime/cli/boot.ts. */
export async function saveBytecode() {
  const folder = mkdtempSync(join(tmpdir(), "quillo-build-"));
  try {
    writeFileSync(join(folder, "main.qwe"), WARM_UP);
    const worker = new Worker(`${ROOT}/dist/boot.cjs`, { argv: ["run", folder], workerData: "save bytecode" });
    const [status] = await once(worker, "exit");
    if (status !== 0) throw new Error("the command that was just built could not run a program");
  } finally {
    rmSync(folder, { recursive: true });
  }
}
