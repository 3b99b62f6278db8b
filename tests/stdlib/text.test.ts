import fc from "fast-check";
import { expect, test } from "vitest";
import * as text from "../../runtime/values/text.ts";
import { SEEDED } from "./builtins.ts";

const texts = fc
  .subarray(["a", " ", "é", "λ", "\uffee", "🙂", "𝄞"], { minLength: 1 })
  .chain((alphabet) => fc.array(fc.constantFrom(...alphabet), { maxLength: 300, size: "max" }));

const position = fc.oneof(fc.integer({ min: -5, max: 5 }), fc.integer({ min: -320, max: 320 }));

test("slices of slices agree with an array of the characters", () => {
  const agrees = (first: string[], cuts: [number, number | undefined][]) => {
    const versions = [{ actual: first.join(""), model: first }];
    for (const [start, end] of cuts) {
      const { actual, model } = versions[Math.abs(end ?? -1) % versions.length];
      versions.push({ actual: text.sliceText(actual, start, end), model: model.slice(start, end) });
      for (const { actual, model } of versions) {
        expect(actual).toBe(model.join(""));
        expect(text.codePointLength(actual)).toBe(model.length);
        expect(text.characterAt(actual, start)).toBe(model.at(start) ?? null);
        const before = model.slice(0, start);
        expect(text.characterPosition(actual, before.join("").length)).toBe(before.length);
        expect(text.trimText(actual)).toBe(actual.trim());
      }
    }
  };
  const cuts = fc.array(fc.tuple(position, fc.option(position, { nil: undefined, freq: 2 })), { maxLength: 12 });
  fc.assert(fc.property(texts, cuts, agrees), SEEDED);
});

test("characters and bytes are counted as Unicode does", () => {
  const agrees = (given: string) => {
    expect(text.charactersOf(given)).toEqual([...given]);
    expect(text.utf8Length(given)).toBe(Buffer.byteLength(given));
  };
  fc.assert(fc.property(fc.string({ unit: "binary" }), agrees), SEEDED);
});

test("two long texts of one length, read in turn, are kept apart", () => {
  const [a, b] = [`${"λ".repeat(600)}🙂x`, `${"λ".repeat(600)}xyz`];
  for (let round = 0; round < 600; round++) {
    expect([text.characterAt(a, -2), text.characterAt(b, -2)]).toEqual(["🙂", "y"]);
  }
});

test("a text's length stays right as it grows at either end, beside others", () => {
  const agrees = (starts: string[][], steps: [number, string[], boolean, boolean][]) => {
    const held = starts.map((characters) => characters.join(""));
    for (const [which, characters, atFront, measures] of steps) {
      const [old, piece] = [held[which % held.length], characters.slice(0, 3).join("")];
      const grown = atFront ? text.joinTexts(piece, old) : text.joinTexts(old, piece);
      held[which % held.length] = grown;
      if (measures) expect([grown, old].map(text.codePointLength)).toEqual([[...grown].length, [...old].length]);
    }
  };
  const steps = fc.array(fc.tuple(fc.nat(1), texts, fc.boolean(), fc.boolean()), { maxLength: 20 });
  fc.assert(fc.property(fc.array(texts, { minLength: 1, maxLength: 2 }), steps, agrees), { ...SEEDED, numRuns: 100 });
});
