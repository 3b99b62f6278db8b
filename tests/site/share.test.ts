import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fromFragment, LARGEST_PROGRAM, toFragment } from "../../site/playground/share.ts";

const linkTo = (json: string) => `#v1=${deflateSync(json).toString("base64url")}`;

test("a link of the first version still opens", async () => {
  const link =
    "#v1=eJw1zUEKwjAURdGtfN6oQhA6DXQnmZT6rF_qb0xSKpSuoCNX4BZdglh0frh3wa1Vg8eUKfOYTjlYTGql6hNZ1PpDMDicdWCGX7Cb430mPAYW-TNpJODCq7xfzy0gGFaHzDLFHzRppN5buaO1SUd48BHZlcqc1N_P-gEg_zC-";
  const example = {
    mode: "run",
    source: "use words\nprint(greeting)\n",
    files: { "words.qwe": 'let greeting = "hej 👋"\n' },
    setup: "let n = 1\n",
    scenario: "expect(n, 1)\n",
  };
  expect(await fromFragment(link)).toEqual(example);
  expect(await fromFragment(`${link}).`)).toEqual(example);
});

test("any program comes back from its link as it was", async () => {
  const text = fc.string({ unit: "binary" });
  const files = fc.dictionary(fc.constantFrom("a.qwe", "migrations/1.sql", "__proto__"), text);
  const examples = fc.record({
    mode: fc.constant("run" as const),
    source: text,
    files,
    setup: fc.option(text),
    scenario: fc.option(text),
  });
  await fc.assert(
    fc.asyncProperty(examples, async (example) => {
      expect(await fromFragment(await toFragment(example))).toEqual(example);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("a fragment that is no program is left alone", async () => {
  expect(await fromFragment("#_top")).toBeNull();
});

test.each([
  ["cut short", linkTo('{"main":"print(1)"}').slice(0, -6), /cut short/],
  ["of another shape", linkTo('{"main":7}'), /damaged/],
  ["with a path outside the program", linkTo('{"main":"","files":{"../x":""}}'), /damaged/],
  ["of a later version", "#v2=AAAA", /newer playground/],
  ["that unpacks to too much", linkTo(`{"main":"${" ".repeat(LARGEST_PROGRAM)}"}`), /over 2 MB/],
])("a link %s is refused with the reason", async (_, link, reason) => {
  await expect(fromFragment(link)).rejects.toThrow(reason);
});
