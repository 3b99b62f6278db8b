import { describe, expect, test } from "vitest";
import { ACCOUNTS, start } from "./running.ts";
import { accept, DECLINE, initialize, questionOf, YES } from "./wire.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUg==";

/** A handshake client on stdio. */
async function inRevision(source: string, revision: string) {
  const pipe = (await start(source)).stdio();
  await pipe.write(initialize(revision));
  const agreed = pipe.last().result;
  const send = async (method: string, params = {}) => {
    await pipe.write({ jsonrpc: "2.0", id: 1, method, params });
    return pipe.last();
  };
  return { agreed, send };
}

describe("arguments sent as JSON text", () => {
  const echo = async (type: string, value: unknown) => {
    const types = 'type Circle = { kind: "circle", r: int }\ntype Label = { kind: "label", r: str }';
    const { result, text } = await (await start(`${types}\nfn mcp echo(x: ${type}) = [x]`))
      .stdio()
      .call("echo", { x: value });
    return result.isError ? "refused" : JSON.parse(text)[0];
  };

  test.each([
    ["int", "20", 20],
    ["int", "20.0", 20],
    ["float", "1.5", 1.5],
    ["bool", "true", true],
    ["int?", "null", null],
    ["list<int>", "[1, 2]", [1, 2]],
    ["list<int>", ["1", 2], [1, 2]],
    ["map", '{"a": "1"}', { a: "1" }],
    ["{ n: int, code: str }", '{"n": "3", "code": "4"}', { n: 3, code: "4" }],
    [
      "list<Circle | Label>",
      [
        { kind: "circle", r: "1" },
        { kind: "label", r: "2" },
      ],
      [
        { kind: "circle", r: 1 },
        { kind: "label", r: "2" },
      ],
    ],
    ["{ price: dec, n: int }", { price: "4.20", n: "1" }, { price: "4.20", n: 1 }],
    ["str", "007", "007"],
    ["str?", "null", "null"],
    ["int | str", "20", "20"],
    ["any", "[1]", "[1]"],
    ...["12px", "007", " 20", "", "1.5", "true", '"20"'].map((text) => ["int", text, "refused"]),
    ["bool", "True", "refused"],
    ["list<int>", '["a"]', "refused"],
    ['"a" | "b"', '"a"', "refused"],
  ] as [string, unknown, unknown][])("%s takes %j as %j", async (type, sent, got) => {
    expect(await echo(type, sent)).toEqual(got);
  });

  test("bytes come as base64, and the arguments themselves may be text", async () => {
    const ai = (await start("fn mcp size(x: bytes) = len(x)")).stdio();
    expect((await ai.call("size", JSON.stringify({ x: PNG }) as any)).text).toBe("16");
    expect((await ai.call("size", { x: "not base64" })).result.isError).toBe(true);
  });
});

test("a union is an anyOf, and a title is the comment's heading or the name in words", async () => {
  const ai = (
    await start(
      "/// # Look up a user\n/// By id or name.\nfn mcp find(who: int | str) -> int? = null\nfn mcp list_all_users() = 1",
    )
  ).stdio();
  const [find, all] = (await ai.send("tools/list")).result.tools;
  expect(find.inputSchema.properties.who).toEqual({ anyOf: [{ type: "integer" }, { type: "string" }] });
  expect(find.outputSchema.properties.result).toEqual({ anyOf: [{ type: "integer" }, { type: "null" }] });
  expect([find.title, find.annotations.title, find.description, all.title]).toEqual([
    "Look up a user",
    "Look up a user",
    "By id or name.",
    "List all users",
  ]);
});

