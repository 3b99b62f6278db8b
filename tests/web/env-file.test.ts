import { expect, test } from "vitest";
import { parseEnvFile } from "../../runtime/hosts/common/env-file.ts";

function read(text: string) {
  const warnings: string[] = [];
  return [Object.fromEntries(parseEnvFile(text, (warning) => warnings.push(warning))), ...warnings];
}

test.each(["\n", "\r\n", "\r"])("lines that end in %j", (end) => {
  const lines = ["A=1", "   ", "\t# note", "  export B = two words  # why", 'KEY="first', 'second"', "A=last", ""];
  expect(read(lines.join(end))).toEqual([{ A: "last", B: "two words", KEY: "first\nsecond" }]);
});

test.each([
  ["p#ss", "p#ss"],
  ["#fff", "#fff"],
  [" # only a comment", ""],
  ["postgres://u:p@h/d?a=b", "postgres://u:p@h/d?a=b"],
  ["'a \\n # $b'#why", "a \\n # $b"],
  ['"a\\nb \\"c\\" \\\\n"', 'a\nb "c" \\n'],
  ['{"a": "b"}', '{"a": "b"}'],
  ["it's", "it's"],
  ['"unclosed', '"unclosed'],
])("A=%s", (written, value) => expect(read(`A=${written}\nB="b"`)).toEqual([{ A: value, B: "b" }]));

test("what cannot be read is named, and never quoted", () => {
  expect(read("A=1\nSECRET: hunter2\nB=2")).toEqual([
    { A: "1", B: "2" },
    ".env:2: this is no KEY=value line, so it is ignored",
  ]);
  expect(read(Buffer.from("A=1", "utf16le").toString())).toEqual([{}, expect.stringContaining("not UTF-8")]);
});
