import { expect, test } from "vitest";
import { programFolder, quillo } from "../support/quillo.ts";

const WRONG = { "main.qwe": "let größe = 1\r\n\tprint('🐝', grösse)\r\nlet b = )\r\n" };

test("errors come with their line, a caret and a hint, and end in a count", async () => {
  const { status, stdout, stderr } = await quillo(programFolder(WRONG), "check");
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toContain("main.qwe:2: error: unknown name `grösse`");
  expect(stderr).toContain("  2 | \tprint('🐝', grösse)\n    | \t           ^^^^^^\n");
  expect(stderr).toMatch(/main.qwe:3: error: [^\n]*\n.*\nquillo: 2 errors\n$/s);
});

test("--json gives codes and places", async () => {
  const { status, stdout } = await quillo(programFolder(WRONG), "check", "--json");
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject([
    { file: "main.qwe", line: 2, column: 13, length: 6, level: "error", code: "name_unknown" },
    { line: 3, code: "syntax_unexpected" },
  ]);
});

test("a warning stops nothing, and an error stops `run` before it starts", async () => {
  const warned = await quillo(programFolder({ "main.qwe": "print({ a: 1, a: 2 })" }), "check");
  expect(warned).toMatchObject({ status: 0, stdout: expect.stringMatching(/^main.qwe: ok/) });
  expect(warned.stderr).toContain("main.qwe:1: warning:");

  const folder = programFolder({ "main.qwe": "print(1)\nif false { nope }" });
  expect(await quillo(folder, "run")).toMatchObject({ status: 1, stdout: "" });
  expect(await quillo(folder, "run", "--no-check")).toMatchObject({ status: 0, stdout: "1\n" });
});