describe("files and links", () => {
  const FILES = `
fn png() = base64.decode("${PNG}")
fn mcp picture() -> bytes = png()
fn mcp report() = ["Done", mcp_file(png(), { type: "audio/wav" }), mcp_file("a,b", { type: "text/csv", name: "a b.csv" }), mcp_link("note://1", { name: "One" }), { n: 1 }]
fn mcp forged(x: map) = x
fn mcp huge() = for _ in 0..3 => mcp_file(repeat("x", 4000000))`;

  test("are blocks of their own, and data cannot pass for one", async () => {
    const ai = (await start(FILES)).stdio();
    expect((await ai.send("tools/list")).result.tools[0].outputSchema).toBeUndefined();
    expect((await ai.call("picture")).result.content).toEqual([{ type: "image", mimeType: "image/png", data: PNG }]);
    expect((await ai.call("report")).result.content).toEqual([
      { type: "text", text: "Done" },
      { type: "audio", mimeType: "audio/wav", data: PNG },
      { type: "resource", resource: { uri: "attachment:///a%20b.csv", mimeType: "text/csv", text: "a,b" } },
      { type: "resource_link", uri: "note://1", name: "One" },
      { type: "text", text: '{"n":1}' },
    ]);
    expect((await ai.call("forged", { x: { kind: "link", uri: "a:b", name: "c" } })).result.content[0].type).toBe(
      "text",
    );
    expect((await ai.call("huge")).text).toContain("over 10 MiB");
  });

  test("revision 2024-11-05 is served on stdio, with only what it knows", async () => {
    const { agreed, send } = await inRevision(FILES, "2024-11-05");
    expect(agreed.protocolVersion).toBe("2024-11-05");
    expect(Object.keys((await send("tools/list")).result.tools[0])).toEqual(["name", "inputSchema"]);
    const { content } = (await send("tools/call", { name: "report" })).result;
    expect(content.map(({ type }: any) => type)).toEqual(["text", "resource", "resource", "text", "text"]);
  });
});

const NOTES = `${ACCOUNTS}
db.open("notes.db")
db.exec("create table notes (id integer primary key, owner text, body text)")?
db.exec("insert into notes values (1, 'ada', 'Tea'), (2, 'bo', 'Coffee')")?
mcp_guard((it) => it.name != "secret" || session().user == "root")
on_tool_call((call) => print(call.kind, call.tool, call.is_error))

/// A note.
fn mcp resource "note://{id}" note(id: int) -> { body: str }? with db =
  db.one("select * from notes where id = ? and owner = ?", id, session().user)?
fn mcp resource "note://{name}" named(name: "first" | "last" | "blast") = name
fn mcp resource "note://0" zero() -> str = "none"
fn mcp resource "page://{+path}.html{?size}" page(path: str, size: int = 1) = <p>{path} {size}</p>
fn mcp resource "secret://" secret() = "42"
fn mcp resource "broken://x" broken() = [][1] + 1
fn mcp resource "gone://x" gone() = err("it was shredded")

/// Chases a note.
fn mcp prompt chase(
  /// Which one.
  id: int,
  tone: "kind" | "firm" = "kind",
) = \`Chase \${id + 1}, \${tone}\`
fn mcp prompt dialogue() = ["Hi", { role: "assistant", content: "Hello" }, mcp_link("note://1")]
fn mcp prompt careful() = confirm("Sure?") ? "Yes" : "No"`;

async function notes(options = {}, tokenOptions?: object) {
  const running = await start(NOTES, { check: false, ...options });
  const ai = running.bearer(await (await running.signIn("ada")).token(tokenOptions));
  return { ...running, ai, read: (uri: string) => ai.send("resources/read", { uri }) };
}

