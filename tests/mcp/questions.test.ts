import { describe, expect, test, vi } from "vitest";
import { ACCOUNTS, MINUTE, start } from "./running.ts";
import { accept, answering, DECLINE, initialize, meta, NO, pick, questionOf, YES } from "./wire.ts";

const SHOP = `${ACCOUNTS}
tenant_from("shop.test")
let stock = 2
route POST /restock { stock += 1 }
fn mcp buy(item: str = "tea", note: map?) { print("ran"); if confirm(\`Buy \${item}, 1 of \${stock}?\`) { print("bought"); "yes" } else { "no" } }
fn mcp sell(item: str = "tea", note: map?) { print("ran"); confirm("Sell?") }
fn mcp size() { print("ran"); about("Which size?", { s: "Small", "10": "Ten" }, "s") }
fn mcp colour() = about("Which colour?", { r: "Red" }, null)
fn mcp each(n: int) = for _ in 0..n => confirm("Again?")
fn mcp either() = stock == 2 ? confirm("Go?") : confirm("Go?")
`;
const cannotAsk = { _meta: meta({ elicitation: { url: {} } }) };

describe.each([
  ["memory", SHOP],
  ["SQLite", `db.open("app.db")${SHOP}`],
])("a state, with marks in %s", (where, source) => {
  async function asked() {
    const running = await start(source);
    const ada = await running.signIn("ada");
    const yes = answering(await ada.ai.call("buy", { item: "tea", note: { a: 1, b: 2 } }), YES);
    running.printed.length = 0;
    const refuses = async (answer: Promise<any>) => {
      expect((await answer).error?.code).toBe(-32602);
      expect(running.printed).toEqual([]);
    };
    return { ...running, ada, yes, refuses, args: { note: { b: 2, a: 1 }, item: "tea" } };
  }

  test("works once, whatever the order of the arguments' keys", async () => {
    const { ada, yes, args, printed, refuses } = await asked();
    expect((await ada.ai.call("buy", args, yes)).text).toBe("yes");
    printed.length = 0;
    await refuses(ada.ai.call("buy", args, yes));
  });

  test("works once when many requests bring it and others at the same moment", async () => {
    const { ada, args } = await asked();
    const states = [];
    for (let count = 0; count < 25; count++) states.push(answering(await ada.ai.call("buy", args), YES));
    const answers = await Promise.all(
      states.map((yes) => Promise.all([1, 2, 3].map(() => ada.ai.call("buy", args, yes)))),
    );
    for (const three of answers)
      expect(three.map(({ text, error }) => text ?? error.code).sort()).toEqual([-32602, -32602, "yes"]);
  });

  test("runs nothing if any character is altered", async () => {
    const { ada, yes, args, refuses } = await asked();
    const state: string = yes.requestState;
    const altered = [...state].map((old, at) => state.slice(0, at) + (old === "A" ? "B" : "A") + state.slice(at + 1));
    for (const requestState of [...altered, `${state}.`, `${state}=`, state.slice(0, -1), "", 7, {}]) {
      await refuses(ada.ai.call("buy", args, { ...yes, requestState }));
    }
  });

  test("expires after 10 minutes", async () => {
    const { ada, yes, args, clock, refuses } = await asked();
    clock.now += 10 * MINUTE;
    await refuses(ada.ai.call("buy", args, yes));
  });

  test("is for one caller, tenant, tool and set of arguments", async () => {
    const { ada, yes, args, signIn, bearer, stdio, refuses, clock } = await asked();
    const others = [
      (await signIn("bo")).ai,
      (await signIn("ada", { host: "a.shop.test" })).ai,
      bearer(await ada.token()),
      stdio(),
    ];
    for (const other of others) await refuses(other.call("buy", args, yes));
    await refuses(ada.ai.call("sell", args, yes));
    await refuses(ada.ai.call("buy", { ...args, item: "gold" }, yes));
    clock.now += 10 * MINUTE - 1;
    expect((await ada.ai.call("buy", args, yes)).text).toBe("yes");
  });

  test("is never revived by a restart", async () => {
    const first = await asked();
    const { ada, yes, args } = first;
    const again = async () => (await start(source, { beside: first })).withHeaders(ada.headers).call("buy", args, yes);
    expect((await again()).text).toBe(where === "memory" ? undefined : "yes");
    expect((await again()).error.code).toBe(-32602);
  });
});

test("the same key in another tenant is another caller", async () => {
  const { bearer } = await start(SHOP, { settings: { watchToken: "w" } });
  const inTenant = await start(SHOP.replace("shop.test", "localhost"), { settings: { watchToken: "w" } });
  const [a, b] = ["a", "b"].map((name) => inTenant.bearer("w", { host: `${name}.localhost` }));
  expect((await b.call("buy", {}, answering(await a.call("buy"), YES))).error.code).toBe(-32602);
  expect((await bearer("w").converse("buy", {}, YES)).text).toBe("yes");
});

