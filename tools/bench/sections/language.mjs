import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PROGRAMS } from "../programs/language.mjs";
import { geometricMean, interleave } from "../support/interleave.mjs";
import { QUILLO } from "../support/load.mjs";
import { temporaryFolder } from "../support/temporary-folder.mjs";

const RUNS = 5;

// Each side times itself, so that starting the process is left out.
const timedQuillo = (source) => `${source}
let began = now()
let answers = for _ in 0..${RUNS} => work()
print(answers[0], (now() - began) / ${RUNS})`;

const timedJs = (source) => `${source}
const began = Date.now();
const answers = Array.from({ length: ${RUNS} }, () => work());
console.log(answers[0], (Date.now() - began) / ${RUNS});`;

const node = (...args) =>
  execFileSync(process.execPath, args, { encoding: "utf8", env: { ...process.env, NO_COLOR: "1" } });

async function programRow(folder, work, { quillo, js }) {
  writeFileSync(join(folder, "main.qwe"), timedQuillo(quillo));
  writeFileSync(join(folder, "main.mjs"), timedJs(js));
  const answers = new Set();
  const timeOf = (...args) => {
    const [answer, ms] = node(...args).split(" ");
    answers.add(answer);
    return Number(ms);
  };
  const ms = await interleave(
    { quillo: () => timeOf(QUILLO, "run", folder), js: () => timeOf(join(folder, "main.mjs")) },
    3,
  );
  if (answers.size !== 1) throw new Error(`${work}: the answers differ: ${[...answers]}`);
  const atMost = /calls|int loop|million/.test(work) ? 2 : 3;
  const detail = `${ms.quillo} ms and ${ms.js} ms`;
  return { work, measure: "time, against plain JavaScript", ratio: ms.quillo / ms.js, target: { atMost }, detail };
}

async function startRow(folder) {
  writeFileSync(join(folder, "main.qwe"), "print(6 * 7)");
  const timeOf = (...args) => {
    const began = performance.now();
    if (node(...args) !== "42\n") throw new Error("the one-line script gave a wrong answer");
    return performance.now() - began;
  };
  const ms = await interleave(
    { quillo: () => timeOf(QUILLO, "run", folder), js: () => timeOf("-e", "console.log(6 * 7)") },
    21,
  );
  const detail = `${ms.quillo.toFixed(0)} ms and ${ms.js.toFixed(0)} ms`;
  const work = "a one-line script, start to exit";
  return { work, measure: "time, against `node -e`", ratio: ms.quillo / ms.js, target: { atMost: 2.5 }, detail };
}

export default async function () {
  const folder = temporaryFolder();
  const rows = [];
  for (const [work, program] of Object.entries(PROGRAMS)) rows.push(await programRow(folder, work, program));
  const ratio = geometricMean(rows.map((row) => row.ratio));
  rows.push({
    work: `all ${rows.length} programs`,
    measure: "geometric mean of the above",
    ratio,
    target: { atMost: 1.5 },
  });
  rows.push(await startRow(folder));
  return rows;
}
