import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { start } from "./running.ts";

const SOURCE = `db.open(":memory:")?
db.exec("create table pots (id integer primary key, name text not null, price decimal(8,2)); insert into pots values (1, 'urn', 4.5)")?
fn every_pot() = db.query("select name, price from pots")
/// All the pots.
fn mcp pots() = every_pot()
/// One pot.
fn mcp pot(id: int) = db.one("select id, upper(name) as name from pots where id = ?", id)? ?? err("no such pot")
/// A pot, or a note.
fn mcp either(id: int) = db.one("select id from pots where id = ?", id)? ?? { note: "none" }
/// No rows.
fn mcp plain() = [1]`;

test("a tool that declares no result gets its output schema from its rows, and keeps its text", async () => {
  const ai = (await start(SOURCE, { check: true })).stdio();
  const { tools } = (await ai.send("tools/list")).result;
  const schemas = Object.fromEntries(tools.map(({ name, outputSchema }) => [name, outputSchema]));
  expect(schemas.pots.properties.result.items).toMatchObject({
    properties: { name: { type: "string" } },
    required: ["name"],
  });
  expect(schemas.pot.properties).toEqual({ id: expect.anything(), name: {} });
  expect(schemas.plain).toBeUndefined();
  expect((await ai.call("pots")).result).toMatchObject({
    content: [{ text: '[{"name":"urn","price":"4.50"}]' }],
    structuredContent: { result: [{ name: "urn", price: "4.50" }] },
  });
  for (const [name, args] of [
    ["pots", {}],
    ["pot", { id: 1 }],
    ["either", { id: 1 }],
    ["either", { id: 2 }],
  ] as const)
    expect(new Ajv2020().validate(schemas[name], (await ai.call(name, args)).result.structuredContent), name).toBe(
      true,
    );
});
