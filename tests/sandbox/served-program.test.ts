import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Sandbox } from "../../runtime/hosts/sandbox/sandbox.ts";
import { McpClient } from "../../runtime/testing/mcp-client.ts";
import { example, ROOT } from "../support/refcheck.ts";

const readModule = (name: string) => readFileSync(`${ROOT}/dist/sandbox/guest/${name}`, "utf8");

async function served(source: string, timeMs = 30_000) {
  const sandbox = new Sandbox({ readModule, stackBytes: 256 * 1024, timeMs });
  const send = (name, ...args) => sandbox.send({ id: 1, name, args });
  const answer = async (name, ...args) =>
    (await send(name, ...args)).events.find(({ type }) => type === "done").answer.value;
  const request = (target: string) => ({ method: "GET", target, headers: { host: "localhost" }, body: "" });
  expect(await answer("serve", example(source), Date.now(), 1)).toEqual({ problem: null, serves: true });
  return { sandbox, send, answer, request };
}

test("a request that first needs SQLite happens once, though it is given twice", async () => {
  const { sandbox, send, answer, request } = await served(`let calls = 0
    route GET /count { calls += 1
      calls }
    route GET /store { calls += 1
      print("storing")
      db.open("a.db")
      db.exec("create table t (n); insert into t values (9007199254740993), (1.5)").changes }`);
  expect((await answer("request", request("/count"))).body).toBe("1");
  const { events } = await send("request", request("/store"));
  expect(events.map(({ type }) => type)).toEqual(["output", "file", "done"]);
  expect((await answer("request", request("/count"))).body).toBe("3");
  expect(sandbox.tables()).toContainEqual({
    database: "a.db",
    name: "t",
    columns: ["n"],
    rows: [["9007199254740993"], [1.5]],
    hasMore: false,
    count: 2,
    sql: 'select * from "t"',
  });
});

test("a served program waits for time to be passed to it", async () => {
  const { send, request } = await served('route GET / { sleep(500)\n "late" }');
  expect(await send("request", request("/"))).toEqual({ events: [], wakeIn: 500 });
  expect((await send("pass", 499)).wakeIn).toBe(1);
  expect(JSON.stringify((await send("pass", 1)).events)).toContain('"body":"late"');
});

test("an endless loop fails its own request or tool call, and the program's variables last", async () => {
  const source = `let calls = 0
    fn spin() { calls += 1; while true { attempt(() => 1) } }
    route GET /spin = spin()
    fn mcp loop() = spin()
    route GET /count = calls`;
  const { send, answer, request } = await served(source, 2500);
  const failed = JSON.stringify((await send("request", request("/spin"))).events);
  expect(failed).toContain("line 2: it ran for over 2.5 s");
  expect(failed).toContain('"status":500');
  const client = new McpClient(async (line) => ({ status: null, body: await answer("mcp", line) }), { name: "test" });
  const { response } = await client.request("tools/call", { name: "loop", arguments: {} });
  expect(JSON.stringify(response)).toContain("internal error");
  expect((await answer("request", request("/count"))).body).toBe("2");
}, 30_000);

test("a query with no end is stopped, and the next program runs", async () => {
  const sandbox = new Sandbox({ readModule, stackBytes: 256 * 1024, timeMs: 2000 });
  const endless =
    'print("before")\ndb.one("with recursive r(n) as (select 1 union all select n + 1 from r) select max(n) from r")';
  expect(await sandbox.run(example(endless))).toEqual({
    output: "before",
    problem: "it ran for over 2 s, and was stopped",
  });
  expect(await sandbox.run(example('print(db.one("select 1 as n"))'))).toEqual({ output: "{ n: 1 }", problem: null });
});
