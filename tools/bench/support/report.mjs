import { readFileSync, writeFileSync } from "node:fs";
import { chartOf } from "./chart.mjs";

const PAGE = new URL("../../../content/project/benchmarks.md", import.meta.url);

export const isMet = ({ ratio, target }) => ratio <= (target?.atMost ?? Infinity) && ratio >= (target?.atLeast ?? 0);

const figure = (value) => String(Number(value.toPrecision(3)));

function targetText(row) {
  if (!row.target) return "";
  const bound = "atMost" in row.target ? `at most ${row.target.atMost}` : `at least ${row.target.atLeast}`;
  return isMet(row) ? bound : `${bound}: **missed**`;
}

export function rowsAsTable(rows) {
  const lines = rows.map((row) => [row.work, row.measure, figure(row.ratio), targetText(row), row.detail ?? ""]);
  const cells = [["Work", "Measure", "Figure", "Target", "Detail"], Array(5).fill("---"), ...lines];
  return cells.map((line) => `| ${line.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`).join("\n");
}

/** Replaces what stands between the section's two marks on the benchmark page. */
export function writePage(section, rows) {
  const page = readFileSync(PAGE, "utf8");
  const [open, close] = [`<!-- bench:${section} -->`, `<!-- /bench:${section} -->`];
  if (!page.includes(open)) throw new Error(`the benchmark page has no ${open}`);
  const before = page.slice(0, page.indexOf(open) + open.length);
  const changed = `${before}\n\n${rowsAsTable(rows)}\n\n${page.slice(page.indexOf(close))}`;
  writeFileSync(PAGE, changed);
  writeFileSync(new URL("benchmarks.svg", PAGE), chartOf(changed));
}
