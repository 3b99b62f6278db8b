import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "../../runtime/values/json-parse.ts";
import { JsonProblem } from "../../runtime/values/json-problem.ts";
import { writeJson } from "../../runtime/values/json-write.ts";
import { mapFrom } from "../../runtime/values/map.ts";
import { float, int, MAX_INT, MIN_INT } from "../../runtime/values/numbers.ts";
import { nestedText } from "../../runtime/values/print.ts";
import { builtinError, kindOf } from "../../runtime/values/value.ts";
import { SEEDED } from "./builtins.ts";

const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("1", "10", "__proto__", "toJSON", "a", "5.0,"));

const { value } = fc.letrec<any>((self) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, false),
    fc.integer(),
    fc.bigInt(MIN_INT, MAX_INT).map(int),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map(float),
    fc.integer().map(float),
    text,
    fc.array(self("value"), { maxLength: 5 }),
    fc.array(fc.tuple(text, self("value")), { maxLength: 5 }).map((entries) => mapFrom(entries as any)),
  ),
}));

const reasonOf = (result: unknown) => (result instanceof JsonProblem ? result.reason : "none");
const nested = (levels: number) => "[".repeat(levels) + "]".repeat(levels);

test("a value comes back with its kinds and its order of keys", () => {
  const comesBack = (given: any, pretty: boolean) => {
    const written = writeJson(given, { pretty }) as string;
    const read = parseJson(written) as any;
    expect(nestedText(read)).toBe(nestedText(given));
    expect(writeJson(read, { pretty })).toBe(written);
  };
  fc.assert(fc.property(value, fc.boolean(), comesBack), { ...SEEDED, numRuns: 1000 });
});

test("the reader accepts just what JSON.parse does", () => {
  const pieces = fc.constantFrom(...'[ ] { } , : " "a" "\\n" \\ 0 1 - . e true null'.split(" "), " ", "\n", "\ufeff");
  const agrees = (parts: string[]) => {
    // The whole float keeps the text from the native path.
    const source = `[1.0,${parts.join("")}]`;
    let isJson = true;
    try {
      JSON.parse(source);
    } catch {
      isJson = false;
    }
    expect(reasonOf(parseJson(source))).toBe(isJson ? "none" : "syntax");
  };
  fc.assert(fc.property(fc.array(pieces, { maxLength: 5 }), agrees), { ...SEEDED, numRuns: 3000 });
});

test("both writers lay out the same data alike", () => {
  const alike = (data: any, pretty: boolean) => {
    const native = JSON.stringify([data, 1], undefined, pretty ? 2 : undefined);
    expect(writeJson([data, float(1)], { pretty })).toBe(native.replace(/1(\s*\])$/, "1.0$1"));
  };
  const rows = fc.array(
    fc.record({ name: text, tags: fc.array(fc.nat()), more: fc.constant({}) }, { noNullPrototype: true }),
  );
  fc.assert(fc.property(rows, fc.boolean(), alike), SEEDED);
  alike(
    Array.from({ length: 5000 }, (_, id) => ({ id })),
    true,
  );
});

test.each([
  ["5", "int"],
  ["-0", "int"],
  ["9223372036854775807", "int"],
  ["9223372036854775808", "float"],
  ["5.0", "float"],
  ["5.00 ", "float"],
  ["5E2", "float"],
  ["0.99999999999999999999", "float"],
  ["1.00000000000000000001", "float"],
  ["4503599627370497.5", "float"],
])("%s is read as %s", (source, kind) => {
  expect(kindOf(parseJson(source) as any)).toBe(kind);
  expect(kindOf((parseJson(`{"n":${source}}`) as any).n)).toBe(kind);
  expect(parseJson(source)).not.toBe(-0);
});

test("reading stops at its limits", () => {
  expect(reasonOf(parseJson(nested(128)))).toBe("none");
  expect(reasonOf(parseJson(nested(129)))).toBe("depth");
  expect(reasonOf(parseJson(nested(100_000)))).toBe("depth");
  expect(reasonOf(parseJson(`[${"0,".repeat(999_998)}0]`))).toBe("none");
  expect(reasonOf(parseJson(`[${"0,".repeat(999_999)}0]`))).toBe("size");
  expect(parseJson('"\\ud83d\\ude42"')).toBe("🙂");
  expect(reasonOf(parseJson('"\\ud83d"'))).toBe("syntax");
  expect((parseJson("\ufeff{}") as JsonProblem).message).toContain("byte order mark");
});

test("writing tells its problems apart", () => {
  expect(reasonOf(writeJson([[[]]], { maxDepth: 3 }))).toBe("none");
  expect(reasonOf(writeJson([[[]]], { maxDepth: 2 }))).toBe("depth");
  expect(reasonOf(writeJson("ééé", { maxBytes: 8 }))).toBe("none");
  expect(reasonOf(writeJson("ééé", { maxBytes: 7 }))).toBe("size");
  expect(reasonOf(writeJson({ f: () => null }))).toBe("kind");
  let doubled: any = ["x".repeat(1000)];
  for (let round = 0; round < 60; round++) doubled = [doubled, doubled];
  expect(reasonOf(writeJson(doubled, { maxBytes: 1e6 }))).toBe("size");
});

test("a mask hides a builtin's error, and hears of it once", () => {
  const heard: unknown[] = [];
  const error = builtinError("no such table: keys");
  error.isSeen = true;
  expect(writeJson([1, error], { mask: (hidden) => heard.push(hidden) })).toBe('[1,{"error":"internal error"}]');
  expect(heard).toEqual([error]);
});