test("the forms: one unticked box, and one titled choice in the written order", async () => {
  const ai = (await start(SHOP)).stdio();
  expect(questionOf(await ai.call("buy"))).toMatchObject({
    message: "Buy tea, 1 of 2?",
    requestedSchema: { properties: { ok: { type: "boolean", default: false } } },
  });
  expect(questionOf(await ai.call("size")).requestedSchema.properties.choice).toMatchObject({
    oneOf: [
      { const: "s", title: "Small" },
      { const: "10", title: "Ten" },
    ],
    default: "s",
  });
  expect(questionOf(await ai.call("colour")).requestedSchema.properties.choice).not.toHaveProperty("default");
});

test("only an accepted true is a yes", async () => {
  const { stdio, printed } = await start(SHOP);
  const answers = [
    NO,
    accept({}),
    accept({ ok: "true" }),
    accept({ ok: 1 }),
    { action: "accept" },
    { action: "cancel" },
  ];
  for (const answer of [...answers, { ...DECLINE, content: { ok: true } }])
    expect((await stdio().converse("buy", {}, answer)).text).toBe("no");
  expect(printed).not.toContain("bought");
});

test("a choice that was not offered runs nothing, and a declined one ends the call", async () => {
  const { stdio, printed } = await start(SHOP);
  for (const choice of ["xl", "Small", "constructor", 10, null, ["s"]]) {
    printed.length = 0;
    expect((await stdio().converse("size", {}, pick(choice))).result.isError).toBe(true);
    expect(printed).toEqual(["ran"]);
  }
  for (const answer of [DECLINE, { action: "cancel" }]) {
    const { result } = await stdio().converse("size", {}, answer);
    expect(result).toMatchObject({ isError: true, content: [{ text: "the user declined to answer: Which size?" }] });
  }
});

test("an answer with no state, or under another key, is asked for again, up to 100 rounds", async () => {
  const ai = (await start(SHOP)).stdio();
  let last = await ai.call("buy", {}, { inputResponses: { q1: YES } });
  for (let round = 1; round <= 100; round++) {
    expect(last.result.resultType).toBe("input_required");
    last = await ai.call("buy", {}, { requestState: last.result.requestState, inputResponses: { other: YES } });
  }
  expect(last.text).toContain("100 rounds");
});

test("a client that cannot ask gets the default and a note, but never a yes", async () => {
  const ai = (await start(SHOP)).stdio();
  const texts = async (name: string) =>
    (await ai.call(name, {}, cannotAsk)).result.content.map(({ text }: any) => text);
  expect(await texts("size")).toEqual(["s", 'the user was not asked "Which size?": the default "Small" was taken']);
  expect(await texts("colour")).toEqual(["null", expect.stringContaining('the user was not asked "Which colour?"')]);
  expect((await ai.call("buy", {}, cannotAsk)).result).toMatchObject({
    isError: true,
    content: [{ text: "this needs the user's yes, and this client cannot ask" }],
  });
});

test("each answer is used once, in order, for at most 100 questions", async () => {
  const { stdio, log } = await start(SHOP);
  expect((await stdio().converse("each", { n: 3 }, YES, NO, YES)).text).toBe("[true,false,true]");
  const hundred = Array(100).fill(YES);
  expect(JSON.parse((await stdio().converse("each", { n: 100 }, ...hundred)).text)).toHaveLength(100);
  expect((await stdio().converse("each", { n: 101 }, ...hundred)).text).toBe("internal error");
  expect(log()).toContain("at most 100 questions");
});

test.each(["buy", "either"])(
  "a yes is void when the replay of %s asks another text, or at another place",
  async (name) => {
    const { stdio, browser, printed } = await start(SHOP);
    const yes = answering(await stdio().call(name), YES);
    await browser().post("/restock");
    expect((await stdio().call(name, {}, yes)).text).toContain("the question changed");
    expect(printed).not.toContain("bought");
  },
);

test("??, ?, is_err, transactions and parallel let a stop through", async () => {
  const { stdio, printed } = await start(`
db.open(":memory:")
fn asks() = confirm("Sure?")
fn mcp fallback() = print(asks() ?? "caught")
fn mcp tried() = print(is_err(asks()?))
fn mcp inside() = print(db.transaction(() => asks()))
fn mcp both() = parallel(() => { sleep(5); about("First?", { a: "A" }, "a") }, () => confirm("Second?"))`);
  for (const name of ["fallback", "tried", "inside"]) {
    expect((await stdio().call(name)).result.resultType).toBe("input_required");
    expect((await stdio().call(name, {}, cannotAsk)).result.isError).toBe(true);
  }
  expect(printed).toEqual([]);
  expect((await stdio().converse("both", {}, pick("a"), YES)).text).toBe('["a",true]');
});

