import { expect, test } from "vitest";
import { programFolder, quillo } from "../support/quillo.ts";
import { onBothEngines } from "./engines.ts";

const START = (engine: string) => `create table runs (engine text); insert into runs values ('${engine}')`;
const FILES = {
  "migrations/sqlite/1.sql": START("SQLite"),
  "migrations/postgres/1.sql": START("PostgreSQL"),
  "migrations/1.sql": "this one is replaced on both engines",
  "migrations/2.sql": "alter table runs add column note text",
  "migrations/sqlite/3.sql": "update runs set note = 'last'",
  "migrations/postgres/3.sql": "update runs set note = 'last'",
  "migrations/old/4.sql": "drop table runs",
};

onBothEngines(({ name, lines, run }) => {
  test("an engine's own files run among the shared ones, by name", async () => {
    expect(await lines('print(db.migrate()?, db.query("select * from runs")?, db.migrate()?)', FILES)).toEqual([
      `["1.sql", "2.sql", "3.sql"] [{ engine: "${name}", note: "last" }] []`,
    ]);
  });

  test("having only the other engine's files is a failure", async () => {
    const other = name === "SQLite" ? "postgres" : "sqlite";
    const { failed, logged } = await run("db.migrate()?", { [`migrations/${other}/1.sql`]: START(other) });
    expect([failed, logged]).toEqual([true, expect.stringContaining(`${other}/1.sql is for another engine`)]);
  });
});

test("the checker knows the tables of the engine's own files", () => {
  const main = 'db.open("app.db")?\ndb.migrate()?\nprint(db.query("select note, engin from runs")?)';
  expect(quillo(programFolder({ ...FILES, "main.qwe": main }), "check").stderr).toMatch(/`engin`.*`engine`/s);
});
