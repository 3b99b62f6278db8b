import fc from "fast-check";
import { expect, test } from "vitest";
import { runSource } from "../support/in-process.ts";

const [MIN, MAX] = [-(2n ** 63n), 2n ** 63n - 1n];

const nearEdge = fc
  .tuple(
    fc.constantFrom(0n, 2n ** 26n, 2n ** 31n, 2n ** 32n, 2n ** 53n, 2n ** 62n, MAX - 3n),
    fc.bigInt(-3n, 3n),
    fc.boolean(),
  )
  .map(([edge, offset, negative]) => (negative ? -(edge + offset) : edge + offset));
const int64 = fc.oneof(
  nearEdge,
  fc.bigInt(MIN, MAX),
  fc.bigInt(2n ** 24n, 2n ** 32n),
  fc.bigInt(-(2n ** 54n), 2n ** 54n),
);

const floorQuotient = (a, b) => a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);
const MODEL = {
  "A + B": (a, b) => a + b,
  "A - B": (a, b) => a - b,
  "A * B": (a, b) => a * b,
  "A % B": (a, b) => (b === 0n ? null : a % b),
  "(A * B + 12345) % 2147483647": (a, b) =>
    a * b + 12345n > MAX || a * b < MIN ? null : (a * b + 12345n) % 2147483647n,
  "A * B % 7": (a, b) => (a * b > MAX || a * b < MIN ? null : (a * b) % 7n),
  "max([A, B])": (a, b) => [a, b][Number(a < b)],
  "floor(A / B)": (a, b) => (b === 0n ? null : floorQuotient(a, b)),
  "ceil(A / B)": (a, b) => (b === 0n ? null : -floorQuotient(-a, b)),
  "-A": (a) => -a,
  "A < B": (a, b) => a < b,
  "A == B": (a, b) => a === b,
  'type_of(A / B) == "int"': (a, b) => (b === 0n || a / b > MAX ? null : a % b === 0n),
};

const expected = (a, b) =>
  Object.values(MODEL)
    .map((model) => model(a, b))
    .map((result) => (result === null || result < MIN || result > MAX ? "fails" : result))
    .join(" ");

const printAll = (a, b) =>
  `print(${Object.keys(MODEL).map((form) => `attempt(() => ${form.replace("A", a).replace("B", b)}) ?? "fails"`)})`;

// Each way of writing it tells the compiler something else about the operands, and so takes another emitted path.
const FORMS = {
  "as literals": (pairs) => pairs.map(([a, b]) => printAll(`(${a})`, `(${b})`)).join("\n"),
  "as annotated parameters": (pairs) =>
    `fn f(a: int, b: int) = ${printAll("a", "b")}\nfor [a, b] in [${pairs.map((pair) => `[${pair}]`)}] { f(a, b) }`,
  "as values of any kind": (pairs) => `for [a, b] in [${pairs.map((pair) => `[${pair}]`)}] { ${printAll("a", "b")} }`,
};

test.each(Object.keys(FORMS))("int arithmetic agrees with BigInt, %s", async (form) => {
  const pairs = fc.sample(fc.tuple(int64, int64), { seed: 20270102, numRuns: 600 });
  const { printed, failed, logged } = await runSource(FORMS[form](pairs));
  expect(failed, logged).toBe(false);
  expect(printed.trimEnd().split("\n")).toEqual(pairs.map(([a, b]) => expected(a, b)));
});

test("an operator gives the same whether or not the compiler knows its operands' kinds", async () => {
  const numbers = [
    "0",
    "3",
    "-2",
    "9007199254740991",
    "9007199254740993",
    "0.0",
    "-0.0",
    "2.0",
    "0.5",
    "1e300",
    "(1.0 / 0)",
  ];
  const values = [...numbers, "(0.0 / 0)", "1.50m", '"a"', "null", "true", "[1]", "{ a: 1 }", "seen", "(<b/>)"];
  // Whether an error has been looked at changes what `+` and `==` do, so every run gets one that has.
  const run = (source) => runSource(`let seen = err(1)\nlet _ = seen\n${source}`);
  const operators = ["+", "-", "*", "/", "%", "<", ">=", "==", "!=", "&&", "||"];
  const row = (a, b) => `print(${operators.map((operator) => `attempt(() => [${a} ${operator} ${b}]) ?? "fails"`)})`;
  const known = await run(values.flatMap((a) => values.map((b) => row(a, b))).join("\n"));
  const halfKnown = await run(values.map((a) => `for b in [${values}] { ${row(a, "b")} }`).join("\n"));
  const unknown = await run(`for a in [${values}] { for b in [${values}] { ${row("a", "b")} } }`);
  expect(unknown.printed.split("\n")).toHaveLength(values.length ** 2 + 1);
  expect(known.printed).toBe(unknown.printed);
  expect(halfKnown.printed).toBe(unknown.printed);
});

test("a run of arithmetic gives what its steps give one at a time", async () => {
  const values = [
    "0",
    "3",
    "-2",
    "9007199254740991",
    "9007199254740993",
    "0.0",
    "-0.0",
    "2.0",
    "0.5",
    "(0.0 / 0)",
    "1.50m",
    '"a"',
    "true",
  ];
  const operators = ["+", "-", "*", "/", "%"];
  const pairs = operators.flatMap((first) => [...operators, "<", ">="].map((second) => [first, second]));
  const run = async (form) => {
    const steps = pairs.map(([first, second]) => `attempt(() => [${form(first, second)}]) ?? "fails"`);
    const { printed } = await runSource(
      `let all = [${values}]\nfor a in all { for b in all { for c in all { print(${steps}) } } }`,
    );
    return printed.split("\n");
  };
  const oneAtATime = await run((first, second) => `[a ${first} b][0] ${second} c`);
  expect(oneAtATime).toHaveLength(values.length ** 3 + 1);
  expect(await run((first, second) => `(a ${first} b) ${second} c`)).toEqual(oneAtATime);
  expect(await run((first, second) => `{ let t = a ${first} b; t = t; t ${second} c }`)).toEqual(oneAtATime);
});
