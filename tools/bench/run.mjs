// Runs the benchmark's sections, or those named, and prints their rows.
//   node tools/bench/run.mjs [--write] [SECTION...]
// A section's default export gives rows of { work, measure, ratio, target, detail }: `measure` says what the ratio is
// ("time, against plain JavaScript"), and `target` is { atMost }, { atLeast } or absent.

import { readdirSync } from "node:fs";
import { parseArgs } from "node:util";
import { isMet, rowsAsTable, writePage } from "./support/report.mjs";

const { values: flags, positionals } = parseArgs({ allowPositionals: true, options: { write: { type: "boolean" } } });
const all = readdirSync(new URL("sections", import.meta.url)).map((file) => file.replace(/\.mjs$/, ""));

const unknown = positionals.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no section "${unknown}". The sections are: ${all.join(", ")}.`);
  process.exit(2);
}

let missed = 0;
for (const name of positionals.length > 0 ? positionals : all) {
  const { default: measure } = await import(`./sections/${name}.mjs`);
  const rows = await measure();
  missed += rows.filter((row) => !isMet(row)).length;
  console.log(`\n## ${name}\n\n${rowsAsTable(rows)}`);
  if (flags.write) writePage(name, rows);
}
console.log(`\n${missed === 0 ? "Every target is met." : `Targets missed: ${missed}.`}`);
