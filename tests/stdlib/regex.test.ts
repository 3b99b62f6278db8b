import fc from "fast-check";
import { expect, test } from "vitest";
import { Regex } from "../../runtime/builtins/std/regex-search.ts";
import { builtins, host, SEEDED } from "./builtins.ts";

const [reTest, findAll, split, replace, valid] = await builtins(
  "re.test",
  "re.find_all",
  "re.split",
  "re.replace",
  "re.valid",
);

const { pattern } = fc.letrec<any>((self) => ({
  atom: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("a", "b", "B", "🙂", ".", "[ab]", "[^a]", "\\w", "\\W", "\\s", "[\\d-]", "\\n"),
    self("pattern").map((inner) => `(?:${inner})`),
  ),
  piece: fc.oneof(
    {
      weight: 6,
      arbitrary: fc
        .tuple(self("atom"), fc.constantFrom("", "", "*", "+", "?", "+?", "{1,2}"))
        .map((parts) => parts.join("")),
    },
    { weight: 1, arbitrary: fc.constantFrom("^", "$", "\\b") },
  ),
  pattern: fc
    .array(fc.array(self("piece"), { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 2 })
    .map((options) => options.map((pieces) => pieces.join("")).join("|")),
}));
const texts = fc.string({ unit: fc.constantFrom("a", "a", "b", "A", "1", " ", "\n", "🙂"), maxLength: 7 });
const flags = fc.subarray(["i", "m", "s"]).map((letters) => letters.join(""));

test("patterns mean what they mean in JavaScript", () => {
  const agrees = (source: string, text: string, letters: string) => {
    const expected = [...text.matchAll(new RegExp(source, `gu${letters}`))].filter((match) =>
      text.slice(0, match.index).isWellFormed(),
    );
    const found = findAll(text, source, letters);
    expect(found.map((match) => [match.start, match.text])).toEqual(
      expected.map((match) => [[...text.slice(0, match.index)].length, match[0]]),
    );
    expect(split(text, source, letters)).toHaveLength(found.length + 1);
    expect(replace(text, source, "#", letters)).toBe(replace(text, source, () => "#", letters));
  };
  fc.assert(fc.property(pattern as any, texts, flags, agrees), { ...SEEDED, numRuns: 300 });
});

test("the linear engine finds the same, where it is used", () => {
  const agrees = (source: string, text: string, letters: string) => {
    const regex = new Regex(`(${source})`, letters) as any;
    fc.pre(!regex.shape.loopsOnEmpty);
    const search = () => regex.search(host, text, 99).map(({ index, texts }) => [index, ...texts]);
    const native = search();
    Object.assign(regex, { safeLength: -1, suitsLinearEngine: () => true });
    expect(search()).toEqual(native);
  };
  fc.assert(fc.property(pattern as any, texts, flags, agrees), SEEDED);
});

test.each(["^(a+)+$", "(a|aa)+$", "(?:a|a)*b", "^(\\w+\\s?)+$", "a*a*a*a*a*a*a*a*b", "(.*a){20}x", "(?:a?){30}a{30}b"])(
  "%s is answered on a text that makes it backtrack",
  (source) => expect(reTest(`${"a".repeat(200)}!`, source)).toBe(false),
);

test.each([
  ["(a*)*b", "a".repeat(200)],
  ["\\s+$", `${" ".repeat(2_000_000)}x`],
])("%s is stopped with a failure", (source, text) => {
  expect(() => reTest(text, source)).toThrow("the search took over 250 ms");
  expect(reTest("b ", source)).toBe(true);
});

test("a long search goes on from where the time ran out", () => {
  let turns = 0;
  const regex = new Regex("\\w+,", "") as any;
  const searchNatively = regex.searchNatively.bind(regex);
  regex.searchNatively = (text, _, found) => searchNatively(text, found.length + 60_000, found);
  const interrupted = { withinTime: (_, work) => (work().length < 150_000 && ++turns ? null : []) };
  expect(regex.search(interrupted, "ab,".repeat(150_000), 2 ** 31).at(-1).index).toBe(3 * 149_999);
  expect(turns).toBe(2);
});

test("any text is a pattern or is refused", () => {
  const sources = fc.string({ unit: fc.constantFrom(..."a1,-^$|\\dux()[]{}?*+<>:=🙂"), maxLength: 8 });
  const holds = (source: string) => {
    if (valid(source))
      expect(reTest("a1-", source)).toBe(new RegExp(source.replaceAll("\\-", "\\x2d"), "u").test("a1-"));
  };
  fc.assert(fc.property(sources, holds), { ...SEEDED, numRuns: 3000 });
  expect(valid("(".repeat(20_000))).toBe(false);
});

test.each([
  ["{id}", "a plain `{`, `}` or `]` needs a `\\` before it"],
  ["(a", "unterminated group"],
  ["a(?=b)", "there is no lookaround"],
  ["(a)\\1", "`\\1` is not supported"],
  ["[\\p{L}]", "`\\p{L}` is not supported"],
  ["[\\0-a]", "`\\0` is not supported"],
  ["a{1001,}", "`a{1001,}` counts past 1,000"],
  ["(?<x>a)|(?<x>b)", "duplicate capture group name"],
  [`${"(".repeat(101)}${")".repeat(101)}`, "groups are nested over 100 deep"],
])("%s is refused with its reason", (source, reason) => expect(() => reTest("", source)).toThrow(reason));
