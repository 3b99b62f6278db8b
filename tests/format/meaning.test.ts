// Formatting keeps the tree and the comments, and a second run changes nothing.

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { filesIn } from "../../runtime/cli/project-files.ts";
import { formatSource } from "../../runtime/format/format.ts";
import { parse } from "../../runtime/syntax/parse.ts";
import { CONTENT, pagesIn, readPage } from "../../tools/refcheck/page.mjs";
import { program } from "./generated.ts";

const parses = (text: string) => parse("main.qwe", text).diagnostics.length === 0;

const treeOf = (text: string) =>
  JSON.stringify(parse("main.qwe", text).file, (key, value) =>
    /^(at|source|\w+At)$/.test(key) ? undefined : typeof value === "bigint" ? `${value}n` : value,
  );

const commentsIn = (text: string) => text.match(/\/\/|\/\*|<!/g)?.length;

async function expectKept(text: string) {
  const result = await formatSource(text);
  if ("problems" in result) throw new Error(`refused:\n${text}`);
  expect(treeOf(result.text)).toBe(treeOf(text));
  expect(commentsIn(result.text)).toBe(commentsIn(text));
  expect(await formatSource(result.text)).toEqual(result);
}

test("every example of the manual, and every file of the project", async () => {
  const examples = pagesIn(CONTENT).flatMap((path) => readPage(path).examples.map(({ example }) => example));
  const files = ["runtime", "site", "tests", "tools"].flatMap((folder) => filesIn(folder, [".qwe"]));
  const texts = [
    ...examples.flatMap(({ source, setup, scenario }) => [source, setup ?? "", scenario ?? ""]),
    ...files.map((path) => readFileSync(path, "utf8")),
  ];
  const sound = [...new Set(texts)].filter(parses);
  expect(sound.length).toBeGreaterThan(1000);
  for (const text of sound) await expectKept(text);
});

test("generated programs", async () => {
  const sound = fc.sample(program, { seed: 20, numRuns: 3000 }).filter(parses);
  expect(sound.length).toBeGreaterThan(1000);
  for (const text of sound) await expectKept(text);
});
