import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { type Case, caseFiles, linesOf, readCases, trimEnd } from "../support/cases.ts";
import { checkFolder, runFolder } from "../support/in-process.ts";
import { programFolder, send, serve } from "../support/quillo.ts";

async function expectRun(folder: string, { prints, fails, logs }: Case["expected"]) {
  const { failed, printed, logged } = await runFolder(folder);
  expect(failed, logged).toBe(fails !== undefined);
  if (prints !== undefined) expect(trimEnd(printed)).toBe(prints);
  for (const part of [...linesOf(fails), ...linesOf(logs)]) expect(logged).toContain(part);
}

function expectFindings(folder: string, wanted: string) {
  const found = checkFolder(folder).map(({ at, level, message }) => `${at.line}: ${level} ${message}`);
  if (wanted === "clean") return expect(found).toEqual([]);
  for (const line of linesOf(wanted)) {
    const [, start, words] = /^(\d+: (?:error|warning)):? ?(.*)$/.exec(line) as string[];
    const holds = (finding: string) =>
      finding.startsWith(start) && words.split(" ").every((word) => finding.includes(word));
    expect(found.some(holds), `no "${line}" among:\n${found.join("\n")}`).toBe(true);
  }
  const hasError = (text: string) => /^\d+: error/m.test(text);
  expect(hasError(found.join("\n")), found.join("\n")).toBe(hasError(wanted));
}

async function expectAnswers(folder: string, steps: string) {
  const server = await serve(folder, "--no-check");
  const jars = {};
  try {
    for (const step of linesOf(steps).map((line) => JSON.parse(line))) {
      jars[step.as] ??= new Map();
      const { status, headers, body } = await send(server.port, step, jars[step.as]);
      const about = `${step.send} gave ${status} ${body.slice(0, 300)}\n${server.log()}`;
      if ("status" in step) expect(status, about).toBe(step.status);
      if ("body" in step) expect(body, about).toBe(step.body);
      if ("data" in step) expect(JSON.parse(body), about).toEqual(step.data);
      for (const part of step.has ?? []) expect(body, about).toContain(part);
      for (const part of step.lacks ?? []) expect(body, about).not.toContain(part);
      for (const [name, part] of Object.entries(step.header ?? {})) {
        const value = headers[name.toLowerCase()];
        if (part === null) expect(value, about).toBeUndefined();
        else expect(value?.toString(), about).toContain(part);
      }
    }
  } finally {
    await server.stop();
  }
}

describe.each(caseFiles())("%s", (file) => {
  test.each(readCases(file).map((one) => [one.name, one] as const))("%s", async (_, { files, expected }) => {
    const folder = programFolder(files);
    try {
      if (expected.check !== undefined) expectFindings(folder, expected.check);
      if ((expected.prints ?? expected.fails ?? expected.logs) !== undefined) await expectRun(folder, expected);
      if (expected.http !== undefined) await expectAnswers(folder, expected.http);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  });
});
