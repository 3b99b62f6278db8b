import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { programCalls, tenantExists, tenants } from "../../runtime/db/calls.ts";
import { ErrorValue } from "../../runtime/values/value.ts";
import { newTenant, withTenant } from "../../runtime/web/tenants.ts";
import { runFolder } from "../support/in-process.ts";
import { openSqlite } from "../support/sqlite.ts";
import { folderWith } from "../web/support.ts";
import { failureOf, linesOf, onBothEngines, usePostgres } from "./engines.ts";
import { loaded } from "./loaded.ts";

const MIGRATIONS = { "migrations/1.sql": "create table desks (label text)" };
const HELPERS = `db.migrate()
  fn add(label) = db.exec("insert into desks values (?)", label)
  fn desks(name) = with_tenant(name, () => map(db.query("select label from desks"), (row) => row.label))\n`;

onBothEngines(({ tenantTarget }) => {
  const lines = (source: string) => linesOf(`db.open("${tenantTarget()}"); ${HELPERS}${source}`, MIGRATIONS);

  test("each tenant has its own rows and transactions", async () => {
    expect(
      await lines(`print(db.query("select 1").error)
        let _ = with_tenant("b-2", () => db.transaction(() => { add("undone")?; with_tenant("a", () => add("kept"))?; err("no") }))
        print(db.tenants(), desks("a"), desks("b-2"), map(["a", "c", "../a"], db.tenant_exists))`),
    ).toEqual([
      "each tenant has its own database, and there is no tenant here",
      '["a", "b-2"] ["kept"] [] [true, false, false]',
    ]);
  });

  test("a new tenant whose setup goes wrong is removed", async () => {
    expect(
      await lines(`
        print(new_tenant("a", () => { add("x")?; err("declined") }), attempt(() => new_tenant("b", () => 1 / 0)) ?? "failed", db.tenants())
        print(new_tenant("a", () => add("y").changes), new_tenant("a", () => print("not run")), desks("a"))`),
    ).toEqual(['err("declined") failed []', '1 err("the tenant \\"a\\" already exists") ["y"]']);
  });

  test("of racing calls one wins, and nobody sees a tenant that is half made", async () => {
    expect(
      await lines(`
        let results = parallel(for n in 0..5 => () => new_tenant("a", () => { sleep(5); add(str(n)) }))
        print(len(filter(results, is_err)), len(desks("a")))
        let stage = 0
        let _ = parallel(
          () => new_tenant("b", () => { add("lost")?; stage = 1; while stage < 2 { sleep(1) }; err("declined") }),
          () => { while stage < 1 { sleep(1) }; print(db.tenant_exists("b"), db.tenants()); stage = 2; with_tenant("b", () => add("kept")) },
        )
        print(desks("b"))`),
    ).toEqual(["4 1", 'false ["a"]', '["kept"]']);
  });

  const twoProcesses = async () => {
    const source = `db.open("${tenantTarget()}")`;
    const first = await loaded(source);
    const second = await loaded(source, { folder: first.folder });
    return { first, second, here: first.program.newContext(), there: second.program.newContext() };
  };

  test("another process waits for a tenant that is half made, and loses nothing when it is removed", async () => {
    const { here, there } = await twoProcesses();
    let seen: unknown[] = [];
    let write: unknown;
    await newTenant(here, "a", async (inside) => {
      await programCalls.exec(inside, "create table lost (n integer)");
      seen = [await tenantExists(there, "a"), await tenants(there)];
      write = withTenant(there, "a", (ctx) => programCalls.exec(ctx, "create table kept as select 1 as n"));
      return new ErrorValue("declined", "program");
    });
    await write;
    expect(seen).toEqual([false, []]);
    expect(await withTenant(here, "a", (ctx) => programCalls.query(ctx, "select n from kept"))).toEqual([{ n: 1 }]);
  });

  test("a name is free in every process once its setup has gone wrong in one", async () => {
    const { here, there } = await twoProcesses();
    let rival: unknown;
    await newTenant(here, "a", () => {
      rival = newTenant(there, "a", () => "ran");
      return new ErrorValue("declined", "program");
    });
    expect(await rival).toBe("ran");
    expect(await newTenant(here, "a", () => "ran")).toMatchObject({ payload: 'the tenant "a" already exists' });
  });

  test("a tenant whose claim has lapsed is not removed from under another process", async () => {
    const { second, here, there } = await twoProcesses();
    await newTenant(here, "a", async () => {
      second.program.host.now = () => Date.now() + 60_000;
      await withTenant(there, "a", (ctx) => programCalls.exec(ctx, "create table kept (n integer)"));
      return new ErrorValue("declined", "program");
    });
    expect(await withTenant(here, "a", (ctx) => programCalls.query(ctx, "select n from kept"))).toEqual([]);
  });

  test("a tenant is migrated when a process first opens it", async () => {
    const main = `db.open("${tenantTarget()}"); ${HELPERS} print(parallel(() => desks("a"), () => desks("a")))`;
    const folder = folderWith({ ...MIGRATIONS, "main.qwe": main });
    expect((await runFolder(folder)).printed).toBe("[[], []]\n");
    writeFileSync(join(folder, "migrations/2.sql"), "insert into desks values ('new')");
    expect((await runFolder(folder)).printed).toBe('[["new"], ["new"]]\n');
  });
});

