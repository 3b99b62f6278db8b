import fc from "fast-check";
import { expect, test } from "vitest";
import { start } from "./running.ts";
import { initialize, newAjv } from "./wire.ts";

const listed = async (source: string) => (await (await start(source)).stdio().send("tools/list")).result.tools;

test("descriptions, defaults and records reach the client", async () => {
  const [tool] = await listed(`
type Size = {
  /// In cm.
  w: int,
  unit: "cm" | "in" = "cm",
}
/// Makes a box.
/// Slowly.
fn mcp make(
  /// Its name.
  name: str,
  size: Size,
  price: dec = 5m,
  due: date?,
) -> Size = size`);
  const size = (unit: object, required: string[]) => ({
    type: "object",
    properties: {
      w: { type: "integer", description: "In cm." },
      unit: { type: "string", enum: ["cm", "in"], ...unit },
    },
    required,
    additionalProperties: false,
  });
  expect(tool).toEqual({
    name: "make",
    title: "Make",
    description: "Makes a box.\nSlowly.",
    inputSchema: {
      type: "object",
      properties: {
        name: { type: "string", description: "Its name." },
        size: size({ default: "cm" }, ["w"]),
        price: { type: "string", pattern: "^-?[0-9]+(\\.[0-9]+)?$", default: "5" },
        due: { type: "string", format: "date" },
      },
      required: ["name", "size"],
      additionalProperties: false,
    },
    outputSchema: size({}, ["w", "unit"]),
    annotations: {
      title: "Make",
      destructiveHint: false,
      idempotentHint: true,
      readOnlyHint: true,
      openWorldHint: false,
    },
  });
});

test("only a type that holds itself needs $ref, and never at the root", async () => {
  const [tool] = await listed(`type Tree = { name: str, kids: list<Tree> }\nfn mcp echo(tree: Tree) -> Tree = tree`);
  expect(tool.inputSchema.properties.tree).toEqual({ $ref: "#/$defs/Tree" });
  expect(tool.outputSchema).toMatchObject({
    type: "object",
    properties: { kids: { items: { $ref: "#/$defs/Tree" } } },
  });
  expect(newAjv().validate(tool.outputSchema, { name: "a", kids: [{ name: 1, kids: [] }] })).toBe(false);
});

const TYPES = [
  "int",
  "float",
  "num",
  "str",
  "bool",
  "dec",
  "date",
  "any",
  "map",
  "list",
  "list<int>",
  "list<Point?>",
  "str?",
]
  .concat([
    '"a" | "b"',
    '"a" | "b" | null',
    '"a" | int',
    "int | str",
    "dec | date",
    "Point",
    "Point?",
    "Point | Label",
    "Tree",
    "Json",
  ])
  .concat(["{ constructor: int?, __proto__: str? }"]);
const ECHOES = `type Point = { x: int, y: float = 0.5, tag: str? }
type Label = { tag: str }
type Tree = { kids: list<Tree> }
type Json = null | str | list<Json>
${TYPES.map((type, index) => `fn mcp echo${index}(v: ${type}) -> ${type} = v`).join("\n")}`;

test("every root is a plain object, and every schema is strict JSON Schema", async () => {
  for (const { inputSchema, outputSchema } of await listed(ECHOES)) {
    for (const schema of [inputSchema, outputSchema]) {
      expect(schema.type).toBe("object");
      expect(Object.keys(schema)).not.toEqual(
        expect.arrayContaining([expect.stringMatching(/^(anyOf|oneOf|allOf|\$ref)$/)]),
      );
      newAjv(true).compile(schema);
    }
  }
});

test("what an input schema allows is taken, and each result fits its output schema", async () => {
  const ai = (await start(ECHOES)).stdio();
  const ajv = newAjv();
  const tools = (await ai.send("tools/list")).result.tools.slice(0, -1);
  const leaf = fc.constantFrom(null, true, 0, -7, 2.5, "a", "b", "", "4.20", "2027-02-28", "2027-02-30");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, leaf, fc.array(tie("value"), { maxLength: 2 }), tie("map")),
    map: fc.dictionary(fc.constantFrom("x", "y", "tag", "kids"), tie("value"), { maxKeys: 2 }),
  }));
  let taken = 0;
  for (const v of [{ x: 1 }, { kids: [{ kids: [] }] }, ...fc.sample(value, { seed: 5, numRuns: 80 })]) {
    for (const tool of tools) {
      const { result, text } = await ai.call(tool.name, { v });
      if (ajv.validate(tool.inputSchema, { v })) expect(result.isError, text).toBeUndefined();
      if (result.isError) continue;
      taken++;
      expect(ajv.validate(tool.outputSchema, result.structuredContent), `${tool.name} ${text}`).toBe(true);
      expect(JSON.parse(text)).toEqual(result.structuredContent);
    }
  }
  expect(taken).toBeGreaterThan(200);
});

test("2025-03-26 gets the same wrapped text, with no typed parts", async () => {
  const ai = (await start("fn mcp five() -> int = 5")).stdio();
  await ai.write(initialize("2025-03-26"));
  await ai.write([
    { jsonrpc: "2.0", id: 1, method: "tools/list" },
    { jsonrpc: "2.0", method: "notifications/initialized" },
    { jsonrpc: "2.0", id: 2, method: "tools/call", params: { name: "five" } },
  ]);
  const [list, call] = ai.last();
  expect(list.result.tools[0].outputSchema).toBeUndefined();
  expect(call.result).toEqual({ content: [{ type: "text", text: '{"result":5}' }] });
});

test("the instructions end with the //! lines, and name the tools that ask", async () => {
  const ai = (
    await start(`//! A shop.\n//! Prices are in euros.\nfn mcp buy() = confirm("Buy?")\nfn mcp look() = 1`)
  ).stdio();
  const { instructions } = (await ai.send("server/discover")).result;
  expect(instructions).toMatch(/no one signed in.* data.*: buy\.\n\nA shop\.\nPrices are in euros\.$/);
});
