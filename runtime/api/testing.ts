// `quillo/testing`: an entry point of the package. testing.d.mts says what each export does.

import { runExampleOnNode } from "../hosts/node/run-example.ts";
import { testProgram } from "./program-tests.ts";
import type * as Api from "./testing.d.mts";

export const runTests: typeof Api.runTests = async (path, options = {}) => {
  const lines: string[] = [];
  const tally = await testProgram(path, options, (line) => lines.push(line));
  return { ...tally, report: lines.join("\n") };
};

export const runExample: typeof Api.runExample = async ({ source, files = {}, scenario }) => {
  if (typeof source !== "string") throw new TypeError("`source` must be the text of main.qwe");
  // The files are written to disk, so none may lead out of the temporary folder.
  const outside = Object.keys(files).find((path) => path.split(/[/\\]/).includes(".."));
  if (outside) throw new TypeError(`\`${outside}\` is not a path inside the example's folder`);
  return runExampleOnNode({ mode: "run", source, files, scenario: scenario ?? null, setup: null });
};
