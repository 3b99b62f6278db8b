import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ENV, QUILLO } from "../support/quillo.ts";
import { folderWith } from "../web/support.ts";

const MAIN = `db.open("postgres://127.0.0.1:1/shop")?
  db.migrate()?
  route GET / = db.query("select totl from orders")`;

function shop() {
  const folder = folderWith({ "main.qwe": MAIN, "migrations/1.sql": "create table orders (total numeric)" });
  const run = (command: string, cache = join(folder, "cache")) =>
    spawnSync(process.execPath, [QUILLO, command], {
      cwd: folder,
      env: { ...ENV, XDG_CACHE_HOME: cache },
      encoding: "utf8",
    }).stderr;
  return { folder, run };
}

test("PGlite's answers are kept until a migration changes", () => {
  const { folder, run } = shop();
  expect(run("check")).toContain("did you mean `total`");
  // Only an answer that is read from the cache can have this name.
  const [file] = readdirSync(join(folder, "cache/quillo/sql")).map((name) => join(folder, "cache/quillo/sql", name));
  writeFileSync(file, readFileSync(file, "utf8").replace('"name":"total"', '"name":"totol"'));
  expect(run("run")).toContain("did you mean `totol`");
  writeFileSync(file, "{ torn");
  expect(run("check")).toContain("did you mean `total`");
  writeFileSync(join(folder, "migrations/2.sql"), "alter table orders rename total to totl");
  expect(run("check")).toBe("");
}, 120_000);

test("where nothing can be cached, a start does not wait for PGlite", () => {
  const { folder, run } = shop();
  expect(run("run", join(folder, "main.qwe"))).toContain("cannot open the database");
});