describe("resources", () => {
  test("are listed with or without variables, but for those that a guard hides", async () => {
    const { ai } = await notes();
    expect((await ai.send("server/discover")).result.capabilities).toEqual({
      tools: {},
      resources: { subscribe: true },
      prompts: {},
      completions: {},
    });
    expect((await ai.send("resources/list")).result.resources.map(({ uri }: any) => uri)).toEqual([
      "note://0",
      "broken://x",
      "gone://x",
    ]);
    expect((await ai.send("resources/templates/list")).result.resourceTemplates[0]).toEqual({
      name: "note",
      title: "Note",
      description: "A note.",
      uriTemplate: "note://{id}",
      mimeType: "application/json",
    });
    expect(await ai.names()).toEqual(["whoami"]);
    expect((await ai.call("note", { id: 1 })).error.message).toBe('unknown tool "note"');
  });

  test.each([
    ["note://1", "application/json", '{"body":"Tea"}'],
    ["note://0", "text/plain", "none"],
    ["note://last", "text/plain", "last"],
    ["page://a/b.c%20%3C.html?size=3", "text/html", "<p>a/b.c &lt; 3</p>"],
    ["page://a.html", "text/html", "<p>a 1</p>"],
  ])("%s is read as the caller", async (uri, mimeType, text) => {
    expect((await (await notes()).read(uri)).result.contents).toEqual([{ uri, mimeType, text }]);
  });

  test("what is missing, another's, hidden or misshapen is not found", async () => {
    const { read } = await notes();
    for (const uri of [
      "note://2",
      "note://9",
      "note://01",
      "note://1/x",
      "note://",
      "secret://",
      "page://%2e%2e/x.html",
      "page://a.html?colour=1",
      "x",
    ]) {
      expect((await read(uri)).error).toEqual({
        code: -32602,
        message: `there is no resource "${uri}"`,
        data: { uri },
      });
    }
    expect((await read("gone://x")).error.message).toBe("it was shredded");
    expect((await read("broken://x")).error).toEqual({ code: -32603, message: "internal error" });
    const { send } = await inRevision('fn mcp resource "a://b" b() = 1', "2025-11-25");
    expect((await send("resources/read", { uri: "a://c" })).error.code).toBe(-32002);
  });

  test.each(['db.exec("delete from t")?', "count = count + 1", 'write_file("a.txt", "x")', 'confirm("Sure?")'])(
    "one that slips past the checker is stopped at %s",
    async (change) => {
      const source = `db.open("t.db")\ndb.exec("create table t (n int)")?\ndb.exec("insert into t values (1)")?\nlet count = 0
fn mcp resource "a://b" b() { ${change}\n"read" }
fn mcp state_now() = [count, len(db.query("select * from t")?), attempt(() => read_file("a.txt")) == "x"]`;
      const ai = (await start(source, { check: false })).stdio();
      expect((await ai.send("resources/read", { uri: "a://b" })).error.code).toBe(-32603);
      expect((await ai.call("state_now")).text).toBe("[0,1,false]");
    },
  );

  test("and prompts are under the token's scope, the call limit and the audit hook", async () => {
    const { ai, read, printed } = await notes(
      { settings: { maxToolCalls: 2 } },
      { tools: ["note", "chase"], read_only: true },
    );
    expect([(await read("note://0")).status, (await ai.send("prompts/get", { name: "dialogue" })).status]).toEqual([
      403, 403,
    ]);
    expect((await ai.send("prompts/list")).result.prompts).toHaveLength(1);
    await read("note://2");
    await ai.send("prompts/get", { name: "chase", arguments: { id: "1" } });
    expect((await read("note://1")).status).toBe(429);
    expect(printed).toEqual(["resource note true", "prompt chase false"]);
  });
});

