import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { programFolder, quillo } from "../support/quillo.ts";
import { openSqlite } from "../support/sqlite.ts";

const COUNTER = "let count = 0\nroute POST /up { count += 1\n count }\n";

const contentsOf = (folder: string) =>
  (readdirSync(folder, { recursive: true }) as string[])
    .sort()
    .map((path) => [path, statSync(join(folder, path)).isFile() && readFileSync(join(folder, path), "hex")]);

test("each test has a fresh copy, and a failure shows its transcript and a diff", () => {
  const folder = programFolder({
    "main.qwe": COUNTER,
    "a.test.qwe": 'test "first" { expect(visitor().post("/up").json, 1) }\ntest "second" { expect(count, 0) }',
    "deep/b.test.qwe": '\uFEFFtest "Wrong" {\r\n expect(visitor().post("/up").json, 2)\r\n}',
    "other/main.qwe": "",
    "other/c.test.qwe": 'test "not ours" { expect(1, 2) }',
  });
  expect(quillo(folder, "test")).toMatchObject({
    status: 1,
    stdout: `a.test.qwe
  ok    first
  ok    second
deep/b.test.qwe
  FAIL  Wrong
        POST /up
          -> 200 1
        deep/b.test.qwe:2: \`expect\`: got 1, wanted 2
2 passed, 1 failed
`,
  });
  expect(quillo(folder, "test", "--filter", "SEC")).toMatchObject({
    status: 0,
    stdout: "a.test.qwe\n  ok    second\n1 passed, 0 failed\n",
  });
  expect(quillo(folder, "test", "a.test.qwe", "--verbose").stdout).toContain("POST /up");
  expect(quillo(folder, "check", "deep/b.test.qwe").stdout).toBe("deep/b.test.qwe: ok\n");
  expect(quillo(join(folder, "deep"), "test").stdout).toMatch(/FAIL {2}Wrong.*0 passed, 1 failed/s);
});

test("nothing to run, a broken file and an exit are all failures", () => {
  const run = (files: Record<string, string>, ...args: string[]) => {
    const { status, stdout, stderr } = quillo(programFolder({ "main.qwe": COUNTER, ...files }), "test", ...args);
    expect(status).toBe(1);
    return stdout + stderr;
  };
  expect(run({})).toContain("no tests");
  expect(run({}, "nowhere")).toContain("there is no nowhere");
  expect(run({ "a.test.qwe": 'test "a" {}' }, "--filter", "b")).toContain('holds "b"');
  expect(run({ "a.test.qwe": 'test "a" { let }' })).toContain("a.test.qwe:1: error");
  expect(run({ "main.qwe": "exit(0)", "a.test.qwe": 'test "a" {}' })).toContain("exited");
  expect(run({ "a.test.qwe": 'test "a" { err("lost")? }' })).toContain("lost");
});

test("the checker says that a test outside a test file never runs", () => {
  const { stderr } = quillo(programFolder({ "main.qwe": 'test "a" { print(1) }' }), "check");
  expect(stderr).toContain('main.qwe:1: warning: the test "a" is never run');
});

test("no real file or database is read as data or changed", () => {
  const elsewhere = programFolder({});
  const folder = programFolder({
    "main.qwe": `db.open("orgs/{tenant}.db")?
      db.migrate()?
      let near = db.connect("app.db")?
      let far = db.connect(${JSON.stringify(join(elsewhere, "far.db"))})?
      let remote = db.connect(env("REMOTE"))?
      sessions({ store: "db" })
      route POST /in = set_session({ user: 1 })`,
    ".env": "REMOTE=postgres://127.0.0.1:1/live\nQUILLO_SYSTEM_DB=system.db",
    "migrations/1.sql": "create table rows (n integer)",
    "notes/kept.txt": "real",
    "notes/gone.txt": "real",
    "a.test.qwe": `test "changes everything" {
        for other in [near, far, remote] { expect(other.exec("create table rows (n integer)").error, null) }
        expect(db.tenants(), [])
        with_tenant("acme", () => expect(db.query("select * from rows"), []))
        expect(db.tenants(), ["acme"])
        expect(is_err(near.exec("attach 'app.db' as real")), true)
        expect(visitor().post("/in").status, 204)
        expect(read_file("notes/kept.txt"), "real")
        write_file("notes/kept.txt", "changed")?
        delete_file("notes/gone.txt")?
        restart()
        expect([read_file("notes/kept.txt"), is_err(read_file("notes/gone.txt")), db.tenants()], ["changed", true, ["acme"]])
      }
      test "sees none of that" {
        expect([read_file("notes/kept.txt"), read_file("notes/gone.txt"), db.tenants()], ["real", "real", []])
      }`,
  });
  mkdirSync(join(folder, "orgs"));
  for (const path of [join(folder, "app.db"), join(folder, "orgs/acme.db"), join(elsewhere, "far.db")]) {
    openSqlite(path).exec("create table rows (n integer); insert into rows values (1)").close();
  }
  const before = [folder, elsewhere].map(contentsOf);
  expect(quillo(folder, "test").stdout).toMatch(/2 passed, 0 failed\n/);
  expect([folder, elsewhere].map(contentsOf)).toEqual(before);
});
