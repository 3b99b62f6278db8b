import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { programFolder, quillo } from "../support/quillo.ts";

const folder = programFolder({ "hello.qwe": "print(nope)" });

test.each(["run", "check", "mcp", "docs", "test", "new", "repl", "lsp"])("%s has its own --help", (command) => {
  expect(quillo(folder, command, "--help")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`Usage: quillo ${command}`),
  });
});

test("--version is the package's", () => {
  const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  expect(quillo(folder, "--version").stdout).toBe(`${version}\n`);
});

test("a mistyped command or option gets a near one, and status 2", () => {
  expect(quillo(folder, "chek")).toMatchObject({ status: 2, stderr: expect.stringContaining("Did you mean check?") });
  expect(quillo(folder, "run", "--prot", "1")).toMatchObject({ status: 2, stderr: expect.stringContaining("--port") });
});

test("a missing file is said plainly", () => {
  expect(quillo(folder, "run")).toMatchObject({ status: 1, stderr: "quillo: there is no file main.qwe\n" });
  expect(quillo(folder, "check", "hello").stderr).toBe("quillo: there is no file hello: did you mean hello.qwe?\n");
});

test("a report holds no colour codes", () => {
  const { stderr } = quillo(folder, "check", "hello.qwe");
  expect(stderr).toContain("nope");
  expect(stderr).not.toContain("\x1b");
});
