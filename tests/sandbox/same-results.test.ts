import { describe, expect, test } from "vitest";
import { runExamples } from "../../tools/refcheck/pool.mjs";
import { readCases } from "../support/cases.ts";
import { example } from "../support/refcheck.ts";

describe.each(["language.cases", "stdlib.cases"])("%s", (file) => {
  test("gives in the sandbox what it gives on Node", async () => {
    const cases = readCases(file).filter(
      ({ expected }) => expected.prints !== undefined || expected.fails !== undefined,
    );
    // As `error` examples, since those skip the checker.
    const examples = cases.map(({ files: { "main.qwe": source, ...files } }) =>
      example(source, { mode: "error", files }),
    );
    const [inSandbox, onNode] = await Promise.all([runExamples(examples, "sandbox"), runExamples(examples, "node")]);
    const named = (outcomes) => Object.fromEntries(cases.map(({ name }, index) => [name, outcomes[index]]));
    expect(named(inSandbox)).toEqual(named(onNode));
  });
});
