import fc from "fast-check";
import { expect, test } from "vitest";
import { compare, equals } from "../../runtime/values/compare.ts";
import { parseDec } from "../../runtime/values/dec.ts";
import { concatenated, copyItems, itemAt, itemsOf } from "../../runtime/values/list.ts";
import { entriesOf, mapFrom, sizeOf } from "../../runtime/values/map.ts";
import { float } from "../../runtime/values/numbers.ts";
import { builtinError, Html } from "../../runtime/values/value.ts";
import { builtins, SEEDED } from "./builtins.ts";

const [push, set, remove, merge, slice, take, drop, reverse, get, unique, sort, sortBy, min] = await builtins(
  ..."push set remove merge slice take drop reverse get unique sort sort_by min".split(" "),
);

/** Most steps go on from the newest version, as a loop does; the rest branch off an older one. */
const steps = (operations: object) =>
  fc.array(
    fc.record({
      operation: fc.constantFrom(...Object.values(operations)),
      back: fc.oneof({ weight: 4, arbitrary: fc.constant(0) }, { weight: 1, arbitrary: fc.nat(200) }),
      n: fc.nat(1000),
    }),
    { maxLength: 150, size: "max" },
  );

function replay(first: [any, any], taken: any[]) {
  const versions = [first];
  taken.forEach(({ operation, back, n }, step) => {
    const [actual, model] = versions.at(-1 - (back % versions.length)) as any;
    versions.push(operation(actual, model, n, `step ${step}`, versions[n % versions.length]));
  });
  return versions;
}

const LIST_OPERATIONS = {
  push: (list, model, _, item) => [push(list, item), [...model, item]],
  set: (list, model, n, item) =>
    model.length === 0 ? [list, model] : [set(list, n % model.length, item), model.with(n % model.length, item)],
  pop: (list, model) => [slice(list, 0, -1), model.slice(0, -1)],
  drop: (list, model, n) => [drop(list, n % 3), model.slice(n % 3)],
  take: (list, model, n) => [take(list, n), model.slice(0, n)],
  remove: (list, model, n) => [remove(list, n), model.filter((item) => item !== n)],
  join: (list, model, n, _, [other, items]) => [
    concatenated(list, take(other, n % 9)),
    [...model, ...items.slice(0, n % 9)],
  ],
  read: (list, model, n) => (n % 2 ? [itemsOf(list), model] : [reverse(list), model.toReversed()]),
  reread: (list, model) => {
    expect(itemsOf(list)).toEqual(model);
    return [list, model];
  },
};

test("no list operation changes a list that is still held", () => {
  const holds = (length: number, taken: any[]) => {
    const items = Array.from({ length }, (_, index) => index);
    for (const [list, model] of replay([[...items], items], taken)) {
      expect(copyItems(list).join()).toBe(model.join());
      expect(model.map((_, index) => itemAt(list, index)).join()).toBe(model.join());
    }
  };
  fc.assert(fc.property(fc.nat(80), steps(LIST_OPERATIONS), holds), { ...SEEDED, numRuns: 150 });
});

const KEYS = ["__proto__", "constructor", "10", "2", ...Array.from({ length: 90 }, (_, index) => `k${index}`)];
const keyFor = (n: number) => KEYS[n % 2 ? n % 12 : n % KEYS.length];

const MAP_OPERATIONS = {
  set: (map, model, n, value) => [set(map, keyFor(n), value), new Map(model).set(keyFor(n), value)],
  remove: (map, model, n) => [remove(map, keyFor(n)), new Map([...model].filter(([key]) => key !== keyFor(n)))],
  merge: (map, model, _, __, [other, entries]) => [merge(map, other), new Map([...model, ...entries])],
};

