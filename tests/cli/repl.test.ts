import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { ENV, programFolder, QUILLO } from "../support/quillo.ts";

const repl = (input: string, files = {}) =>
  spawnSync(process.execPath, [QUILLO, "repl"], { cwd: programFolder(files), env: ENV, input, encoding: "utf8" });

test("shows each value, and keeps variables, functions and types", () => {
  const { stdout, status } = repl(`let n = 2.0
type Pot = { size: int = 3 }
fn grown(p: Pot) = p.size * n
grown(Pot({}))
let n = n + 1
grown(Pot({}))
fn grown(p) = "redefined"
grown(1)
`);
  expect(stdout).toBe('6.0\n9.0\n"redefined"\n');
  expect(status).toBe(0);
});

test("a closure from an earlier entry shares its variables, and may wait", () => {
  expect(repl("let n = 0\nlet bump = () => { sleep(1); n += 1 }\nbump()\nbump()\nn\n").stdout).toBe("2\n");
});

test("an entry goes on while a bracket, a template, a tag or an operator is open", () => {
  const { stdout } = repl("fn twice(n) {\n  n * 2\n}\ntwice(1) +\n 3\n`a\nb`\n<p>\nhi\n</p>\n");
  expect(stdout).toBe('5\n"a\\nb"\n<p>hi</p>\n');
});

test("a failure or a syntax error is reported, and the next entry runs", () => {
  const { stdout, stderr, status } = repl('let a = 1\na / 0\n"open\nlet b = nope\nattempt(() => b) ?? "unset"\na\n');
  expect(stderr).toContain("division by zero");
  expect(stderr).toContain("never closed");
  expect(stdout).toBe('"unset"\n1\n');
  expect(status).toBe(1);
});

test("the database and a used file last for the whole run, and exit ends it", () => {
  const input =
    'use tally\nlet _ = db.exec("create table t (n)")\nbump(); bump()\ndb.query("select * from t")\ncount\nexit(3)\n9\n';
  const { stdout, status } = repl(input, { "tally.qwe": "let count = 0\nfn bump() { count += 1 }" });
  expect(stdout).toBe("[]\n2\n");
  expect(status).toBe(3);
});
