import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { HELPERS, INPUTS, WORK } from "../programs/growth.mjs";
import { QUILLO } from "../support/load.mjs";
import { temporaryFolder } from "../support/temporary-folder.mjs";

const SIZES = [100_000, 1_000_000];
const MEASURE = "time for 1,000,000 items, against 100,000";

/** Linear work gives 10 and quadratic work 100. The larger input also leaves the processor's caches. */
const MOST_GROWTH = 40;

// The clock counts whole milliseconds, so quick work is repeated. The sizes take turns, and each one's best time counts.
const program = (work) => `${HELPERS}
fn jobs(n) {${INPUTS}
    [${work.map(({ expression }) => `() => ${expression}`).join(", ")}]
}
fn timed(job) {
    let began = now()
    let answer = job()
    let runs = 1
    while now() - began < 40 {
        answer = job()
        runs += 1
    }
    { answer, ms: (now() - began) / runs }
}
for pair in zip(jobs(${SIZES[0]}), jobs(${SIZES[1]})) {
    let rounds = for _ in 0..3 => map(pair, timed)
    print(json.stringify(for size in 0..2 => rounds | map((round) => round[size]) | sort_by((run) => run.ms) | first))
}`;

function growthRow(folder, name, work) {
  writeFileSync(join(folder, "main.qwe"), program(work));
  const lines = execFileSync(process.execPath, [QUILLO, "run", folder], { encoding: "utf8" }).trim().split("\n");
  const growths = work.map(({ expression, answer }, index) => {
    const [small, large] = JSON.parse(lines[index]);
    if (small.answer !== answer(SIZES[0]) || large.answer !== answer(SIZES[1])) {
      throw new Error(`${expression} gave ${small.answer} and ${large.answer}`);
    }
    return { expression, ratio: large.ms / small.ms, small: small.ms.toFixed(1), large: large.ms.toFixed(1) };
  });
  const worst = growths.reduce((a, b) => (b.ratio > a.ratio ? b : a));
  return {
    work: `${name}, the worst of ${work.length}`,
    measure: MEASURE,
    ratio: worst.ratio,
    target: { atMost: MOST_GROWTH },
    detail: `\`${worst.expression}\`: ${worst.small} ms and ${worst.large} ms`,
  };
}

/** What the processor's caches alone do to a lookup. */
function plainMapRow() {
  const [small, large] = SIZES.map((size) => {
    const words = Array.from({ length: size }, (_, index) => `w${(index * 7919) % size}`);
    const table = new Map(words.map((word) => [word, 1]));
    const time = () => {
      const began = performance.now();
      if (!words.every((word) => table.has(word) && table.get(word) === 1)) throw new Error("a key is missing");
      return performance.now() - began;
    };
    return Math.min(time(), time(), time());
  });
  const detail = `${small.toFixed(1)} ms and ${large.toFixed(1)} ms`;
  return { work: "for comparison, lookups in JavaScript's `Map`", measure: MEASURE, ratio: large / small, detail };
}

export default async function () {
  const folder = temporaryFolder();
  return [...Object.entries(WORK).map(([name, work]) => growthRow(folder, name, work)), plainMapRow()];
}
