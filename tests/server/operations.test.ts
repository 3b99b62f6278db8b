import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ENV, QUILLO, quillo, send } from "../support/quillo.ts";
import { folderWith, running, site } from "../web/support.ts";
import { PATIENCE, TRACEPARENT } from "./support.ts";

describe("/_quillo/ready", () => {
  test("asks the database and each check, and keeps the reasons for the log", async () => {
    const { ask, logs } = await site(`db.open("app.db")?
      let problem = null
      ready("cache", () => true)
      ready("mail", () => match problem { null => null, "false" => false, "error" => err("key k1 refused"), _ => 1 / len("") })
      route POST /break/:how { problem = how }`);
    expect((await ask("GET /_quillo/ready")).json).toEqual({
      ready: true,
      checks: { database: "ok", cache: "ok", mail: "ok" },
    });
    for (const how of ["false", "error", "failure"]) {
      await ask(`POST /break/${how}`);
      expect(await ask("GET /_quillo/ready")).toMatchObject({
        status: 503,
        body: '{"ready":false,"checks":{"database":"ok","cache":"ok","mail":"failed"}}',
      });
    }
    expect(logs.join("\n")).toMatch(/gave false\n.*key k1 refused\n.*division by zero/);
  });

  test("is 503 while the database cannot be opened, though the health check passes", async () => {
    const { ask } = await site("route GET / = 1", { env: { QUILLO_DB: "missing/app.db" } });
    expect([(await ask("GET /_quillo/ready")).status, (await ask("GET /_quillo/health")).status]).toEqual([503, 200]);
  });

  test("runs a check once for all who ask at the same time", async () => {
    const { ask } = await site('let runs = 0\nready("slow", () => { runs += 1; sleep(50) })\nroute GET / = runs');
    await Promise.all([1, 2, 3].map(() => ask("GET /_quillo/ready")));
    expect((await ask("GET /")).body).toBe("1");
  });
});

test("on_failure hears of failures and returned errors, but not of refusals or of its own failure", async () => {
  const { ask, logs } = await site(`let reports = []
    on_failure((report) => { reports = push(reports, report) })
    on_failure((_) => { sleep(1); 1 / len("") })
    route GET /fail/:secret = 1 / len("")
    route GET /error = err("no stock")
    route GET /refuse = reply 403 "no"
    route GET /reports = reports`);
  await ask("GET /fail/s3", { headers: { "x-request-id": "r1", traceparent: TRACEPARENT } });
  for (const path of ["/error", "/refuse", "/nowhere"]) await ask(`GET ${path}`);
  await expect.poll(() => logs.filter((line) => line.includes("main.qwe:3")).length, PATIENCE).toBe(2);
  expect((await ask("GET /reports")).json).toMatchObject([
    {
      message: "division by zero",
      file: "main.qwe",
      line: 4,
      route: "/fail/:secret",
      request_id: "r1",
      traceparent: TRACEPARENT,
    },
    { message: "no stock", line: 5, method: "GET" },
  ]);
});

describe("--metrics", () => {
  const source = `db.open("app.db")?
    route GET /items/:id(int) = db.one("select ? as id", id)?
    route POST /token { set_session({ user: 1 }); null }
    route GET /token = mcp_token()
    /// Says hello.
    fn mcp greet() = "hello"`;
  const sumOf = (text: string, series: RegExp) =>
    [...text.matchAll(series)].reduce((sum, [, count]) => sum + Number(count), 0);

  test("counts requests, SQL and tools over all instances, and the log names the tool", async () => {
    const { port, log } = await running(folderWith({ "main.qwe": source }), "--metrics", "--instances=2");
    await Promise.all(Array.from({ length: 12 }, (_, id) => send(port, { send: `GET /items/${id}` })));
    const jar = new Map();
    await send(port, { send: "POST /token" }, jar);
    const { body: token } = await send(port, { send: "GET /token" }, jar);
    await send(port, {
      send: "POST /_quillo/mcp",
      json: { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "greet", arguments: {} } },
      headers: { authorization: `Bearer ${token}`, accept: "application/json, text/event-stream" },
    });
    const counts = async () => {
      const { body } = await send(port, { send: "GET /_quillo/metrics" });
      return [
        sumOf(body, /^quillo_request_duration_seconds_count\{.*route="\/items\/:id".*\} (\d+)/gm),
        sumOf(body, /^quillo_sql_duration_seconds_count\{.*verb="select".*\} (\d+)/gm),
        sumOf(body, /^quillo_tool_call_duration_seconds_count\{.*tool="greet".*\} (\d+)/gm),
        body.match(/^process_resident_memory_bytes\{/gm)?.length,
      ];
    };
    await expect.poll(counts, PATIENCE).toEqual([12, 12, 1, 2]);
    await expect.poll(log, PATIENCE).toContain("POST /_quillo/mcp greet -> 200");
  });

  test("are for this machine, or for whoever has the token, and absent without the option", async () => {
    const folder = folderWith({ "main.qwe": "route GET / = 1" });
    const [open, guarded, without] = await Promise.all([
      running(folder, "--metrics"),
      running(folder, "--metrics", { QUILLO_METRICS_TOKEN: "t0ken" }),
      running(folder),
    ]);
    const status = async ({ port }, headers = {}) =>
      (await send(port, { send: "GET /_quillo/metrics", headers })).status;
    const proxied = { "x-forwarded-for": "192.0.2.1" };
    expect([await status(open), await status(open, proxied), await status(without)]).toEqual([200, 403, 404]);
    expect([await status(guarded), await status(guarded, { ...proxied, authorization: "Bearer t0ken" })]).toEqual([
      403, 200,
    ]);
  });
});

