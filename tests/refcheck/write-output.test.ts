import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { withOutputs } from "../../runtime/cli/examples/write-output.ts";
import { readPage } from "../../tools/refcheck/page.mjs";
import { programFolder } from "../support/quillo.ts";

const path = join(programFolder({}), "page.md");

function pageOf(text: string) {
  writeFileSync(path, text);
  return readPage(path);
}

const written = (page, output: string) =>
  page.mark + withOutputs(page.text, [{ fences: page.examples[0].fences, output }]);

/** What opens a container's first line, and its later ones. */
const CONTAINERS = [
  ["", ""],
  ["  ", "  "],
  ["- ", "  "],
  ["10. ", "    "],
  ["> ", "> "],
  [">", ">"],
  ["> - ", ">   "],
  ["- > ", "  > "],
  ["-\t", "\t"],
];

test("any output, in any container, reads back as it was written and disturbs nothing", () => {
  const line = fc.string({ unit: fc.constantFrom("a", " ", "`", "```", "~~~", ">", "\t", "é", "$&", "- ") });
  const outputs = fc.array(line, { minLength: 1, maxLength: 4 }).map((lines) => `${lines.join("\n")}.`);
  const shape = fc.record({
    container: fc.constantFrom(...CONTAINERS),
    marks: fc.constantFrom("```", "~~~", "`````"),
    lineBreak: fc.constantFrom("\n", "\r\n"),
    mark: fc.constantFrom("", "\uFEFF"),
    ending: fc.constantFrom("", "\n", "\n\nAfter.  \n"),
  });
  const property = fc.property(
    shape,
    outputs,
    outputs,
    ({ container: [first, later], marks, lineBreak, mark, ending }, one, two) => {
      const opening = `${mark}😀 Before\n\n${first}${marks}quillo\n${later}print(1)\n${later}${marks}`.replaceAll(
        "\n",
        lineBreak,
      );
      const end = ending.replaceAll("\n", lineBreak);
      let page = pageOf(opening + end);
      for (const output of [one, two]) {
        const text = written(page, output);
        page = pageOf(text);
        expect(page.examples.map((found) => found.output)).toEqual([output]);
        expect([text.startsWith(opening), text.endsWith(end), page.problems]).toEqual([true, true, []]);
        expect(text.replaceAll(lineBreak, "")).not.toMatch(/[\r\n]/);
        expect(written(page, output)).toBe(text);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a fence keeps its own marks unless the output could close it", () => {
  const page = pageOf("~~~~quillo\nx\n~~~~\n\n~~~~ output\nold\n~~~~~~  \n");
  expect(written(page, "```")).toBe("~~~~quillo\nx\n~~~~\n\n~~~~ output\n```\n~~~~~~  \n");
  expect(written(pageOf("```quillo\nx\n```\n"), "```")).toBe("```quillo\nx\n```\n\n````output\n```\n````\n");
});
