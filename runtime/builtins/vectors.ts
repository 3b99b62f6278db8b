import { group } from "./declare.ts";

const elementwise = () => import("./numeric/elementwise.ts");
const matrices = () => import("./numeric/matrices.ts");
const series = () => import("./numeric/series.ts");
const spacing = () => import("./numeric/spacing.ts");

const operand = { type: "list | num | dec", about: "A list of numbers, a matrix, or one number for every item" };
const operands = { a: operand, b: operand };
const each = { type: "list", about: "A list of numbers, or a matrix" };
const xs = { type: "list", about: "Ints, floats or decs" };
const n = { type: "int", about: "How many items, up to 10,000,000" };
const window = { type: "int", about: "How many neighbours each result covers" };

export const VECTORS = group({ group: "Vectors and matrices", pure: true }, [
  {
    name: "vec.add",
    parameters: operands,
    result: "any",
    summary: "Adds lists item by item, or a number to each item.",
    load: async () => (await elementwise()).add,
  },
  {
    name: "vec.sub",
    parameters: operands,
    result: "any",
    summary: "Subtracts lists item by item, or a number from each item.",
    load: async () => (await elementwise()).sub,
  },
  {
    name: "vec.mul",
    parameters: operands,
    result: "any",
    summary: "Multiplies lists item by item, or each item by a number.",
    load: async () => (await elementwise()).mul,
  },
  {
    name: "vec.div",
    parameters: operands,
    result: "any",
    summary: "Divides lists item by item, or each item by a number.",
    load: async () => (await elementwise()).div,
  },
  {
    name: "vec.mod",
    parameters: operands,
    result: "any",
    summary: "Gives remainders item by item, with the divisor's sign.",
    load: async () => (await elementwise()).mod,
  },
  {
    name: "vec.pow",
    parameters: { base: operand, exponent: operand },
    result: "any",
    summary: "Raises to a power item by item.",
    load: async () => (await elementwise()).pow,
  },
  {
    name: "vec.abs",
    parameters: { xs: each },
    result: "list",
    summary: "Gives each item without its sign.",
    load: async () => (await elementwise()).abs,
  },
  {
    name: "vec.sqrt",
    parameters: { xs: each },
    result: "list",
    summary: "Gives the square root of each item.",
    load: async () => (await elementwise()).sqrt,
  },
  {
    name: "vec.exp",
    parameters: { xs: each },
    result: "list",
    summary: "Raises e to the power of each item.",
    load: async () => (await elementwise()).exp,
  },
  {
    name: "vec.log",
    parameters: { xs: each },
    result: "list",
    summary: "Gives the natural logarithm of each item.",
    load: async () => (await elementwise()).log,
  },
  {
    name: "vec.round",
    parameters: {
      xs: each,
      digits: {
        type: "int",
        about: "How many decimals to keep. Negative digits round to tens, hundreds and so on",
        default: "`0`",
      },
    },
    result: "list",
    summary: "Rounds each item, with ties going to the even digit.",
    load: async () => (await elementwise()).round,
  },
  {
    name: "vec.clip",
    parameters: {
      xs: each,
      low: { type: "num | dec | null", about: "The least result, or `null` for no bound" },
      high: { type: "num | dec | null", about: "The greatest result", default: "no bound" },
    },
    result: "list",
    summary: "Brings each item within bounds.",
    load: async () => (await elementwise()).clip,
  },
  {
    name: "vec.cumsum",
    parameters: { xs },
    result: "list",
    summary: "Gives the running total of a list.",
    load: async () => (await series()).cumsum,
  },
  {
    name: "vec.cumprod",
    parameters: { xs },
    result: "list",
    summary: "Gives the running product of a list.",
    load: async () => (await series()).cumprod,
  },
  {
    name: "vec.diff",
    parameters: { xs },
    result: "list",
    summary: "Gives the change from each item to the next.",
    load: async () => (await series()).diff,
  },
  {
    name: "vec.rolling_sum",
    parameters: { xs, window },
    result: "list",
    summary: "Gives the sum of each run of so many neighbours.",
    load: async () => (await series()).rollingSum,
  },
  {
    name: "vec.rolling_mean",
    parameters: { xs, window },
    result: "list<float>",
    summary: "Gives the moving average over so many neighbours.",
    load: async () => (await series()).rollingMean,
  },
  {
    name: "vec.argmin",
    parameters: { xs },
    result: "int",
    summary: "Gives the position of the least number.",
    exactResult: true,
    load: async () => (await series()).argmin,
  },
  {
    name: "vec.argmax",
    parameters: { xs },
    result: "int",
    summary: "Gives the position of the greatest number.",
    exactResult: true,
    load: async () => (await series()).argmax,
  },
  {
    name: "vec.argsort",
    parameters: { xs, descending: { type: "bool", about: "Puts the greatest first", default: "`false`" } },
    result: "list<int>",
    summary: "Gives the positions that would put numbers in order.",
    load: async () => (await series()).argsort,
  },
  {
    name: "vec.linspace",
    parameters: {
      from: { type: "num", about: "The first item" },
      to: { type: "num", about: "The last item" },
      n: { ...n, default: "`50`" },
      endpoint: { type: "bool", about: "With `false`, it stops one step before `to`", default: "`true`" },
    },
    result: "list<float>",
    summary: "Lists so many evenly spaced floats between two ends.",
    load: async () => (await spacing()).linspace,
  },
  {
    name: "vec.arange",
    parameters: {
      start: { type: "num", about: "The first item. Given alone, it is the end, and the start is 0" },
      end: { type: "num", about: "Where to stop. It is not included", optional: true },
      step: { type: "num", about: "The difference between neighbours", default: "`1`" },
    },
    result: "list<num>",
    summary: "Lists numbers from a start up to an end, by a step that may be a fraction.",
    load: async () => (await spacing()).arange,
  },
  {
    name: "vec.zeros",
    parameters: { n },
    result: "list<float>",
    summary: "Makes a list of so many zeros.",
    load: async () => (await spacing()).zeros,
  },
  {
    name: "vec.ones",
    parameters: { n },
    result: "list<float>",
    summary: "Makes a list of so many ones.",
    load: async () => (await spacing()).ones,
  },
  {
    name: "vec.full",
    parameters: { n, value: { type: "any", about: "What every item is" } },
    result: "list",
    summary: "Makes a list of so many copies of a value.",
    load: async () => (await spacing()).full,
  },
  {
    name: "vec.dot",
    parameters: { a: each, b: each },
    result: "any",
    summary: "Gives the dot product of two lists.",
    load: async () => (await matrices()).matmul,
  },
  {
    name: "vec.norm",
    parameters: { xs: each },
    result: "float",
    summary: "Gives the length of a vector.",
    exactResult: true,
    load: async () => (await matrices()).norm,
  },
  {
    name: "vec.matmul",
    parameters: {
      a: { type: "list", about: "A matrix, or a list that stands for one row" },
      b: { type: "list", about: "A matrix, or a list that stands for one column" },
    },
    result: "any",
    summary: "Multiplies two matrices.",
    load: async () => (await matrices()).matmul,
  },
  {
    name: "vec.transpose",
    parameters: { matrix: { type: "list", about: "Rows of one length, with items of any kind" } },
    result: "list<list>",
    summary: "Turns a matrix's rows into its columns.",
    load: async () => (await matrices()).transpose,
  },
  {
    name: "vec.column",
    parameters: {
      rows: { type: "list", about: "Maps or lists" },
      key: { type: "str | int", about: "A map's key, or a list's index" },
    },
    result: "list",
    summary: "Takes one field or position from each row.",
    load: async () => (await matrices()).column,
  },
]);
