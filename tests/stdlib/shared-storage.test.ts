import fc from "fast-check";
import { expect, test } from "vitest";
import { findText, occurrences, replaceText, splitText } from "../../runtime/builtins/std/text-search.ts";
import { endsWith, joinTexts } from "../../runtime/values/growing-text.ts";
import { concatenated, copyItems, itemAt, itemsOf, sliced, withItem } from "../../runtime/values/list.ts";
import { codePointLength } from "../../runtime/values/text.ts";
import { SEEDED } from "./builtins.ts";

/** Which of the latest few versions a step starts from, and a number that picks its index. */
const steps = (...kinds: string[]) =>
  fc.array(fc.tuple(fc.constantFrom(...kinds), fc.constantFrom(0, 0, 0, 1, 1, 2, 40), fc.nat(999)), {
    minLength: 40,
    maxLength: 120,
  });

test("every version of a long list keeps its items, whichever version is edited", () => {
  const holds = (size: number, script: [string, number, number][]) => {
    const first = Array.from({ length: size }, (_, index) => index);
    const versions: [any, number[]][] = [[first, [...first]]];
    for (const [step, [kind, age, pick]] of script.entries()) {
      const [list, model] = versions.at(-1 - (age % versions.length));
      const [index, item] = [pick % model.length, -step];
      expect(itemAt(list, index)).toBe(model[index]);
      if (kind === "set") versions.push([withItem(list, index, item), model.with(index, item)]);
      if (kind === "push") versions.push([withItem(list, model.length, item), [...model, item]]);
      if (kind === "prepend") versions.push([concatenated([item, step], list), [item, step, ...model]]);
      if (kind === "slice" && model.length > 9)
        versions.push([
          sliced(list, pick % 3, model.length - (pick % 2)),
          model.slice(pick % 3, model.length - (pick % 2)),
        ]);
      if (kind === "walk") versions.push([itemsOf(list), model]);
    }
    for (const [list, model] of versions) expect(copyItems(list).join()).toBe(model.join());
  };
  const script = steps("set", "set", "set", "push", "push", "prepend", "slice", "walk");
  fc.assert(fc.property(fc.constantFrom(20, 254, 300), script, holds), { ...SEEDED, numRuns: 150 });
});

test("texts that grow side by side keep their lengths and their ends", () => {
  const holds = (script: [string, number, number][]) => {
    const texts = ["a", "a", "🙂", "b", "é", "c"].map((letter) => letter.repeat(300 / letter.length));
    for (const [kind, age, pick] of script) {
      const [which, part] = [age === 40 ? pick % 6 : age, ["🙂", "ab", "a", ""][pick % 4]];
      const text = texts[which];
      if (kind === "append") texts[which] = joinTexts(text, part);
      if (kind === "prepend") texts[which] = joinTexts(part, text);
      if (kind === "length") expect(codePointLength(text)).toBe([...text].length);
      if (kind === "end") expect(endsWith(text, part.repeat(age))).toBe(text.endsWith(part.repeat(age)));
    }
  };
  fc.assert(fc.property(steps("append", "append", "prepend", "length", "end"), holds), SEEDED);
});

test("a long needle is found where JavaScript finds it", () => {
  const runs = (maxLength: number) =>
    fc.array(fc.constantFrom("a".repeat(17), "a", "ab", "🙂"), { maxLength }).map((parts) => parts.join(""));
  const holds = (before: string, tail: string, after: string) => {
    const needle = "a".repeat(33) + tail;
    const text = before + needle + after + needle.slice(0, -1) + before;
    expect(findText(text, needle)).toBe(text.indexOf(needle));
    expect(findText(after, needle)).toBe(after.indexOf(needle));
    expect(splitText(text, needle)).toEqual(text.split(needle));
    expect(occurrences(text, needle)).toBe(text.split(needle).length - 1);
    expect(replaceText(text, needle, "$&")).toBe(text.replaceAll(needle, () => "$&"));
  };
  fc.assert(fc.property(runs(12), runs(3), runs(12), holds), SEEDED);
});
