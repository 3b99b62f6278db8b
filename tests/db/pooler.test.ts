import { afterAll, beforeAll, expect, test } from "vitest";
import { postgresRows, startPooler } from "../support/postgres.ts";
import { failureOf, linesOf, usePostgres } from "./engines.ts";

const postgres = usePostgres();
let pooler: Awaited<ReturnType<typeof startPooler>>;
beforeAll(async () => {
  const name = new URL(postgres.url()).pathname.slice(1);
  await postgresRows(postgres.url(), `alter database ${name} set bytea_output = 'escape'`);
  pooler = await startPooler(postgres.url());
}, 300_000);
afterAll(() => pooler?.close());

const DESKS = { "migrations/1.sql": "create table desks (label text)" };
const perTenant = (prefix: string) => `db.open("${pooler.url}?schema=${prefix}_{tenant}"); db.migrate()`;

test("tenants that share the pooler's sessions read only their own rows", async () => {
  expect(
    await linesOf(
      `${perTenant("rows")}
      let names = ["a", "b", "c", "d"]
      for name in names { with_tenant(name, () => db.exec("insert into desks values (?)", name))? }
      fn read() = db.one("select label from desks where label <> ?", "none")?.label
      fn is_own(n) = with_tenant(names[n % 4], () => (n % 3 == 0 ? db.transaction(read) : read()) == tenant())
      print(count(parallel(for n in 0..200 => () => is_own(n)), (own) => own == true))`,
      DESKS,
    ),
  ).toEqual(["200"]);
});

test("nothing that a program sets stays in the pooler's sessions", async () => {
  await linesOf(
    `${perTenant("left")}
    with_tenant("a", () => db.transaction(() => {
      db.exec("create temp table desks as select 'temporary' as label")?
      db.exec("set app.who = 'ida'")?
    }))?`,
    { ...DESKS, "migrations/2.sql": "SELECT pg_catalog.set_config('search_path', '', false);" },
  );
  const look = `select current_setting('search_path') as path, coalesce(current_setting('app.who', true), '') as who,
    to_regclass('pg_temp.desks') as temporary, (select count(*)::int from pg_prepared_statements) as prepared, pg_sleep(0.1)`;
  for (const [session] of await Promise.all([1, 2, 3].map(() => postgresRows(pooler.url, look))))
    expect(session).toMatchObject({ path: '"$user", public', who: "", temporary: null, prepared: 0 });
});

test("values are read the same whatever the session's settings", async () => {
  expect(await linesOf(`db.open("${pooler.url}"); print(len(db.one("select 'hi'::bytea as b")?.b))`)).toEqual(["2"]);
});

test.each([
  ["select pg_advisory_lock(1)", "pg_advisory_xact_lock"],
  ["listen news", "`listen`"],
  ["set search_path to other", "inside `db.transaction`"],
  ["create temp table t (n integer)", "inside `db.transaction`"],
  ["vacuum", "the server's own URL"],
])("%s is refused, since it needs a session", async (sql, advice) => {
  expect(await failureOf(`db.open("${pooler.url}?schema=refused"); db.exec("${sql}")`)).toContain(advice);
});

test("servers that start together run each migration once", async () => {
  const files = { "migrations/1.sql": "create table runs as select 1 as n; select pg_sleep(0.1)" };
  const source = `db.open("${pooler.url}?schema=together"); print(db.migrate())`;
  const printed = await Promise.all([1, 2, 3].map(() => linesOf(source, files)));
  expect(printed.flat().sort()).toEqual(['["1.sql"]', "[]", "[]"]);
});
