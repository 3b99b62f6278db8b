import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { programFolder, quillo } from "../support/quillo.ts";

const MAIN = `use prices
type Part = { name: str where { max_length: 20 }, parts: list<Part> = [] }
/// Finds a part.
fn mcp part(id: int) -> Part = Part({ name: "bolt" })
route GET /parts/:id(int) ? { tag: [str], page: int = 1 } {
    if id > 9 { reply 404 }
    part(id)
}
db.exec("create table bins (id integer primary key, label text)")?
route GET /bins = db.query("select * from bins")?
route POST /bins { json: { label: str } } {
    if label == "" { reply 422 { error: "no label" } }
    label == "old" ? redirect("/bins") : respond(201, part(1))
}
route PUT /parts/:key { json: Part } = null
route POST /scans { form: { note: str? }, files: { scan } } = <p>{note}</p>
`;
const PRICES = "/// ```quillo\n/// print(taxed(10))\n/// ```\nfn taxed(n: int, tax = 2) = n + tax\n";
const README = "```quillo\nuse prices\nprint(taxed(1))\n```\n\n```quillo\nuse main\nprint(part(1).name)\n```\n";
const project = () => programFolder({ "main.qwe": MAIN, "prices.qwe": PRICES, "README.md": README });

test("examples in Markdown and in comments run on the project's files", () => {
  const folder = project();
  expect(quillo(folder, "docs", "--check")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("prices.qwe:1: the example has no output"),
  });
  expect(quillo(folder, "docs", "--write").stdout).toContain("3 passed, 0 failed");
  expect(readFileSync(join(folder, "prices.qwe"), "utf8")).toContain("///\n/// ```output\n/// 12\n/// ```\nfn taxed");
  expect(readFileSync(join(folder, "README.md"), "utf8")).toMatch(/output\n3\n[\s\S]*output\nbolt\n/);
  expect(quillo(folder, "docs", "--check").status).toBe(0);
});

test("plain docs describe routes, tools, types and functions", () => {
  const { stdout } = quillo(project(), "docs");
  expect(stdout.match(/^## .*/gm)).toEqual(["## Routes", "## Tools", "## Types", "## Functions"]);
  expect(stdout).toContain("fn mcp part(id: int) -> Part\n```\n\nFinds a part.");
  expect(stdout).toContain("fn taxed(n: int, tax = 2)");
});

test("the OpenAPI document is valid, and has the routes' patterns", async () => {
  const document = JSON.parse(quillo(project(), "docs", "--openapi").stdout);
  expect(await new Validator().validate(document)).toEqual({ valid: true });
  const { get, put } = document.paths["/parts/{id}"];
  expect(get.parameters).toMatchObject([
    { name: "id", in: "path", required: true, schema: { type: "integer" } },
    { name: "tag", required: false, schema: { type: "array" } },
    { name: "page", required: false, schema: { default: 1 } },
  ]);
  expect(Object.keys(get.responses)).toEqual(expect.arrayContaining(["200", "400", "404"]));
  expect(put.requestBody.content["application/json"].schema).toEqual({ $ref: "#/components/schemas/Part" });
  expect(document.components.schemas.Part.properties.name.maxLength).toBe(20);

  const bins = document.paths["/bins"];
  expect(bins.get.responses[200].content["application/json"].schema).toMatchObject({
    type: "array",
    items: { properties: { id: { type: "integer" }, label: { anyOf: [{ type: "string" }, { type: "null" }] } } },
  });
  expect(Object.keys(bins.post.responses)).toEqual(["201", "303", "400", "422"]);
  expect(bins.post.responses[201].content["application/json"].schema.$ref).toBe("#/components/schemas/Part.result");
  expect(bins.post.responses[422].content["application/json"].schema.required).toEqual(["error"]);
});

test("that of a whole app is valid", async () => {
  const document = JSON.parse(quillo("tests/apps/help-desk", "docs", "--openapi").stdout);
  expect(await new Validator().validate(document)).toEqual({ valid: true });
});