test.each([
  'db.exec("create table t (n int)")',
  'db.one("create table " + "t (n int)")',
  'write_file("a.txt", "a")',
  'delete_file("a.txt")',
  'http.get("not a url") ?? null',
  'set_cookie("a", "b")',
  'set_session({ user: "ada" })',
  'end_sessions("bo")',
  "count += 1",
  'revoke_mcp_token("a")',
  'rate_limit("k", 1, 60)',
  'publish("topic")',
])("a question after %s is refused as it runs", async (change) => {
  const source = `${ACCOUNTS}\ndb.open(":memory:")\nlet count = 0\nfn mcp late() { ${change}; confirm("Sure?") ?? "caught" }`;
  const { signIn, log } = await start(source, { check: false });
  const { ai } = await signIn("ada");
  for (const more of [{}, cannotAsk]) expect((await ai.call("late", {}, more)).text).toBe("internal error");
  expect(log()).toContain("main.qwe:12: `confirm`: a tool asks before it changes anything");
});

test("creating a tenant is a change, and entering one is not", async () => {
  const source = `db.open("orgs/{tenant}.db")\nfn mcp enter() { with_tenant("a", () => 1); confirm("Sure?") }`;
  const ai = (await start(source)).stdio();
  expect((await ai.call("enter")).text).toBe("internal error");
  expect((await ai.converse("enter", {}, YES)).text).toBe("true");
});

test.each([
  'translations({ en: {} })\nlocale_from(_r => about("Which?", { en: "English" }, "en"))',
  'translations({ en: {} })\ntenant_from(_r => about("Which?", { a: "A" }, "a"))',
])("a question in a rule is refused, with no default: %s", async (rule) => {
  const { signIn, log, printed } = await start(`${ACCOUNTS}\n${rule}\nfn mcp greet() = print(t("hi") ?? "caught")`);
  const { ai } = await signIn("ada");
  expect(await ai.names()).toContain("greet");
  for (const more of [{}, cannotAsk]) expect((await ai.call("greet", {}, more)).text).toBe("internal error");
  expect(printed).toEqual([]);
  expect(log()).toContain("did not see a tool ask");
});

test.each([
  ['confirm(" ")', "empty"],
  ['about("Which?", json.parse("{}"), null)', "no choices"],
  ['about("Which?", { a: "A" }, lower("B"))', 'the default "b" is not one of the choices'],
])("%s stops the call", async (question, cause) => {
  const { stdio, log } = await start(`fn mcp bad() = ${question}`);
  expect((await stdio().call("bad")).text).toBe("internal error");
  expect(log()).toContain(cause);
});

describe("with a handshake", () => {
  async function open(revision: string, name: string, options = {}) {
    const running = await start(SHOP, options);
    const ai = running.stdio();
    await ai.write(initialize(revision));
    const done = ai.write({ jsonrpc: "2.0", id: "call", method: "tools/call", params: { name } });
    await vi.waitFor(() => expect(ai.lines).toHaveLength(2));
    return { ...running, ai, done, question: ai.last() };
  }

  test("2025-06-18 gets its own kind of choice, and 2025-03-26 cannot ask", async () => {
    const { ai, done, question } = await open("2025-06-18", "size");
    expect(question.params).not.toHaveProperty("mode");
    expect(question.params.requestedSchema.properties.choice).toMatchObject({
      enum: ["s", "10"],
      enumNames: ["Small", "Ten"],
    });
    ai.write({ jsonrpc: "2.0", id: question.id, result: pick("10") });
    await done;
    expect(ai.last()).toEqual({ jsonrpc: "2.0", id: "call", result: { content: [{ type: "text", text: "10" }] } });
    expect((await open("2025-03-26", "buy")).question.result.isError).toBe(true);
  });

  test("a client's error, the time limit and shutdown each end the call", async () => {
    const timers = new Map<number, () => void>();
    const setTimer = (ms: number, callback: () => void) => {
      timers.set(ms, callback);
      return () => {};
    };
    const ends = [
      ({ ai, question }: any) => ai.write({ jsonrpc: "2.0", id: question.id, error: { code: -1, message: "no" } }),
      () => timers.get(10 * MINUTE)?.(),
      ({ program }: any) => program.beginStopping(),
    ];
    for (const end of ends) {
      const call = await open("2025-11-25", "buy", { host: { setTimer } });
      end(call);
      await call.done;
      expect(call.ai.last()).toMatchObject({ id: "call", result: { isError: true } });
      expect(call.printed).toEqual(["ran"]);
    }
  });

  test("a cancelled call withdraws its question, and a late yes runs nothing", async () => {
    const { ai, done, question, printed } = await open("2025-11-25", "buy");
    ai.write({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: "call" } });
    ai.write({ jsonrpc: "2.0", id: question.id, result: YES });
    await done;
    expect(ai.last()).toMatchObject({ method: "notifications/cancelled", params: { requestId: question.id } });
    expect(printed).toEqual(["ran"]);
  });
});
