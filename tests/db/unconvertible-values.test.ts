import { expect, test } from "vitest";
import { onBothEngines } from "./engines.ts";

onBothEngines(({ lines, run }) => {
  const table = `db.exec("create table notes (id integer)")?; db.exec("insert into notes values (1)")?;`;

  test("a lookup by a value that its column cannot hold takes the fallback", async () => {
    const lookup = `fn note(id) = db.one("select id from notes where id = ?", id) ?? "none"`;
    expect(await lines(`${table}\n${lookup}\nprint(note("abc"), note("99999999999"), note("1"))`)).toEqual([
      "none none { id: 1 }",
    ]);
  });

  test("a query that goes wrong by itself takes no fallback", async () => {
    const query = `db.one("select abs(-9223372036854775807 - id) from notes where id = ?", 1)`;
    expect(await run(`${table}\nprint(${query} ?? "none")`)).toMatchObject({ failed: true, printed: "" });
  });
});
