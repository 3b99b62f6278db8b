import { fail } from "../values/failure.ts";
import { float, floatText, toNumber } from "../values/numbers.ts";
import { nestedText } from "../values/print.ts";
import type { Float, Num, Value } from "../values/value.ts";
import { group } from "./declare.ts";
import { gcd, lcm } from "./std/arithmetic.ts";
import { wholeToInt } from "./std/convert.ts";

/** Calls a function that gives NaN exactly outside its domain, and fails in that case. */
function whereDefined(compute: (x: number) => number, x: Num, domain: string): Float {
  const result = compute(toNumber(x));
  if (Number.isNaN(result) && !Number.isNaN(x)) fail(`the argument must be ${domain}, not ${nestedText(x)}`);
  return float(result);
}

/**
 * A sum of squares above `LEAST_SQUARES` has lost no digits. Outside the safe range, the components are first scaled by
 * a power of 2, which is exact.
 */
const [LEAST_SQUARES, SCALE] = [1e-290, 2 ** 600];

/** `Math.hypot` rounds as it scales, so it misses whole lengths, and engines differ. */
function hypot(components: number[]): number {
  if (components.some((component) => Math.abs(component) === Infinity)) return Infinity;
  const squares = (scale: number) => components.reduce((sum, x) => sum + x * scale * (x * scale), 0);
  const plain = squares(1);
  if (plain > LEAST_SQUARES && plain < Infinity) return Math.sqrt(plain);
  const scale = plain === Infinity ? 1 / SCALE : SCALE;
  return Math.sqrt(squares(scale)) / scale;
}

const transcendental = () => import("./numeric/transcendental.ts");

const angle = { type: "num", about: "In radians" };
const x = { type: "num", about: "Any number" };
const aboveZero = { type: "num", about: "A number above 0" };
const numbers = { type: "num | list", about: "Whole numbers, or one list of them", rest: true } as const;

const CONSTANTS = group("Math", [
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
]);

const FUNCTIONS = group({ group: "Math", pure: true }, [
  {
    name: "math.sin",
    parameters: { angle },
    result: "float",
    summary: "Gives the sine of an angle in radians.",
    exactResult: true,
    load: async () => (await transcendental()).sin,
  },
  {
    name: "math.cos",
    parameters: { angle },
    result: "float",
    summary: "Gives the cosine of an angle in radians.",
    exactResult: true,
    load: async () => (await transcendental()).cos,
  },
  {
    name: "math.tan",
    parameters: { angle },
    result: "float",
    summary: "Gives the tangent of an angle in radians.",
    exactResult: true,
    run: (_, angle: Num) => whereDefined(Math.tan, angle, "finite"),
  },
  {
    name: "math.asin",
    parameters: { sine: { type: "num", about: "From -1 to 1" } },
    result: "float",
    summary: "Gives the angle, in radians, that has this sine.",
    exactResult: true,
    run: (_, sine: Num) => whereDefined(Math.asin, sine, "from -1 to 1"),
  },
  {
    name: "math.acos",
    parameters: { cosine: { type: "num", about: "From -1 to 1" } },
    result: "float",
    summary: "Gives the angle, in radians, that has this cosine.",
    exactResult: true,
    run: (_, cosine: Num) => whereDefined(Math.acos, cosine, "from -1 to 1"),
  },
  {
    name: "math.atan",
    parameters: { tangent: { type: "num", about: "A slope" } },
    result: "float",
    summary: "Gives the angle, in radians, that has this tangent.",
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
    exactResult: true,
    run: (_, y: Num, x: Num) => float(Math.atan2(toNumber(y), toNumber(x))),
  },
  {
    name: "math.exp",
    parameters: { power: { type: "num", about: "The exponent" } },
    result: "float",
    summary: "Raises e to a power.",
    exactResult: true,
    load: async () => (await transcendental()).exp,
  },
  {
    name: "math.log",
    parameters: { x: aboveZero, base: { type: "num", about: "A number above 0, other than 1", default: "`math.e`" } },
    result: "float",
    summary: "Gives the natural logarithm, or the logarithm to a base.",
    exactResult: true,
    load: async () => (await transcendental()).log,
  },
  {
    name: "math.log2",
    parameters: { x: aboveZero },
    result: "float",
    summary: "Gives the logarithm to base 2, exactly for powers of 2.",
    exactResult: true,
    load: async () => (await transcendental()).log2,
  },
  {
    name: "math.log10",
    parameters: { x: aboveZero },
    result: "float",
    summary: "Gives the logarithm to base 10, exactly for powers of 10.",
    exactResult: true,
    load: async () => (await transcendental()).log10,
  },
  {
    name: "math.hypot",
    parameters: { components: { type: "num", about: "The length along each axis", rest: true } },
    result: "float",
    summary: "Gives the straight-line length of any number of components.",
    exactResult: true,
    run: (_, ...components: Num[]) => float(hypot(components.map(toNumber))),
  },
  {
    name: "math.trunc",
    parameters: { x },
    result: "int",
    summary: "Drops a number's fraction, and gives an int.",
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
    run: (_, ...numbers: Value[]) => gcd(numbers),
  },
  {
    name: "math.lcm",
    parameters: { numbers },
    result: "int",
    summary: "Gives the least common multiple of whole numbers.",
    run: (_, ...numbers: Value[]) => lcm(numbers),
  },
  {
    name: "math.isnan",
    parameters: { x },
    result: "bool",
    summary: "Tells whether a number is NaN.",
    run: (_, x: Num) => Number.isNaN(x),
  },
  {
    name: "math.isfinite",
    parameters: { x },
    result: "bool",
    summary: "Tells whether a number is neither infinite nor NaN.",
    run: (_, x: Num) => Number.isFinite(toNumber(x)),
  },
]);

export const MATH = [...CONSTANTS, ...FUNCTIONS];