describe("--data-dir", () => {
  const files = {
    "main.qwe": `db.open("app.db")?
      db.migrate()?
      route POST /save { set_session({ user: 1 }); write_file("public/new.txt", "written")? }
      route GET /read ? { path: str } = read_file(path) ?? "refused"
      route GET /public/*name = file(\`public/\${name}\`)`,
    "migrations/1.sql": "create table notes (body text);",
    "public/old.txt": "shipped",
  };

  test.each(["outside", "inside"])(
    "takes all that is written, and hides its own files: %s the program's folder",
    async (where) => {
      const folder = folderWith(files);
      const data = join(where === "inside" ? folder : folderWith({}), "data");
      const { port } = await running(folder, "--data-dir", data, { QUILLO_SECRET: "" });
      const get = async (path: string) => (await send(port, { send: `GET ${path}` })).body;
      await send(port, { send: "POST /save" });
      expect([await get("/public/old.txt"), await get("/public/new.txt")]).toEqual(["shipped", "written"]);
      for (const path of ["app.db", ".quillo/secret", "data/.quillo/secret", "main.qwe"])
        expect(await get(`/read?path=${path}`)).toBe("refused");
      expect(
        readdirSync(folder)
          .filter((name) => name !== "data")
          .sort(),
      ).toEqual(["main.qwe", "migrations", "public"]);
      expect(["app.db", ".quillo/secret"].map((name) => existsSync(join(data, name)))).toEqual([true, true]);
      expect(readFileSync(join(data, "public/new.txt"), "utf8")).toBe("written");
    },
  );

  test("says when a database was left beside the program", () => {
    const folder = folderWith(files);
    quillo(folder, "migrate");
    expect(quillo(folder, "migrate", "--data-dir=data").stderr).toMatch(/app\.db is beside the program/);
  });
});

test("quillo migrate applies what is due to every tenant, and one that fails holds up no other", () => {
  const folder = folderWith({
    "main.qwe": `db.open("tenants/{tenant}.db")?
      db.migrate()?
      for name in args() { new_tenant(name, () => name == "a" ? db.exec("create table more (n)") : null)? }`,
    "migrations/1.sql": "create table notes (body text);",
  });
  expect(quillo(folder, "run", "--", "a", "b").stderr).toBe("");
  expect(quillo(folder, "migrate")).toMatchObject({ status: 0, stdout: "up to date\n" });
  writeFileSync(join(folder, "migrations/2.sql"), "create table more (n);");
  expect(quillo(folder, "migrate")).toMatchObject({
    status: 1,
    stdout: "applied migrations/2.sql for b\n",
    stderr: expect.stringMatching(/^quillo: a: .*2\.sql was refused/),
  });
  expect(quillo(folderWith({ "main.qwe": "route GET / = 1" }), "migrate").status).toBe(1);
});

test("quillo repl has a server's functions, variables and database, and runs no script unasked", () => {
  const repl = (folder: string, input: string, ...flags: string[]) =>
    spawnSync(process.execPath, [QUILLO, "repl", ...flags], { cwd: folder, env: ENV, input, encoding: "utf8" }).stdout;
  const app = folderWith({
    "main.qwe": 'use shop\ndb.exec("create table items as select 7 as n")?\nlet name = "Nook"\nroute GET / = total()',
    "shop.qwe": 'fn total() = db.one("select sum(n) as n from items")?.n',
  });
  expect(repl(app, 'name\nlet _ = db.exec("insert into items values (1)")\ntotal()\n')).toBe('"Nook"\n8\n');
  const script = folderWith({ "main.qwe": 'print("ran")' });
  expect([repl(script, "1\n"), repl(script, "1\n", "main.qwe"), repl(app, "name\n", "--no-app")]).toEqual([
    "1\n",
    "ran\n1\n",
    "",
  ]);
});

test("quillo test says when SQLite stood in for PostgreSQL, and only then", () => {
  const output = (target: string) =>
    quillo(
      folderWith({ "main.qwe": `db.open("${target}")?`, "a.test.qwe": 'test "t" { db.one("select 1")? }' }),
      "test",
    ).stdout;
  expect(output("postgres://localhost/shop")).toContain("SQLite stood in for PostgreSQL");
  expect(output("app.db")).not.toContain("stood in");
});
