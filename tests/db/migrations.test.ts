import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runFolder } from "../support/in-process.ts";
import { folderWith } from "../web/support.ts";
import { onBothEngines, sqlite } from "./engines.ts";

const FIRST = "-- Stalls\ncreate table stalls (name text);\ninsert into stalls values ('Čaj\nand 茶');\n";
const SHOW = 'print(db.migrate(), db.query("select * from stalls"))';

onBothEngines(({ lines, target }) => {
  const project = (files: Record<string, string | Uint8Array>) =>
    folderWith({ "main.qwe": `db.open("${target()}"); ${SHOW}`, ...files });

  test("files run once, in the order of their names", async () => {
    expect(
      await lines(`${SHOW}; print(db.migrate())`, {
        "migrations/10.sql": "create table stalls (name text)",
        "migrations/9.SQL": "insert into stalls values ('late')",
        "migrations/95_empty.sql": "-- nothing yet",
        "migrations/._10.sql": "\0\u0005",
        "migrations/old.sql/1.sql": "drop table stalls",
        "migrations/notes.md": "drop table stalls",
      }),
    ).toEqual(['["10.sql", "9.SQL", "95_empty.sql"] [{ name: "late" }]', "[]"]);
  });

  test("a refused file is rolled back and named, and runs once it is mended", async () => {
    const folder = project({
      "migrations/1.sql": FIRST,
      "migrations/2.sql": "begin; delete from stalls; commit;\n\ncreate tabel oops (n integer)",
      "migrations/3.sql": "insert into stalls values ('third')",
    });
    expect(await runFolder(folder)).toMatchObject({
      failed: true,
      logged: expect.stringMatching(/migrations\/2.sql .* line 3/),
    });
    writeFileSync(join(folder, "migrations/2.sql"), "BEGIN TRANSACTION;\ncreate table oops (n integer);\nCOMMIT;");
    expect((await runFolder(folder)).printed).toBe(
      '["2.sql", "3.sql"] [{ name: "Čaj\\nand 茶" }, { name: "third" }]\n',
    );
  });

  test("a file saved on Windows is the same migration", async () => {
    const folder = project({ "migrations/1.sql": `\ufeff${FIRST.replaceAll("\n", "\r\n")}` });
    expect((await runFolder(folder)).printed).toBe('["1.sql"] [{ name: "Čaj\\nand 茶" }]\n');
    writeFileSync(join(folder, "migrations/1.sql"), FIRST);
    expect((await runFolder(folder)).logged).toBe("");
    writeFileSync(join(folder, "migrations/1.sql"), "drop table stalls");
    expect(await runFolder(folder)).toMatchObject({
      failed: false,
      logged: expect.stringContaining("1.sql has changed"),
    });
  });

  test.each([
    ["UTF-16", Buffer.from(`\ufeff${FIRST}`, "utf16le")],
    ["Latin-1", Buffer.from("create table stalls as select 'café' as name", "latin1")],
  ])("a file in %s is refused by name", async (_, bytes) => {
    expect((await runFolder(project({ "migrations/1.sql": bytes }))).logged).toContain("migrations/1.sql is not UTF-8");
  });

  test("a missing folder and a reserved table are failures", async () => {
    expect((await runFolder(project({}))).logged).toContain("no folder `migrations`");
    expect((await runFolder(project({ "migrations/1.sql": "delete from _quillo_migrations" }))).logged).toContain(
      "reserved",
    );
  });
});

test("rebuilding a SQLite table with foreign keys off keeps the rows that refer to it", async () => {
  const rebuild = (rows: string) => `pragma foreign_keys = off; begin;
    create table wider (id integer primary key, name text); insert into wider select id, null from stalls where ${rows};
    drop table stalls; alter table wider rename to stalls; commit; pragma foreign_keys = on;`;
  const first = `create table stalls (id integer primary key); create table sales (stall references stalls on delete cascade);
    insert into stalls values (1); insert into sales values (1)`;
  const source =
    'let _ = attempt(() => db.migrate()) ?? print("refused"); print(db.query("select * from sales"), db.one("pragma foreign_keys"))';
  const kept = "[{ stall: 1 }] { foreign_keys: 1 }";
  const after = (rows: string) =>
    sqlite.lines(source, { "migrations/1.sql": first, "migrations/2.sql": rebuild(rows) });
  expect(await after("true")).toEqual([kept]);
  expect(await after("false")).toEqual(["refused", kept]);
});
