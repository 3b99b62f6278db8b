import { expect, test } from "vitest";
import { ACCOUNTS, start } from "./running.ts";
import { DECLINE, message, pick, YES } from "./wire.ts";

const stdio = async (source: string) => {
  const running = await start(source);
  return { ...running, ai: running.stdio() };
};

test.each([
  [{}, "`name` is missing"],
  [{ name: 3 }, "`name` must be str, not an int"],
  [{ name: null }, "`name` must be str, not null"],
  [{ name: "a", nmae: 1 }, 'no argument "nmae"'],
  [{ name: "a", parts: [{ n: 1 }, { n: "2px" }] }, "`parts[1].n` must be int"],
  [{ name: "a", parts: [{ n: 1, admin: true }] }, "`parts[0].admin` is not a known field"],
  [{ name: "a", parts: [{ n: 1.5 }] }, "`parts[0].n` must be int"],
])("bad arguments %j run nothing, and say what the tool takes", async (args, problem) => {
  const { ai, printed } = await stdio(
    `type Part = { n: int }\nfn mcp make(name: str, parts: list<Part> = []) = print("ran")`,
  );
  const { result, text } = await ai.call("make", args);
  expect(result.isError).toBe(true);
  expect(text).toContain(problem);
  expect(text).toContain("`make` takes name: str, parts: list<Part> (optional)");
  expect(printed).toEqual([]);
});

test("defaults run and see earlier parameters, and a dec comes from text or a number", async () => {
  const { ai } = await stdio("fn mcp f(a: dec, b: dec = a * 2, c: str?, d: int? = 4) = [a, b, c, d]");
  expect((await ai.call("f", { a: "1.50" })).text).toBe('["1.50","3.00",null,4]');
  expect((await ai.call("f", { a: 0.1, b: null, d: null })).text).toBe('["0.1","0.2",null,null]');
});

test("a dec sent as a number is never rounded in silence", async () => {
  const { ai } = await stdio("fn mcp pay(sum: dec?) = sum");
  expect((await ai.call("pay", { sum: 1234567890123.45 })).text).toBe('"1234567890123.45"');
  await ai.write(
    JSON.stringify(message("tools/call", { name: "pay", arguments: { sum: "N" } })).replace(
      '"N"',
      "12345678901234567.89",
    ),
  );
  expect(ai.last().result.content[0].text).toContain("`sum` has more digits than a JSON number keeps");
});

test.each(["err(refused)", "reply 500 refused"])("%s passes a database's error on as internal error", async (way) => {
  const { ai, log } = await stdio(`fn mcp read() { let refused = db.query("select nope"); ${way} }`);
  expect((await ai.call("read")).text).toBe("internal error");
  expect(log()).toContain("no such column");
});

test("ints keep 64 bits in arguments, results and ids, and 2.0 is an int", async () => {
  const { ai } = await stdio("fn mcp next(n: int) -> int = n + 1");
  const send = async (n: string) => {
    const sent = JSON.stringify(message("tools/call", { name: "next", arguments: { n: "N" } }));
    await ai.write(sent.replace('"N"', n).replace('"id":1', '"id":9007199254740993'));
    return ai.lines.pop();
  };
  expect(await send("9223372036854775806")).toMatch(
    /"id":9007199254740993,.*"structuredContent":{"result":9223372036854775807}/,
  );
  expect(await send("2.0")).toContain('"structuredContent":{"result":3}');
  expect(await send("9223372036854775808")).toContain("must be int");
});

test("each way that a call can end", async () => {
  const { ai, log } = await stdio(`
db.open(":memory:")
type User = { name: str }
fn nest(n) = n == 0 ? [] : [nest(n - 1)]
fn mcp text() = "plain"
fn mcp users() -> list<User> = db.query("select 'ada' as name, 'hash' as password")
fn mcp own() -> int = err({ code: 7 })
fn mcp replies() { reply 403 "not yours" }
fn mcp fails(n: int = 0) = 1 / n
fn mcp passes_on() = db.query("select * from secret_table")?
fn mcp hides() = { rows: db.query("select * from secret_table") }
fn mcp lies() -> list<User> = json.parse("[1]")
fn mcp nan() -> float = 0.0 / 0.0
fn mcp large(n: int) = repeat("é", n)
fn mcp deep(n: int) = nest(n - 1)`);
  const error = (text: unknown) => ({ isError: true, content: [{ text }] });
  const result = async (name: string, args = {}) => (await ai.call(name, args)).result;
  expect(await result("text")).toMatchObject({ content: [{ type: "text", text: "plain" }] });
  expect(await result("text")).not.toHaveProperty("structuredContent");
  expect((await result("users")).structuredContent).toEqual({ result: [{ name: "ada" }] });
  expect(await result("own")).toMatchObject(error('{"code":7}'));
  expect(await result("replies")).toMatchObject(error("not yours"));
  for (const name of ["fails", "passes_on", "lies", "nan"])
    expect(await result(name)).toMatchObject(error("internal error"));
  expect((await ai.call("hides")).text).toBe("internal error");
  expect(log()).toMatch(/main\.qwe:9: .*zero[\s\S]*secret_table[\s\S]*`lies`[\s\S]*NaN/);
  expect((await result("large", { n: 5 * 2 ** 20 })).isError).toBeUndefined();
  expect(await result("large", { n: 5 * 2 ** 20 + 1 })).toMatchObject(error(expect.stringContaining("10 MiB")));
  expect((await result("deep", { n: 128 })).isError).toBeUndefined();
  expect(await result("deep", { n: 129 })).toMatchObject(error(expect.stringContaining("128 levels")));
  expect((await ai.call("nothing")).error.code).toBe(-32602);
});

