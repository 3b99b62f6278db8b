import { expect, it } from "vitest";
import { programFolder, quillo } from "../support/quillo.ts";

const MAIN = `
import js read_only "./lib.mjs" use double, each
import js "./lib.mjs" use double as unvouched
let total = 0
/// Only computes.
fn mcp computes(n: int) = double(n)
/// Calls the same export, imported without the mark.
fn mcp unmarked(n: int) = unvouched(n)
/// Changes a variable in a callback.
fn mcp calls_back(n: int) = each(n, (item) => total += item)
fn without_effect() with db = attempt(() => [double][0](1))`;

it("a read_only import leaves a tool read-only, and vouches for nothing else", () => {
  const folder = programFolder({
    "lib.mjs": "export const double = (n) => n * 2, each = (n, fn) => fn(n);",
    "main.qwe": MAIN,
    "a.test.qwe": `test "hints" {
      let ai = ai_client()
      expect(ai.tools() | filter((tool) => tool.annotations.readOnlyHint) | map((tool) => tool.name), ["computes"])
      expect(ai.call("computes", { n: 4 }).is_error, false)
      expect(is_err(without_effect()), true)
    }`,
  });
  const { status, stdout, stderr } = quillo(folder, "test");
  expect(status, stdout + stderr).toBe(0);
});
