#!/usr/bin/env node
// Formats every .qwe file and every `quillo` fence of the manual, then has refcheck mend the line numbers in outputs.
// With --check it changes nothing, and fails if anything would change.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { relative } from "node:path";
import { parseArgs } from "node:util";
import { visit } from "unist-util-visit";
import { formatSource, withContents } from "../dist/sandbox/refcheck.js";
import { ROOT } from "./chunks.mjs";
import { CONTENT, pagesIn, readPage } from "./refcheck/page.mjs";

const FOLDERS = ["runtime", "site", "tests", "tools"];
/** Stands above an example whose subject is its own layout. */
const KEEP_LAYOUT = "<!-- keep-layout -->";

const { check } = parseArgs({ options: { check: { type: "boolean" } } }).values;

function run(...args) {
  if (spawnSync(process.execPath, args, { cwd: ROOT, stdio: "inherit" }).status !== 0) process.exitCode = 1;
}

run("dist/quillo.cjs", "fmt", ...(check ? ["--check"] : []), ...FOLDERS);

const changed = [];
for (const { path, mark, text, tree } of pagesIn(CONTENT).map(readPage)) {
  const fences = [];
  visit(tree, "code", (fence, at, parent) => {
    if (fence.lang === "quillo" && parent.children[at - 1]?.value !== KEEP_LAYOUT) fences.push(fence);
  });
  const contents = new Map();
  for (const fence of fences) {
    // An example of a syntax error stays as it is.
    const formatted = (await formatSource(fence.value)).text?.trimEnd() ?? fence.value;
    if (formatted !== fence.value) contents.set(fence, formatted);
  }
  if (contents.size === 0) continue;
  console.log(relative(ROOT, path));
  changed.push(path);
  if (!check) writeFileSync(path, mark + withContents(text, contents));
}

if (changed.length > 0) {
  if (check) process.exitCode = 1;
  else run("tools/refcheck.mjs", "--write", ...changed);
}
if (check && process.exitCode) console.error("Run `node tools/format.mjs` to format the files above.");
