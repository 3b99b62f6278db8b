import { fail } from "../values/failure.ts";
import { float, floatText, toNumber } from "../values/numbers.ts";
import { nestedText } from "../values/print.ts";
import type { Float, Int, Value } from "../values/value.ts";
import { group } from "./declare.ts";
import { gcd, lcm } from "./std/arithmetic.ts";
import { wholeToInt } from "./std/convert.ts";

type Num = Int | Float;

/** For functions that give NaN just where they are not defined. */
function whereDefined(compute: (x: number) => number, x: Num, domain: string): Float {
  const result = compute(toNumber(x));
  if (Number.isNaN(result) && !Number.isNaN(x)) fail(`the argument must be ${domain}, not ${nestedText(x)}`);
  return float(result);
}

const positive = (x: Num, what: string) =>
  toNumber(x) <= 0 ? fail(`${what} must be above 0, not ${nestedText(x)}`) : toNumber(x);

/** An engine's own logarithm may miss an exact power by a last digit. */
function exactOnPowers(x: Num, log: (x: number) => number, power: (exponent: number) => number): Float {
  const number = positive(x, "the argument");
  const result = log(number);
  return float(power(Math.round(result)) === number ? Math.round(result) : result);
}

/** `Math.hypot` rounds as it scales, and so misses whole lengths. It is kept for squares that no float holds well. */
function hypot(components: number[]): number {
  const squares = components.reduce((sum, component) => sum + component * component, 0);
  return squares > 1e-290 && squares < Infinity ? Math.sqrt(squares) : Math.hypot(...components);
}

const angle = { type: "num", about: "In radians" };
const x = { type: "num", about: "Any number" };
const aboveZero = { type: "num", about: "A number above 0" };
const numbers = { type: "num | list", about: "Whole numbers, or one list of them", rest: true } as const;

