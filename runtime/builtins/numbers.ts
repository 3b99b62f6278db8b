import type { Dec } from "../values/dec.ts";
import { float, toNumber } from "../values/numbers.ts";
import type { Float, Int } from "../values/value.ts";
import { group } from "./declare.ts";
import { abs, bitAnd, bitOr, bitXor, pow, shiftLeft, shiftRight } from "./std/arithmetic.ts";
import { round, toWhole } from "./std/rounding.ts";

export const NUMBERS = group("Numbers", [
  {
    name: "abs",
    signature: "(num | dec) -> num | dec",
    summary: "Gives a number without its sign.",
    pure: true,
    run: (_, value: Int | Float | Dec) => abs(value),
  },
  {
    name: "floor",
    signature: "(num | dec) -> num | dec",
    summary: "Rounds down to a whole number.",
    pure: true,
    run: (_, value: Int | Float | Dec) => toWhole(value, Math.floor, "floor"),
  },
  {
    name: "ceil",
    signature: "(num | dec) -> num | dec",
    summary: "Rounds up to a whole number.",
    pure: true,
    run: (_, value: Int | Float | Dec) => toWhole(value, Math.ceil, "ceiling"),
  },
  {
    name: "round",
    signature: "(num | dec, int=, str=) -> num | dec",
    summary: "Rounds to the nearest whole number, or to so many decimals.",
    pure: true,
    run: (_, value: Int | Float | Dec, digits?: Int, mode?: string) => round(value, digits, mode),
  },
  {
    name: "sqrt",
    signature: "(num) -> float",
    summary: "Gives the square root.",
    pure: true,
    run: (_, value: Int | Float) => float(Math.sqrt(toNumber(value))),
  },
  {
    name: "pow",
    signature: "(num | dec, num) -> num | dec",
    summary: "Raises a number to a power, exactly for ints and decs.",
    pure: true,
    run: (_, base: Int | Float | Dec, exponent: Int | Float) => pow(base, exponent),
  },
  {
    name: "bit.and",
    signature: "(int, int) -> int",
    summary: "Keeps the bits that are set in both ints.",
    pure: true,
    run: (_, a: Int, b: Int) => bitAnd(a, b),
  },
  {
    name: "bit.or",
    signature: "(int, int) -> int",
    summary: "Keeps the bits that are set in either int.",
    pure: true,
    run: (_, a: Int, b: Int) => bitOr(a, b),
  },
  {
    name: "bit.xor",
    signature: "(int, int) -> int",
    summary: "Keeps the bits in which two ints differ.",
    pure: true,
    run: (_, a: Int, b: Int) => bitXor(a, b),
  },
  {
    name: "bit.not",
    signature: "(int) -> int",
    summary: "Flips all 64 bits of an int.",
    pure: true,
    run: (_, value: Int) => bitXor(value, -1),
  },
  {
    name: "bit.shl",
    signature: "(int, int) -> int",
    summary: "Shifts an int's bits to the left, discarding those that pass the 64th.",
    pure: true,
    run: (_, value: Int, count: Int) => shiftLeft(value, count),
  },
  {
    name: "bit.shr",
    signature: "(int, int) -> int",
    summary: "Shifts an int's bits to the right, keeping its sign.",
    pure: true,
    run: (_, value: Int, count: Int) => shiftRight(value, count),
  },
]);
