import fc from "fast-check";
import { expect, test } from "vitest";
import * as decs from "../../runtime/values/dec.ts";
import { Failure } from "../../runtime/values/failure.ts";
import { float, int, MAX_INT, MIN_INT, toNumber } from "../../runtime/values/numbers.ts";
import { add } from "../../runtime/values/operators.ts";
import { builtins, SEEDED } from "./builtins.ts";

const [and, or, xor, not, shl, shr, pow, sum, round, range] = await builtins(
  ..."bit.and bit.or bit.xor bit.not bit.shl bit.shr pow sum round range".split(" "),
);
const [fromMinor, toMinor, allocate, format, parse] = await builtins(
  ...["from_minor", "to_minor", "allocate", "format", "parse"].map((name) => `money.${name}`),
);

const sized = (bits: number) =>
  fc.integer({ min: 1, max: bits }).chain((width) => fc.bigInt(1n - 2n ** BigInt(width), 2n ** BigInt(width) - 1n));
const ints = fc.oneof(sized(63), fc.constantFrom(MIN_INT, MAX_INT, 2n ** 53n, -(2n ** 53n), 2n ** 31n));

function outcome(work: () => unknown) {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof Failure) return "fails";
    throw thrown;
  }
}

test("bits and powers agree with BigInt", () => {
  const agrees = (a: bigint, b: bigint, count: number) => {
    const [x, y, n] = [int(a), int(b), BigInt(count)];
    expect([and(x, y), or(x, y), xor(x, y), not(x)]).toEqual([a & b, a | b, a ^ b, ~a].map(int));
    expect([shl(x, count), shr(x, count)]).toEqual([BigInt.asIntN(64, a << n), a >> n].map(int));
    expect(outcome(() => pow(x, count))).toEqual(outcome(() => int(a ** n)));
  };
  fc.assert(fc.property(ints, ints, fc.nat(63), agrees), { ...SEEDED, numRuns: 2000 });
});

test("sum is plain + from the left", () => {
  const number = fc.oneof(ints.map(int), fc.constantFrom<any>(0.5, -0.5, float(2), 2 ** 53 - 1, 1e300));
  const agrees = (items: any[]) => {
    expect(outcome(() => sum(items))).toEqual(outcome(() => items.reduce((total, item) => add(total, item), 0)));
  };
  fc.assert(fc.property(fc.array(number, { maxLength: 5 }), agrees), { ...SEEDED, numRuns: 2000 });
});

test("a range is exact wherever it lies", () => {
  const agrees = (start: bigint, span: bigint, step: bigint) => {
    fc.pre(step !== 0n && BigInt.asIntN(64, start + span) === start + span);
    const expected: unknown[] = [];
    for (let at = 0n; step > 0n ? at < span : at > span; at += step) expected.push(int(start + at));
    expect(range(int(start), int(start + span), int(step))).toEqual(expected);
  };
  fc.assert(fc.property(ints, fc.bigInt(-20n, 20n), fc.bigInt(-7n, 7n), agrees), SEEDED);
});

test("a float rounds as the dec of its digits does", () => {
  const agrees = (coefficient: bigint, scale: number, digits: number) => {
    const dec = new decs.Dec(coefficient, scale);
    const expected = Number(decs.decText(round(dec, digits, "half_up")));
    expect(toNumber(round(float(Number(decs.decText(dec))), digits)) + 0).toBe(expected);
  };
  const ties = sized(40).map((value) => value * 5n);
  fc.assert(fc.property(ties, fc.nat(8), fc.integer({ min: -2, max: 8 }), agrees), { ...SEEDED, numRuns: 2000 });
});

test("dec arithmetic is exact while it fits, and division is as near as can be", () => {
  const dec = fc.tuple(sized(30), fc.nat(8)).map(([coefficient, scale]) => new decs.Dec(coefficient, scale));
  const at = (value: decs.Dec, scale: number) => value.coefficient * 10n ** BigInt(scale - value.scale);
  const agrees = (a: decs.Dec, b: decs.Dec) => {
    expect(at(decs.addDecs(a, b), 8)).toBe(at(a, 8) + at(b, 8));
    expect(at(decs.multiplyDecs(a, b), 16)).toBe(at(a, 8) * at(b, 8));
    expect(decs.parseDec(decs.decText(a))).toEqual(a);
    if (b.coefficient === 0n) return;
    expect(at(decs.remainderOfDecs(a, b), 8)).toBe(at(a, 8) % at(b, 8));
    expect(decs.divideDecs(decs.multiplyDecs(a, b), b)).toEqual(a);
    const quotient = decs.divideDecs(a, b);
    const error = 2n * (quotient.coefficient * at(b, 8) - at(a, 8 + quotient.scale));
    expect(error ** 2n <= at(b, 8) ** 2n).toBe(true);
  };
  fc.assert(fc.property(dec, dec, agrees), { ...SEEDED, numRuns: 1000 });
});

test("shares add up, and none is a unit or more from its due", () => {
  const holds = (units: bigint, ratios: number[]) => {
    const total = BigInt(ratios.reduce((a, b) => a + b));
    fc.pre(total > 0n);
    const shares = allocate(fromMinor(int(units), "EUR"), ratios).map((share) => BigInt(toMinor(share)));
    expect(shares.reduce((a, b) => a + b)).toBe(units);
    for (const [index, share] of shares.entries()) {
      expect((share * total - units * BigInt(ratios[index])) ** 2n < total ** 2n).toBe(true);
    }
  };
  fc.assert(fc.property(ints, fc.array(fc.nat(50), { minLength: 1 }), holds), SEEDED);
});

test("money.parse reads what money.format writes", () => {
  const locales = "en en-IN en-ZA de de-CH de-AT fr fr-CH es pt-PT pt-BR nl sv pl ja he ar ar-EG fa bn my ru tr".split(
    " ",
  );
  const codes = ["USD", "EUR", "JPY", "KWD", "CHF", "INR", "XOF", "CLF", "SEK"];
  const comesBack = (units: bigint, locale: string, code: string) => {
    const money = fromMinor(int(units), code);
    expect(parse(format(money, locale), code, locale)).toEqual(money);
  };
  const inputs = fc.property(ints, fc.constantFrom(...locales), fc.constantFrom(...codes), comesBack);
  fc.assert(inputs, { ...SEEDED, numRuns: 1500 });
});
