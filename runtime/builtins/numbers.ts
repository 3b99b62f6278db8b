import type { Dec } from "../values/dec.ts";
import { float, toNumber } from "../values/numbers.ts";
import type { Float, Int } from "../values/value.ts";
import { group } from "./declare.ts";
import { abs, bitAnd, bitOr, bitXor, pow, shiftLeft, shiftRight } from "./std/arithmetic.ts";
import { round, toWhole } from "./std/rounding.ts";

const number = { type: "num | dec", about: "An int, a float or a dec" };
const bits = { type: "int", about: "An int, taken as 64 bits" };
const count = { type: "int", about: "How many places, from 0 to 63" };

export const NUMBERS = group({ group: "Numbers", pure: true }, [
  {
    name: "abs",
    parameters: { number },
    result: "num | dec",
    summary: "Gives a number without its sign.",
    run: (_, value: Int | Float | Dec) => abs(value),
  },
  {
    name: "floor",
    parameters: { number },
    result: "num | dec",
    summary: "Rounds down to a whole number.",
    run: (_, value: Int | Float | Dec) => toWhole(value, Math.floor, "floor"),
  },
  {
    name: "ceil",
    parameters: { number },
    result: "num | dec",
    summary: "Rounds up to a whole number.",
    run: (_, value: Int | Float | Dec) => toWhole(value, Math.ceil, "ceiling"),
  },
  {
    name: "round",
    parameters: {
      number,
      digits: {
        type: "int",
        about: "How many decimals to keep. Negative digits round to tens, hundreds and so on",
        optional: true,
      },
      mode: { type: "str", about: "How a dec is rounded", default: '`"half_even"`' },
    },
    result: "num | dec",
    summary: "Rounds to the nearest whole number, or to so many decimals.",
    run: (_, value: Int | Float | Dec, digits?: Int, mode?: string) => round(value, digits, mode),
  },
  {
    name: "sqrt",
    parameters: { number: { type: "num", about: "A negative one gives NaN" } },
    result: "float",
    summary: "Gives the square root.",
    exactResult: true,
    run: (_, value: Int | Float) => float(Math.sqrt(toNumber(value))),
  },
  {
    name: "pow",
    parameters: {
      base: { type: "num | dec", about: "The number to raise" },
      exponent: { type: "num", about: "The power" },
    },
    result: "num | dec",
    summary: "Raises a number to a power, exactly for ints and decs.",
    run: (_, base: Int | Float | Dec, exponent: Int | Float) => pow(base, exponent),
  },
  {
    name: "bit.and",
    parameters: { a: bits, b: bits },
    result: "int",
    summary: "Keeps the bits that are set in both ints.",
    exactResult: true,
    run: (_, a: Int, b: Int) => bitAnd(a, b),
  },
  {
    name: "bit.or",
    parameters: { a: bits, b: bits },
    result: "int",
    summary: "Keeps the bits that are set in either int.",
    exactResult: true,
    run: (_, a: Int, b: Int) => bitOr(a, b),
  },
  {
    name: "bit.xor",
    parameters: { a: bits, b: bits },
    result: "int",
    summary: "Keeps the bits in which two ints differ.",
    exactResult: true,
    run: (_, a: Int, b: Int) => bitXor(a, b),
  },
  {
    name: "bit.not",
    parameters: { value: bits },
    result: "int",
    summary: "Flips all 64 bits of an int.",
    exactResult: true,
    run: (_, value: Int) => bitXor(value, -1),
  },
  {
    name: "bit.shl",
    parameters: { value: bits, count },
    result: "int",
    summary: "Shifts an int's bits to the left, discarding those that pass the 64th.",
    exactResult: true,
    run: (_, value: Int, count: Int) => shiftLeft(value, count),
  },
  {
    name: "bit.shr",
    parameters: { value: bits, count },
    result: "int",
    summary: "Shifts an int's bits to the right, keeping its sign.",
    exactResult: true,
    run: (_, value: Int, count: Int) => shiftRight(value, count),
  },
]);
