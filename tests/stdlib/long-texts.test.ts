import { expect, test } from "vitest";
import { toHex } from "../../runtime/values/bytes.ts";
import { percentEncoded } from "../../runtime/values/escape.ts";
import { writeJson } from "../../runtime/values/json-write.ts";
import { inSlices, LARGE_BYTES } from "../../runtime/values/memory.ts";

test.each(["", "a"])("a text that is converted in slices keeps its characters whole, after %j", (lead) => {
  const text = lead + "😀\n\n".repeat(LARGE_BYTES / 2);
  expect(percentEncoded(text) === encodeURIComponent(text)).toBe(true);
  expect(writeJson([text]) === JSON.stringify([text])).toBe(true);
  expect(percentEncoded(lead + "😀".repeat(20_000))).toBe(lead + "%F0%9F%98%80".repeat(20_000));
});

test("a slice may become empty", () => {
  expect(inSlices(`${" ".repeat(40_000)}a`, (slice) => slice.trim())).toBe("a");
});

test("long bytes are written whole as hex", () => {
  const bytes = Uint8Array.from({ length: 40_000 }, (_, index) => index % 251);
  expect(toHex(bytes)).toBe(Buffer.from(bytes).toString("hex"));
});
