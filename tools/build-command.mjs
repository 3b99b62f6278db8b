// Builds the `quillo` command as one script, since Node 20 can keep the bytecode of a script but not of a module.

import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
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
if shown == null || len(seats) != 3 { exit(1) }`;

export async function buildCommand() {
  const entryPoints = ["runtime/cli/quillo.ts", "runtime/cli/boot.ts", "runtime/hosts/node/import-module.ts"];
  await build({ ...SCRIPT, entryPoints, entryNames: "[name]" });
  const built = await build({
    ...SCRIPT,
    entryPoints: ["runtime/cli/main.ts"],
    // The source is read at every start. Names are kept, so that a stack trace can be read.
    minifyWhitespace: true,
    minifySyntax: true,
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
  return built;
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
