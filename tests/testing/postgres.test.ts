import { expect, test } from "vitest";
import { postgresRows, startPostgres } from "../support/postgres.ts";
import { programFolder, quillo } from "../support/quillo.ts";

test("--postgres runs each test on a temporary database, and leaves the program's own alone", async () => {
  const server = await startPostgres();
  try {
    const live = await server.newDatabase();
    await postgresRows(live, "create table notes (id serial, tags text[]); insert into notes (tags) values ('{real}')");
    const folder = programFolder({
      "main.qwe": `db.open("${live}")?
        db.migrate()?
        sessions({ store: "db" })
        route POST /in = set_session({ user: 1 })
        route GET /who = session()`,
      "migrations/1.sql": "create table notes (id serial, tags text[])",
      "a.test.qwe": `fn works() {
          expect(db.one("insert into notes (tags) values (?) returning *", ["a"]), { id: 1, tags: ["a"] })
          expect(is_err(db.exec("delete from public.notes")), true)
          let ada = visitor()
          ada.post("/in")
          restart()
          advance("1m")
          database("down")
          expect(db.error_kind(db.one("select 1")), "connection")
          database("up")
          expect(ada.get("/who").json, { user: 1 })
        }
        test "once" { works() }
        test "again" { works() }`,
    });
    expect(quillo(folder, "test", "--postgres", live).stdout).toMatch(/2 passed, 0 failed\n$/);
    expect(await postgresRows(live, "select tags from notes")).toEqual([{ tags: ["real"] }]);
    expect(await postgresRows(live, "select from pg_database where datname ~ '^quillo_test_[0-9a-f]{16}$'")).toEqual(
      [],
    );
  } finally {
    await server.close();
  }
});
