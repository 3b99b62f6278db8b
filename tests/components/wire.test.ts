import fc from "fast-check";
import { expect, test } from "vitest";
import { Dec } from "../../runtime/values/dec.ts";
import { parseJson } from "../../runtime/values/json-parse.ts";
import { mapFrom } from "../../runtime/values/map.ts";
import { float, int } from "../../runtime/values/numbers.ts";
import { nestedText } from "../../runtime/values/print.ts";
import { ErrorValue, Html } from "../../runtime/values/value.ts";
import { fromWire, parseWire, writeWire } from "../../runtime/values/wire.ts";

const key = fc.oneof(fc.string(), fc.constantFrom("7", "$", "$dec", "$html", "__proto__", "then", "constructor"));

const { value } = fc.letrec<any>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, false),
    fc.string({ unit: "binary" }),
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(int),
    fc.integer(),
    fc.oneof(fc.double(), fc.integer(), fc.constantFrom(1e17, 1e21, -0)).map(float),
    fc.tuple(fc.bigInt(-(10n ** 20n), 10n ** 20n), fc.nat(28)).map(([digits, scale]) => new Dec(digits, scale)),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.array(fc.tuple(key, tie("value")), { maxLength: 3 }).map((entries) => mapFrom(entries as any)),
    tie("value").map((payload: any) => new ErrorValue(payload, "program")),
  ),
}));

test("every value comes back as it went, by the page's reader and by the server's", () => {
  const property = fc.property(value, (sent: any) => {
    const text = writeWire(sent, "it");
    expect(nestedText(parseWire(text))).toBe(nestedText(sent));
    expect(nestedText(fromWire(parseJson(text) as any, false))).toBe(nestedText(sent));
  });
  fc.assert(property, { seed: 6, numRuns: 1000 });
});

test("the encoding is fixed", () => {
  const sample = [float(3), new Dec(30n, 2), 2n ** 53n + 1n, new ErrorValue("x", "program"), -Infinity, { $a: 1 }];
  expect(writeWire(sample, "it")).toBe(
    '[3.0,{"$dec":"0.30"},{"$int":"9007199254740993"},{"$quillo_err":"x"},{"$float":"-inf"},{"$":["$a",1]}]',
  );
});

test.each([{ $html: "<b>" }, { $dec: "x" }, { $int: "99999999999999999999" }, { $float: "1" }, { $: ["a"] }])(
  "a page cannot send %j",
  (json) => expect(() => fromWire(json as any, false)).toThrow(),
);

test("functions and html are not data", () => {
  expect(() => writeWire([() => null], "it")).toThrow();
  expect(() => writeWire({ a: new Html("") }, "it")).toThrow();
});