test("a tool that computes for too long is ended", async () => {
  const { stdio } = await start("fn mcp spin() { while true {} }", { settings: { maxComputeMs: 20 } });
  expect((await stdio().call("spin")).text).toBe("internal error");
});

test("request.mcp is the client in a tool's call, and null in a page's", async () => {
  const { stdio, signIn } = await start(`${ACCOUNTS}\nserver fn mcp peer() = request.mcp\nroute POST /peer = [peer()]`);
  const ada = await signIn("ada");
  for (const ai of [stdio(), ada.ai]) expect((await ai.call("peer")).text).toBe('{"client":"tester","version":"3"}');
  expect((await ada.post("/peer")).body).toBe("[null]");
});

test("outside a tool's call, confirm gives true and about its default", async () => {
  const { browser } = await start(
    `server fn mcp go() = [confirm("Go?"), about("Which?", { a: "A" }, "a")]\nroute POST / = go()`,
  );
  expect((await browser().post("/")).body).toBe('[true,"a"]');
});

test("cancelling stops a call only before its first change", async () => {
  const { ai, printed } = await stdio(`
let count = 0
fn mcp before() { sleep(5); count += 1; print("before") }
fn mcp after() { count += 1; sleep(5); count += 1; print("after") }`);
  for (const name of ["before", "after"]) {
    const running = ai.write(message("tools/call", { name }));
    ai.write({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } });
    await running;
  }
  expect(printed).toEqual(["after"]);
  expect(ai.lines).toEqual([]);
});

test("a read-only tool cannot write by a road that analysis missed, and others still can", async () => {
  const { signIn, printed } = await start(`${ACCOUNTS}
db.open("app.db")
db.exec("create table hits (n int)")
translations({ en: { hi: "Hi" } })
locale_from(_r => { print(db.error_kind(db.exec("insert into hits values (1)"))); "en" })
fn mcp reads() = t("hi")
fn mcp writes() { db.exec("delete from hits"); t("hi") }`);
  const { ai } = await signIn("ada");
  await ai.call("reads");
  await ai.call("writes");
  expect(printed).toEqual(["read_only", "null"]);
});

test("mcp_guard hides a tool from the list, the instructions and calls", async () => {
  const { signIn, log } = await start(`${ACCOUNTS}
let wiped = false
mcp_guard(tool => match session().user { "ada" => true, "bo" => tool.read_only, "cy" => err("no"), "ed" => [{ admin: 0 }], other => other.x.y })
fn mcp wipe() { wiped = confirm("Wipe?") }`);
  const names = async (user: string) => (await signIn(user)).ai.names();
  expect([await names("ada"), await names("bo"), await names("cy"), await names("di")]).toEqual([
    ["whoami", "wipe"],
    ["whoami"],
    [],
    [],
  ]);
  expect(await names("ed")).toEqual([]);
  expect(log()).toContain("main.qwe:11");
  const { ai } = await signIn("bo");
  expect((await ai.call("wipe")).error).toEqual({ code: -32602, message: 'unknown tool "wipe"' });
  expect((await ai.send("server/discover")).result.instructions).not.toContain("wipe");
});

test("on_tool_call hears once of each finished call, and its failure changes no answer", async () => {
  const { signIn, bearer, printed, log } = await start(`${ACCOUNTS}
db.open(":memory:")
db.exec("create table audit (tool text)")
on_tool_call(call => { db.exec("insert into audit values (?)", call.tool)?; print(json.stringify(call)); call.tool.x })
fn mcp order(n: int) = [about("Size?", { s: "S" }, null), confirm("Sure?")]`);
  const ada = await signIn("ada");
  const ai = bearer(await ada.token());
  expect((await ai.converse("order", { n: 1 }, pick("s"), YES)).text).toBe('["s",true]');
  await ai.converse("order", { n: 2 }, DECLINE);
  await ada.ai.call("whoami");
  const common = { user: "ada", token_id: (await ada.tokens())[0].id, ms: expect.any(Number) };
  expect(printed.map((line) => JSON.parse(line))).toEqual([
    { ...common, tool: "order", arguments: { n: 1 }, answers: ["s", true], is_error: false },
    { ...common, tool: "order", arguments: { n: 2 }, answers: [null], is_error: true },
    { ...common, tool: "whoami", arguments: {}, answers: [], is_error: false, token_id: null },
  ]);
  expect(log()).toContain("main.qwe:12");
});