test("a claim that format 1 stored still hides its tenant, and once lapsed removes nothing", async () => {
  const folder = folderWith({
    "main.qwe": 'db.open("orgs/{tenant}.db"); print(db.tenants())',
    "orgs/a.db": "",
    "orgs/b.db": "",
  });
  openSqlite(join(folder, "orgs/b.db")).exec("create table desks (label text)").close();
  openSqlite(join(folder, "quillo-system.db"))
    .exec(`create table _quillo_tenants (name text primary key, holder text not null, busy_until bigint not null,
        constraint quillo_format_1 check (true));
      insert into _quillo_tenants values ('a', '00', 9000000000000), ('b', '01', 1)`)
    .close();
  expect((await runFolder(folder)).printed).toBe('["b"]\n');
});

test("a function chooses the databases, and is asked once for each", async () => {
  expect(
    await linesOf(
      `let asked = []
      db.open((name) => { asked = push(asked, name); name == "gone" ? null : name == "loop" ? db.one("select 1") : "data/" + name + ".db" })
      ${HELPERS}
      with_tenant("a", () => add("x"))
      print(desks("a"), db.tenant_exists("gone"), with_tenant("gone", () => add("x")).error, len(filter(asked, (n) => n == "a")))
      print(attempt(() => desks("loop")) ?? "refused", attempt(() => db.tenants()) ?? "refused")`,
      MIGRATIONS,
    ),
  ).toEqual(['["x"] false there is no tenant "gone" 1', "refused refused"]);
});

test("the tenant calls say when the database is not per tenant", async () => {
  for (const call of ["db.tenants()", 'db.tenant_exists("a")', 'new_tenant("a", () => 1)']) {
    expect(await failureOf(call)).toContain("needs a database for each tenant");
  }
});

test("no tenant's name leads to the system database", async () => {
  expect(
    await linesOf(`db.open("{tenant}.db")
      rate_limit("k", 1, "1m", { store: "db" })
      print(db.tenants(), db.tenant_exists("quillo-system"), is_err(new_tenant("quillo-system", () => 1)))`),
  ).toEqual(["[] false true"]);
});

test("no more than 64 idle tenants stay open, and a closed one opens again", async () => {
  let open = 0;
  let most = 0;
  const { printed } = await loaded(
    `db.open("orgs/{tenant}.db")
    for n in 0..90 { with_tenant(str(n), () => db.exec("create table t as select " + n + " as n")) }
    print(sum(for name in db.tenants() => with_tenant(name, () => db.one("select n from t").n)))`,
    {
      adjust({ sqlite }) {
        const real = sqlite.open;
        sqlite.open = (...args) => {
          const connection = real(...args);
          most = Math.max(most, ++open);
          return { ...connection, close: () => [open--, connection.close()] };
        };
      },
    },
  );
  expect(printed).toEqual(["4005"]);
  expect(most).toBe(64);
});

describe("PostgreSQL's names", () => {
  const { url, server } = usePostgres();
  const withSchema = (schema: string) => `${url()}${url().includes("?") ? "&" : "?"}schema=${schema}`;

  test("a name is never cut down to another tenant's, nor is it one of the server's schemas", async () => {
    const long = "a".repeat(59);
    expect(
      await linesOf(`db.open("${withSchema("org_{tenant}")}")
        with_tenant("${long}", () => db.exec("create table t (n integer)"))
        print(db.tenant_exists("${long}b"), is_err(with_tenant("${long}b", () => db.query("select * from t"))))
        db.open("${withSchema("{tenant}")}")
        print(map(["public", "pg_catalog", "information_schema"], db.tenant_exists))`),
    ).toEqual(["false true", "[false, false, false]"]);
  });

  test("no setting or temporary table passes from one tenant to the next on a connection", async () => {
    expect(
      await linesOf(
        `db.open("${withSchema("apart_{tenant}")}&pool_size=1"); ${HELPERS}
        for name in ["a", "b"] { with_tenant(name, () => add(name)) }
        with_tenant("a", () => db.exec("create temp table desks as select 'temporary' as label"))
        print(desks("b"))
        with_tenant("a", () => db.exec("set search_path to apart_b"))
        print(desks("a"))
        with_tenant("a", () => db.one("select set_config('app.user', 'ida', false)"))
        print(with_tenant("b", () => db.one("select current_setting('app.user', true) as who")))`,
        // As pg_dump writes it.
        { ...MIGRATIONS, "migrations/2.sql": "SELECT pg_catalog.set_config('search_path', '', false);" },
      ),
    ).toEqual(['["b"]', '["a"]', "{ who: null }"]);
  });

  test("databases that are made by hand are used, and never made", async () => {
    const prefix = `hand_${process.pid}_`;
    const made = await server().newDatabase(`${prefix}a`);
    expect(
      await linesOf(
        `db.open("${made.replace(`${prefix}a`, `${prefix}{tenant}`)}"); ${HELPERS}
        with_tenant("a", () => add("x"))
        print(desks("a"), db.tenant_exists("b"), new_tenant("b", () => 1).error, attempt(() => db.tenants()) ?? "refused")`,
        MIGRATIONS,
      ),
    ).toEqual(['["x"] false no database can be made for the tenant "b" refused']);
  });
});
