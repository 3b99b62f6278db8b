import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { scriptInput } from "../../runtime/hosts/node/script-input.ts";
import { ENV, programFolder, QUILLO } from "../support/quillo.ts";

function run(source: string, input: string) {
  const cwd = programFolder({ "main.qwe": source });
  return spawnSync(process.execPath, [QUILLO, "run"], { cwd, env: ENV, input, encoding: "utf8", timeout: 50_000 });
}

test("a script reads lines, and then the rest as it was written", () => {
  const { stdout, status } = run(
    "print([read_line(), read_line(), stdin(), read_line(), stdin()])",
    "\ufeffa\r\n\nb\nc",
  );
  expect({ stdout, status }).toEqual({ stdout: '["a", "", "b\\nc", null, ""]\n', status: 0 });
});

test("a program that serves has no standard input", () => {
  expect(run('route GET / = "hi"\nprint(stdin())', "").stderr).toContain("standard input is for scripts");
});

test("a character or a line end may be cut between two reads, and calls that overlap take turns", async () => {
  async function* byteByByte() {
    for (const byte of Buffer.from("é🌱\r\nlast")) yield Uint8Array.of(byte);
  }
  const { readLine } = scriptInput(async () => byteByByte());
  expect(await Promise.all([readLine(), readLine(), readLine()])).toEqual(["é🌱", "last", null]);
});