test("no map operation changes a map that is still held", () => {
  const holds = (keys: string[], taken: any[]) => {
    const entries = keys.map((key) => [key, 0] as const);
    for (const [map, model] of replay([mapFrom(entries), new Map(entries)], taken)) {
      expect(entriesOf(map).join()).toBe([...model].join());
      expect(sizeOf(map)).toBe(model.size);
      expect(KEYS.map((key) => get(map, key, "absent")).join()).toBe(
        KEYS.map((key) => model.get(key) ?? "absent").join(),
      );
    }
  };
  fc.assert(fc.property(fc.subarray(KEYS), steps(MAP_OPERATIONS), holds), { ...SEEDED, numRuns: 100 });
});

const DECS = ["0", "2.00", "0.1", "0.10", "0.1000000000000000000001", "9007199254740993", "1e22"].map(parseDec);
const NUMBERS = [0, 2, 0.1, 2 ** 53, 1e22, float(2), float(-0), 2n ** 53n, 2n ** 53n + 1n, Infinity];
const OTHERS = [
  null,
  true,
  "true",
  "2",
  "\0",
  "\0null",
  "",
  Number.NaN,
  new Html("2"),
  builtinError("2"),
  () => null,
  () => null,
];

test("unique drops just the items that equal an earlier one", () => {
  const scalar = fc.constantFrom<any>(...DECS, ...NUMBERS, ...OTHERS);
  const entries = fc.array(fc.tuple(fc.constantFrom("a", "b", "1"), scalar), { maxLength: 2 });
  const item = fc.oneof(scalar, fc.array(scalar, { maxLength: 2 }), entries.map(mapFrom));
  const agrees = (items: any[]) => {
    const expected = items.filter((one, index) => !items.slice(0, index).some((earlier) => equals(earlier, one)));
    expect(unique(items)).toEqual(expected);
  };
  fc.assert(fc.property(fc.array(item, { maxLength: 120, size: "max" }), agrees), SEEDED);
});

test("every way of sorting keeps to the one order", () => {
  const letters = (...alphabet: string[]) => fc.string({ unit: fc.constantFrom(...alphabet), maxLength: 3 });
  const kinds = [
    fc.integer(),
    fc.constantFrom(...NUMBERS),
    fc.constantFrom(-Infinity, Infinity, 0.5),
    letters("a", "é"),
    letters("\uffee", "🙂"),
  ];
  const agrees = (items: any[]) => {
    const expected = items.toSorted(compare);
    expect(sort(items)).toEqual(expected);
    expect(sortBy(items, (_, item) => item)).toEqual(expected);
    expect(min(items)).toBe(expected[0] ?? null);
  };
  fc.assert(
    fc.property(fc.oneof(...kinds.map((kind) => fc.array<any>(kind, { maxLength: 70, size: "max" }))), agrees),
    SEEDED,
  );
});

test.each(["map", "filter", "find", "any", "all", "count", "group_by", "sort_by", "reduce"])(
  "%s gives the same, from the same calls, whichever of them wait",
  async (name) => {
    const [builtin] = await builtins(name);
    const answers =
      name === "sort_by" ? fc.nat(5) : fc.constantFrom<any>(true, true, false, null, 0, builtinError("no"));
    const agrees = async (plan: [any, boolean][]) => {
      const run = (mayWait: boolean) => {
        const calls: unknown[] = [];
        const callback = (_, ...args) => {
          calls.push(args);
          const [answer, waits] = plan[args.at(-1)];
          return mayWait && waits ? Promise.resolve(answer) : answer;
        };
        return { calls, result: builtin([...plan.keys()], ...(name === "reduce" ? [0, callback] : [callback])) };
      };
      const [direct, waited] = [run(false), run(true)];
      expect(direct.result).not.toBeInstanceOf(Promise);
      expect(await waited.result).toEqual(direct.result);
      expect(waited.calls).toEqual(direct.calls);
    };
    await fc.assert(fc.asyncProperty(fc.array(fc.tuple(answers, fc.boolean())), agrees), { ...SEEDED, numRuns: 60 });
  },
);