export const MATH = group("Math", [
  {
    name: "math.pi",
    result: "float",
    summary: "Half a turn in radians: a circle's circumference over its diameter.",
    constant: Math.PI,
  },
  { name: "math.e", result: "float", summary: "The base of the natural logarithm.", constant: Math.E },
  { name: "math.tau", result: "float", summary: "A full turn in radians: twice pi.", constant: 2 * Math.PI },
  {
    name: "math.inf",
    result: "float",
    summary: "The float that is greater than every other number.",
    constant: Infinity,
  },
  {
    name: "math.nan",
    result: "float",
    summary: "The float that stands for a result that is no number.",
    constant: NaN,
  },
  {
    name: "math.sin",
    parameters: { angle },
    result: "float",
    summary: "Gives the sine of an angle in radians.",
    pure: true,
    exactResult: true,
    run: (_, angle: Num) => whereDefined(Math.sin, angle, "finite"),
  },
  {
    name: "math.cos",
    parameters: { angle },
    result: "float",
    summary: "Gives the cosine of an angle in radians.",
    pure: true,
    exactResult: true,
    run: (_, angle: Num) => whereDefined(Math.cos, angle, "finite"),
  },
  {
    name: "math.tan",
    parameters: { angle },
    result: "float",
    summary: "Gives the tangent of an angle in radians.",
    pure: true,
    exactResult: true,
    run: (_, angle: Num) => whereDefined(Math.tan, angle, "finite"),
  },
  {
    name: "math.asin",
    parameters: { sine: { type: "num", about: "From -1 to 1" } },
    result: "float",
    summary: "Gives the angle, in radians, that has this sine.",
    pure: true,
    exactResult: true,
    run: (_, sine: Num) => whereDefined(Math.asin, sine, "from -1 to 1"),
  },
  {
    name: "math.acos",
    parameters: { cosine: { type: "num", about: "From -1 to 1" } },
    result: "float",
    summary: "Gives the angle, in radians, that has this cosine.",
    pure: true,
    exactResult: true,
    run: (_, cosine: Num) => whereDefined(Math.acos, cosine, "from -1 to 1"),
  },
  {
    name: "math.atan",
    parameters: { tangent: { type: "num", about: "A slope" } },
    result: "float",
    summary: "Gives the angle, in radians, that has this tangent.",
    pure: true,
    exactResult: true,
    run: (_, tangent: Num) => float(Math.atan(toNumber(tangent))),
  },
  {
    name: "math.atan2",
    parameters: {
      y: { type: "num", about: "The point's height" },
      x: { type: "num", about: "Its distance along the x axis" },
    },
    result: "float",
    summary: "Gives the direction of a point from the origin, in radians; y comes first.",
    pure: true,
    exactResult: true,
    run: (_, y: Num, x: Num) => float(Math.atan2(toNumber(y), toNumber(x))),
  },
  {
    name: "math.exp",
    parameters: { power: { type: "num", about: "The exponent" } },
    result: "float",
    summary: "Raises e to a power.",
    pure: true,
    exactResult: true,
    run: (_, power: Num) => {
      const result = Math.exp(toNumber(power));
      if (result === Infinity && power !== Infinity)
        fail(`e to the power ${nestedText(power)} is too large for a float`);
      return float(result);
    },
  },
  {
    name: "math.log",
    parameters: { x: aboveZero, base: { type: "num", about: "A number above 0, other than 1", default: "`math.e`" } },
    result: "float",
    summary: "Gives the natural logarithm, or the logarithm to a base.",
    pure: true,
    exactResult: true,
    run: (_, x: Num, base?: Num) => {
      const natural = Math.log(positive(x, "the argument"));
      if (base === undefined) return float(natural);
      return toNumber(base) === 1
        ? fail("the base must not be 1")
        : float(natural / Math.log(positive(base, "the base")));
    },
  },
  {
    name: "math.log2",
    parameters: { x: aboveZero },
    result: "float",
    summary: "Gives the logarithm to base 2, exactly for powers of 2.",
    pure: true,
    exactResult: true,
    run: (_, x: Num) => exactOnPowers(x, Math.log2, (exponent) => 2 ** exponent),
  },
  {
    name: "math.log10",
    parameters: { x: aboveZero },
    result: "float",
    summary: "Gives the logarithm to base 10, exactly for powers of 10.",
    pure: true,
    exactResult: true,
    run: (_, x: Num) => exactOnPowers(x, Math.log10, (exponent) => Number(`1e${exponent}`)),
  },
  {
    name: "math.hypot",
    parameters: { components: { type: "num", about: "The length along each axis", rest: true } },
    result: "float",
    summary: "Gives the straight-line length of any number of components.",
    pure: true,
    exactResult: true,
    run: (_, ...components: Num[]) => float(hypot(components.map(toNumber))),
  },
  {
    name: "math.trunc",
    parameters: { x },
    result: "int",
    summary: "Drops a number's fraction, and gives an int.",
    pure: true,
    exactResult: true,
    run: (_, x: Num) =>
      typeof x === "bigint"
        ? x
        : (wholeToInt(Math.trunc(toNumber(x))) ?? fail(`no int holds ${floatText(toNumber(x))}`)),
  },
  {
    name: "math.gcd",
    parameters: { numbers },
    result: "int",
    summary: "Gives the greatest common divisor of whole numbers.",
    pure: true,
    run: (_, ...numbers: Value[]) => gcd(numbers),
  },
  {
    name: "math.lcm",
    parameters: { numbers },
    result: "int",
    summary: "Gives the least common multiple of whole numbers.",
    pure: true,
    run: (_, ...numbers: Value[]) => lcm(numbers),
  },
  {
    name: "math.isnan",
    parameters: { x },
    result: "bool",
    summary: "Tells whether a number is NaN.",
    pure: true,
    run: (_, x: Num) => Number.isNaN(x),
  },
  {
    name: "math.isfinite",
    parameters: { x },
    result: "bool",
    summary: "Tells whether a number is neither infinite nor NaN.",
    pure: true,
    run: (_, x: Num) => Number.isFinite(toNumber(x)),
  },
]);
