// `quillo/testing`: an entry point of the package. testing.d.mts says what each export does.

import { runExampleOnNode } from "../hosts/node/run-example.ts";
import { testProgram } from "./program-tests.ts";
import type * as Api from "./testing.d.mts";

export const runTests: typeof Api.runTests = async (path, options = {}) => {
  const lines: string[] = [];
  const tally = await testProgram(path, options, (line) => lines.push(line));
  return { ...tally, report: lines.join("\n") };
};

export const runExample: typeof Api.runExample = ({ source, files = {}, scenario }) =>
  runExampleOnNode({ mode: "run", source, files, scenario: scenario ?? null, setup: null });
