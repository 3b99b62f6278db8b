import { execFileSync } from "node:child_process";
import { appendFileSync, chmodSync, chownSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { runSource } from "../support/in-process.ts";
import { type OwnPostgres, POSTGRES_PASSWORD, postgresRows, startOwnPostgres } from "../support/postgres.ts";
import { send, serve } from "../support/quillo.ts";
import { folderWith } from "../web/support.ts";
import { onBothEngines } from "./engines.ts";

const PATIENT = { timeout: 40_000 };

async function started(folder: string, ...flags: string[]) {
  const server = await serve(folder, "--log", "off", ...flags);
  onTestFinished(() => void server.stop());
  const json = async (path: string) => JSON.parse((await send(server.port, { send: `GET ${path}` })).body);
  return { ...server, json };
}

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

const LEDGER = { "migrations/1.sql": "create table entries (id integer, side text, primary key (id, side))" };
const ledger = (target: string) => `db.open("${target}")
  db.migrate()
  route POST /entry/:id(int) = db.transaction(() => {
    db.exec("insert into entries values (?, 'debit')", id)?
    if id % 2 == 0 { sleep(1) }
    db.exec("insert into entries values (?, 'credit')", id)?
    "booked"
  })
  route GET /entries = db.query("select id, count(*) as sides from entries group by id")`;

/** Books entries from eight clients until told to stop. */
function bookEntries(port: number) {
  const load = { next: 0, booked: [] as number[], refusals: [] as string[], isOver: false };
  const clients = times(8, async () => {
    while (!load.isOver) {
      const id = load.next++;
      const answer = await send(port, { send: `POST /entry/${id}` }).catch(() => null);
      if (answer?.body === "booked") load.booked.push(id);
      else if (answer) load.refusals.push(`${answer.status} ${answer.body}`);
    }
  });
  const end = () => {
    load.isOver = true;
    return Promise.all(clients);
  };
  return Object.assign(load, { end });
}

function expectWhole(entries: { id: number; sides: number }[], booked: number[]) {
  const stored = new Set(entries.map(({ id }) => id));
  expect(booked.filter((id) => !stored.has(id))).toEqual([]);
  expect(entries.filter(({ sides }) => sides !== 2)).toEqual([]);
}

onBothEngines(({ name, target, tenantTarget }) => {
  test("kill -9 under concurrent writes loses no answered write, and leaves none half done", async () => {
    const folder = folderWith({ ...LEDGER, "main.qwe": ledger(target()) });
    const server = await started(folder);
    const load = bookEntries(server.port);
    await expect.poll(() => load.booked.length, PATIENT).toBeGreaterThan(150);
    await server.stop("SIGKILL");
    await load.end();
    expect(load.refusals).toEqual([]);
    expectWhole(await (await started(folder)).json("/entries"), load.booked);
  });

  test("200 requests that wait inside transactions keep their own session, tenant and rows", async () => {
    const folder = folderWith({
      "migrations/1.sql": "create table drafts (owner text, org text, kept boolean)",
      "main.qwe": `tenant_from("app.localhost")
        db.open("${tenantTarget()}")
        db.migrate()
        for n in 0..10 { with_tenant("org" + n, () => null) }
        route POST /in/:user { set_session({ user }) }
        route POST /draft/:keep = db.transaction({ retries: 5 }, () => {
          db.exec("insert into drafts values (?, ?, ?)", session().user, tenant(), keep == "yes")?
          sleep(5)
          let rows = db.query("select owner, org from drafts where not kept or org <> ?", tenant())?
          sleep(1)
          let seen = { user: session().user, tenant: tenant(), rows }
          if keep == "no" { reply 409 seen }
          seen
        })
        route GET /kept = for org in db.tenants() => with_tenant(org, () => db.one("select count(*) as n from drafts").n)`,
    });
    const server = await started(folder);
    const visitors = times(200, (index) => {
      const [user, tenant, keeps] = [`user${index}`, `org${index % 10}`, index % 20 < 10];
      const jar = new Map<string, string>();
      const post = (path: string) =>
        send(server.port, { send: `POST ${path}`, headers: { host: `${tenant}.app.localhost` } }, jar);
      return { user, tenant, keeps, post };
    });
    await Promise.all(visitors.map(({ user, post }) => post(`/in/${user}`)));
    const answers = await Promise.all(visitors.map(({ keeps, post }) => post(`/draft/${keeps ? "yes" : "no"}`)));
    expect(answers.map(({ body }) => JSON.parse(body))).toEqual(
      visitors.map(({ user, tenant, keeps }) => ({ user, tenant, rows: keeps ? [] : [{ owner: user, org: tenant }] })),
    );
    expect(await server.json("/kept")).toEqual(times(10, () => 10));
  });

  test("two processes run a migration and each due time of a job once, and share a rate limit", async () => {
    const folder = folderWith({
      "migrations/1.sql": "create table runs (what text, second bigint)",
      "migrations/2.sql": "insert into runs values ('migration', 0)",
      "main.qwe": `db.open("${target()}")
        db.migrate()
        schedule(1, () => db.exec("insert into runs values ('job', ?)", floor(now() / 1000)), { name: "tick" })
        route GET /runs = db.query("select what, second from runs order by second")
        route GET /limited = rate_limit("all", 25, "1h", { store: "db" })`,
    });
    const servers = await Promise.all([started(folder), started(folder)]);
    const verdicts = await Promise.all(times(60, (index) => servers[index % 2].json("/limited")));
    expect(verdicts.filter((verdict) => verdict === true)).toHaveLength(25);
    await expect.poll(async () => (await servers[0].json("/runs")).length, PATIENT).toBeGreaterThan(3);
    const [migration, ...jobs] = await servers[1].json("/runs");
    expect(migration.what).toBe("migration");
    expect(jobs.filter(({ what }: any) => what !== "job")).toEqual([]);
    // A run may be late, but there are never more runs than seconds.
    expect(jobs.length).toBeLessThanOrEqual(jobs.at(-1).second - jobs[0].second + 2);
  });

  test("a loop of statements that never ends meets the compute limit, unless it also sleeps", async () => {
    const folder = folderWith({
      "main.qwe": `db.open("${target()}${name === "SQLite" ? "" : "&pool_size=1"}")
        fn ask() = db.one("select 1 as n")
        route GET /plain { while true { ask() } }
        route GET /transactions { while true { db.transaction(ask) } }
        route GET /branches { while true { parallel(ask, ask) } }
        route GET /sleepy = len(for _ in 0..12 { ask(); sleep(50) })`,
    });
    const server = await started(folder, "--max-compute", "400ms");
    const paths = ["/plain", "/plain", "/transactions", "/branches"];
    const answers = await Promise.all(paths.map((path) => send(server.port, { send: `GET ${path}` })));
    expect(answers.map(({ status }) => status)).toEqual([500, 500, 500, 500]);
    expect(await server.json("/sleepy")).toBe(12);
  });

  test("a request that computes for too long does not fail those whose statements it holds up", async () => {
    const folder = folderWith({
      "main.qwe": `db.open("${target()}")
        route GET /endless { while true {} }
        route GET /bystander ? { port: int } = parallel(
          () => for _ in 0..3 => db.one("select 1 as n ${name === "SQLite" ? "" : "from pg_sleep(0.2)"}")?.n,
          () => http.get(\`http://127.0.0.1:\${port}/endless\`)?.status,
        )`,
    });
    const server = await started(folder, "--max-compute", "1s");
    expect(await server.json(`/bystander?port=${server.port}`)).toEqual([[1, 1, 1], 500]);
  });

  test("a private error that is stored inside a value stays private", async () => {
    const main = `db.open("${target()}")
      fn store(why) = db.one("select ? as stored", { why: [why] })
      route GET / { let rows = db.query("select * from payroll"); is_err(rows) ? store(rows) : rows }
      route GET /unseen = store(db.query("select * from payroll"))`;
    const server = await started(folderWith({ "main.qwe": main }));
    expect(await server.json("/")).toEqual({ stored: '{"why":[{"error":"internal error"}]}' });
    expect((await send(server.port, { send: "GET /unseen" })).status).toBe(500);
  });

  test("a statement that never ends is stopped at the compute limit, and the server goes on", async () => {
    const folder = folderWith({
      "main.qwe": `db.open("${target()}${name === "SQLite" ? "" : "&pool_size=1"}")
        route GET /endless = db.one("with recursive up(n) as (select 1 union all select n + 1 from up) select count(*) from up")
        route GET /fine = db.one("select 1 as n")`,
    });
    const server = await started(folder, "--max-compute", "500ms");
    expect((await send(server.port, { send: "GET /endless" })).status).toBe(500);
    expect(await server.json("/fine")).toEqual({ n: 1 });
    await expect.poll(server.log, PATIENT).toContain("--max-compute");
  });
});

test("a write to the unasked-for database is refused", async () => {
  const server = await started(
    folderWith({
      "main.qwe": `db.exec("create table t (n)")
        route GET /write = db.exec("insert into t values (1)")
        route GET /read = db.query("select * from t")`,
    }),
  );
  expect((await send(server.port, { send: "GET /write" })).status).toBe(500);
  expect(await server.json("/read")).toEqual([]);
  await expect.poll(server.log, PATIENT).toContain("call `db.open`");
});

test("the rows of an endless recursion cannot fill the memory", async () => {
  const sql = "with recursive up(n) as (select 1 union all select n + 1 from up) select n from up";
  const server = await started(folderWith({ "main.qwe": `route GET /rows = db.query("${sql}")` }));
  expect((await send(server.port, { send: "GET /rows" })).status).toBe(500);
  await expect.poll(server.log, PATIENT).toMatch(/MB of memory|--max-compute/);
});

describe("a PostgreSQL server of the test's own", () => {
  let postgres: OwnPostgres;
  beforeAll(async () => {
    postgres = await startOwnPostgres();
  });
  afterAll(() => postgres.close());

  test("stopped under load, requests fail showing nothing, and then recover with no restart", async () => {
    const server = await started(folderWith({ ...LEDGER, "main.qwe": ledger(await postgres.newDatabase()) }));
    const load = bookEntries(server.port);
    await expect.poll(() => load.booked.length, PATIENT).toBeGreaterThan(50);
    await postgres.stop();
    // Eight clients would not get so far if each refusal waited for a time limit.
    await expect.poll(() => load.refusals.length, PATIENT).toBeGreaterThan(200);
    await postgres.start();
    const before = load.booked.length;
    await expect.poll(() => load.booked.length, PATIENT).toBeGreaterThan(before + 50);
    await load.end();
    expect(new Set(load.refusals)).toEqual(new Set(['500 {"error":"internal error"}']));
    expect(server.log()).not.toContain(POSTGRES_PASSWORD);
    expectWhole(await server.json("/entries"), load.booked);
  });

  test("a statement that is given up on is cancelled on the server too", async () => {
    const url = await postgres.newDatabase();
    const folder = folderWith({ "main.qwe": `db.open("${url}")\nroute GET /slow = db.one("select pg_sleep(600)")` });
    const server = await started(folder, "--max-compute", "300ms");
    expect((await send(server.port, { send: "GET /slow" })).status).toBe(500);
    const sleeping = () => postgresRows(url, "select 1 from pg_stat_activity where wait_event = 'PgSleep'");
    await expect.poll(sleeping, PATIENT).toEqual([]);
  });

  test("TLS is verified as sslmode asks", async () => {
    const url = await postgres.newDatabase();
    const ask = async (query: string, host = "127.0.0.1") => {
      const source = `db.open("${url.replace("127.0.0.1", host)}?${query}")
        print(db.one("select ssl from pg_stat_ssl where pid = pg_backend_pid()").ssl)`;
      const { failed, printed } = await runSource(source);
      return failed ? "refused" : printed.trim();
    };
    expect([await ask("sslmode=prefer"), await ask("sslmode=require")]).toEqual(["false", "refused"]);
    expect(await ask("sslmode=disable&channel_binding=require")).toBe("refused");
    expect((await runSource(`db.open("${url}?sslmode=require")`)).logged).toContain("sslmode=require");

    const [key, certificate] = ["server.key", "server.crt"].map((file) => join(postgres.dataFolder, file));
    const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
    execFileSync(
      "openssl",
      ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, ...subject],
      {
        stdio: "ignore",
      },
    );
    const { uid, gid } = statSync(postgres.dataFolder);
    chownSync(key, uid, gid);
    chmodSync(key, 0o600);
    appendFileSync(join(postgres.dataFolder, "postgresql.conf"), "ssl = on\n");
    await postgres.stop();
    await postgres.start();
    const root = `sslrootcert=${certificate}`;
    expect([
      await ask("sslmode=require"),
      await ask("sslmode=verify-full", "localhost"),
      await ask(`sslmode=verify-full&${root}`, "localhost"),
      await ask(`sslmode=verify-full&${root}`),
      await ask(`sslmode=verify-ca&${root}`),
      await ask("channel_binding=require"),
    ]).toEqual(["true", "refused", "true", "refused", "true", "true"]);

    // A server that asks for no password has proved nothing about itself.
    writeFileSync(join(postgres.dataFolder, "pg_hba.conf"), "host all all 127.0.0.1/32 trust\n");
    await postgres.stop();
    await postgres.start();
    expect([await ask("sslmode=require"), await ask("channel_binding=require")]).toEqual(["true", "refused"]);
  });
});
