// Whatever the text, the compiler gives diagnostics or JavaScript that compiles.

import fc from "fast-check";
import { expect, test } from "vitest";
import { EMITTED_PARAMETERS } from "../../runtime/emit/program.ts";
import { renderDiagnostic } from "../../runtime/syntax/render.ts";
import { caseFiles, readCases } from "../support/cases.ts";
import { compileText } from "./support.ts";

const SEED = Number(process.env.FUZZ_SEED ?? 20270115);
const RUNS = Number(process.env.FUZZ_RUNS ?? 800);

const PIECE = /[\p{L}\p{N}_]+|\s+|[-=]>|\?\?|&&|\|\||\.\.\.?|./gsu;
const PROGRAMS = caseFiles().flatMap((file) =>
  readCases(file).map(({ files }) => files["main.qwe"].match(PIECE) ?? []),
);

const FRAGMENTS = [
  ..."( ) [ ] { } < > </ /> ` ${ \" ' \\ /* */ // /// <!-- \n ; , . .. ... ? ?? : = => -> | ! - ~ \0 \ud83d “ \u00a0".split(
    " ",
  ),
  ..."let fn view component route routes use match for if else while return reply state type with mcp server"
    .split(" ")
    .map((word) => ` ${word} `),
];

/** Swapping a word for a value keeps most programs parsing, so the later stages see odd ones too. */
const VALUES = (
  "null;0;-1;1.5;2m;9223372036854775807;'a';`${1}`;[];{};[1, 'a'];{ a: 1 };_;len;db;math.pi;request;nope;Nope;<b/>;<Nope/>;" +
  "err(1);err(1)?;(return);(reply 400);(() => 1);(x => x);(0..3);sleep(1);(if true {});(match 1 {});(while true {});__proto__"
).split(";");

type Edit = (pieces: string[]) => void;
const place = fc.nat();

const swapWord: fc.Arbitrary<Edit> = fc
  .tuple(place, place, fc.option(fc.constantFrom(...VALUES), { freq: 3 }))
  .map(([at, other, value]) => (pieces) => {
    const words = [...pieces.keys()].filter((index) => /^\w/.test(pieces[index]));
    pieces[words[at % words.length]] = value ?? pieces[words[other % words.length]];
  });

const splice: fc.Arbitrary<Edit> = fc
  .tuple(place, fc.nat(4), fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 2 }))
  .map(
    ([at, removed, added]) =>
      (pieces) =>
        void pieces.splice(at % (pieces.length + 1), removed, ...added),
  );

const graft: fc.Arbitrary<Edit> = fc
  .tuple(place, place, place, fc.nat(30))
  .map(([at, donor, from, length]) => (pieces) => {
    const other = PROGRAMS[donor % PROGRAMS.length];
    pieces.splice(at % (pieces.length + 1), 0, ...other.slice(from % other.length).slice(0, length));
  });

const mutated = (edit: fc.Arbitrary<Edit>) =>
  fc.tuple(place, fc.array(edit, { minLength: 1, maxLength: 3 })).map(([which, edits]) => {
    const pieces = [...PROGRAMS[which % PROGRAMS.length]];
    for (const apply of edits) apply(pieces);
    return pieces.join("");
  });

function endsWell(text: string) {
  for (const check of [true, false]) {
    const { code, diagnostics, sources } = compileText(text, check);
    if (code) new Function(...EMITTED_PARAMETERS, code.script);
    else expect(diagnostics.some(({ level }) => level === "error")).toBe(true);
    for (const diagnostic of diagnostics) {
      const { source } = sources.get(diagnostic.at.file);
      expect(diagnostic.at.line).toBe(source.slice(0, diagnostic.at.start).split("\n").length);
      expect(renderDiagnostic(diagnostic, sources.get(diagnostic.at.file))).toContain("^");
    }
  }
}

test.each([
  ["real programs with values swapped", mutated(swapWord)],
  ["real programs cut and pasted", mutated(fc.oneof(splice, graft))],
  [
    "heaps of fragments",
    fc.array(fc.constantFrom(...FRAGMENTS, ...VALUES), { maxLength: 30 }).map((all) => all.join("")),
  ],
  ["any characters", fc.string({ unit: "binary" })],
])("%s", (_, texts) => fc.assert(fc.property(fc.noBias(texts), endsWell), { seed: SEED, numRuns: RUNS }), 600_000);

test("a program too deep for the host's stack gets a diagnostic", () => {
  const aliases = Array.from({ length: 20_000 }, (_, index) => `let a${index + 1} = a${index}`);
  const { diagnostics } = compileText(["fn f() = a20000 * 2", "let a0 = 1", ...aliases].join("\n"));
  expect(diagnostics.map(({ code }) => code)).toEqual(["syntax_too_deep"]);
});