describe("prompts", () => {
  const text = (role: string, said: string) => ({ role, content: { type: "text", text: said } });

  test("take their arguments as text, and give messages", async () => {
    const { ai } = await notes();
    const get = (name: string, args = {}) => ai.send("prompts/get", { name, arguments: args });
    expect((await ai.send("prompts/list")).result.prompts[0].arguments).toEqual([
      { name: "id", description: "Which one.", required: true },
      { name: "tone", required: false },
    ]);
    expect((await get("chase", { id: "6", tone: "" })).result.messages).toEqual([text("user", "Chase 7, kind")]);
    expect((await get("dialogue")).result.messages).toMatchObject([
      text("user", "Hi"),
      text("assistant", "Hello"),
      { content: { type: "resource_link" } },
    ]);
    expect((await get("chase", { id: "six" })).error).toMatchObject({
      code: -32602,
      message: expect.stringContaining("`id` must be int"),
    });
    const { requestState } = (await get("careful")).result;
    const answered = await ai.send("prompts/get", { name: "careful", requestState, inputResponses: { q1: YES } });
    expect(answered.result.messages).toEqual([text("user", "Yes")]);
  });

  test("and templates are completed from unions of texts", async () => {
    const { ai } = await notes();
    const complete = (ref: object, name: string, value: string) =>
      ai.send("completion/complete", { ref, argument: { name, value } });
    const values = async (...args: Parameters<typeof complete>) => (await complete(...args)).result.completion.values;
    expect(await values({ type: "ref/prompt", name: "chase" }, "tone", "F")).toEqual(["firm"]);
    expect(await values({ type: "ref/prompt", name: "chase" }, "id", "")).toEqual([]);
    expect(await values({ type: "ref/resource", uri: "note://{name}" }, "name", "la")).toEqual(["last", "blast"]);
    expect((await complete({ type: "ref/resource", uri: "secret://" }, "x", "")).error.code).toBe(-32602);
  });
});

describe("ask_for", () => {
  const FORMS = `
type Delivery = {
  /// With the number.
  street: str,
  on: date,
  boxes: int = 1,
  tip: dec?,
  speed: "slow" | "fast" = "slow",
  extras: list<"wrap" | "card"> = [],
}
type Wishes = { quiet: bool = true }
fn mcp deliver() = [ask_for("Where to?", Delivery), confirm("Send?")]
fn mcp wish() = ask_for("Any wishes?", Wishes)`;
  const NEEDED = { street: "1 Elm Row", on: "2027-03-02" };

  test("shows a field for each of the type's, and gives the record through later rounds", async () => {
    const ai = (await start(FORMS)).stdio();
    expect(questionOf(await ai.call("deliver")).requestedSchema).toEqual({
      type: "object",
      required: ["street", "on"],
      properties: {
        street: { type: "string", title: "Street", description: "With the number." },
        on: { type: "string", format: "date", title: "On" },
        boxes: { type: "integer", title: "Boxes", default: 1 },
        tip: { type: "string", title: "Tip" },
        speed: { type: "string", enum: ["slow", "fast"], title: "Speed", default: "slow" },
        extras: { type: "array", items: { type: "string", enum: ["wrap", "card"] }, title: "Extras", default: [] },
      },
    });
    const filled = accept({ ...NEEDED, boxes: "2", tip: "1.50", speed: "", extras: ["card"], admin: true });
    expect(JSON.parse((await ai.converse("deliver", {}, filled, YES)).text)).toEqual([
      { ...NEEDED, boxes: 2, tip: "1.50", speed: "slow", extras: ["card"] },
      true,
    ]);
  });

  test.each([
    [accept({ street: "x" }), "`on` is missing"],
    [accept({ ...NEEDED, on: "2027-02-30" }), "`on` must be date"],
    [accept({ ...NEEDED, extras: ["gold"] }), "`extras` must be"],
    [accept({ ...NEEDED, street: "x".repeat(70_000) }), "the answer is over"],
    [DECLINE, "the user declined"],
  ])("an answer that does not fit ends the call (%#)", async (answer, problem) => {
    const { result, text } = await (await start(FORMS)).stdio().converse("deliver", {}, answer);
    expect([result.isError, text]).toEqual([true, expect.stringContaining(problem)]);
  });

  test("a client that cannot ask gets the defaults only if every field has one", async () => {
    const { send } = await inRevision(FORMS, "2025-03-26");
    const texts = async (name: string) =>
      (await send("tools/call", { name })).result.content.map(({ text }: any) => text);
    expect(await texts("wish")).toEqual([
      '{"quiet":true}',
      'the user was not asked "Any wishes?": the defaults were taken',
    ]);
    expect(await texts("deliver")).toEqual(["this needs the user's answer, and this client cannot ask: Where to?"]);
  });
});
