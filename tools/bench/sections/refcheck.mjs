// Checking the whole site, against starting `quillo run` for each of its examples.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CONTENT, pagesIn, readPage } from "../../refcheck/page.mjs";
import { interleave } from "../support/interleave.mjs";
import { QUILLO } from "../support/load.mjs";
import { temporaryFolder } from "../support/temporary-folder.mjs";

const REFCHECK = fileURLToPath(new URL("../../refcheck.mjs", import.meta.url));
const SAMPLE = 25;

function secondsFor(script, ...args) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, [script, ...args], { encoding: "utf8" });
  if (status !== 0) throw new Error(`${script} failed:\n${stdout}${stderr}`);
  return (performance.now() - start) / 1000;
}

/** A process cannot run a scenario, so the sample is of lone scripts, which are the quickest examples. */
function sampleOf(examples) {
  const scripts = examples.filter(
    ({ example: { mode, setup, scenario, files }, output }) =>
      mode === "run" && !setup && !scenario && Object.keys(files).length === 0 && !output?.includes("(exit status"),
  );
  const quick = scripts.filter(
    ({ example }) => !/\b(sleep|schedule|every|http|server fn|postgres)\b/.test(example.source),
  );
  return Array.from(
    { length: SAMPLE },
    (_, index) => quick[Math.floor((index * quick.length) / SAMPLE)].example.source,
  );
}

function secondsInOwnProcess(source) {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "main.qwe"), source);
  return secondsFor(QUILLO, "run", folder);
}

export default async function measure() {
  const examples = pagesIn(CONTENT).flatMap((path) => readPage(path).examples);
  const sample = sampleOf(examples);
  const { refcheck, processes } = await interleave(
    {
      refcheck: () => secondsFor(REFCHECK),
      processes: () =>
        (sample.reduce((sum, source) => sum + secondsInOwnProcess(source), 0) * examples.length) / SAMPLE,
    },
    3,
  );
  return [
    {
      work: `Checking the site's ${examples.length} examples`,
      measure: "speed, against a `quillo run` for each, one after another",
      ratio: processes / refcheck,
      target: { atLeast: 5 },
      detail: `${refcheck.toFixed(1)} s against ${processes.toFixed(0)} s, scaled from ${SAMPLE} of the plain scripts`,
    },
  ];
}
