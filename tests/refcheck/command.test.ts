import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { programFolder } from "../support/quillo.ts";
import { fence, ROOT, refcheck } from "../support/refcheck.ts";

const read = (folder: string, name = "page.md") => readFileSync(join(folder, name), "utf8");

test("a stale output fails with a diff, and --write mends only that", () => {
  const page = (output: string) =>
    `\uFEFF# Title  \n\n> 1. ~~~quillo\n>    print(6 * 7)\n>    ~~~\n>\n>    ~~~output\n>    ${output}\n>    ~~~\n\n${fence("quillo", "print(1)")}\n${fence("output", "1")}*end*`.replaceAll(
      "\n",
      "\r\n",
    );
  const folder = programFolder({ "page.md": page("41") });

  const checked = refcheck(folder, ["page.md"]);
  expect(checked).toMatchObject({ status: 1, summary: "1 passed, 1 failed" });
  expect(checked.stdout).toMatch(/^page\.md:3: .*stale.*\n +-41\n +\+42\n/);
  expect(read(folder)).toBe(page("41"));

  expect(refcheck(folder, ["--write", "page.md"])).toMatchObject({ status: 0, summary: "2 passed, 0 failed" });
  expect(read(folder)).toBe(page("42"));
  expect(refcheck(folder, ["--write", "page.md"]).stdout).toBe("2 passed, 0 failed\n");
});

test("each broken example is reported at its line, and keeps its output", () => {
  const broken = [
    [fence("quillo", "print(1 / len([]))") + fence("output", "old"), /it failed: line 1: /],
    [fence("quillo", "print(nothing)"), /line 1: error: .*nothing/],
    [fence("quillo error", "print(1)"), /should fail/],
    [fence("quillo check", "print(1)"), /found nothing/],
    [fence("quillo", "let a = 1"), /no output/],
    [fence("quillo", 'print(1)\nroute GET / = "hi"'), /needs a scenario/],
    [fence("quillo ignore", "print(1)"), /unknown fence/],
    [fence("quillo setup", 'let a = [1] - len("")') + fence("quillo error", "print(1)"), /setup line 1/],
    [fence("sql file=../x.sql", "select 1"), /not a plain path/],
    [fence("quillo try", "print(1)"), /no example above/],
    [fence("output", "1"), /belongs to no example/],
    [fence("quillo setup", "let a = 1"), /no example follows/],
    ["```quillo\nprint(1)\n", /never closed/],
    [Buffer.from(`caf\xe9\n${fence("quillo", "print(1)")}`, "latin1"), /not UTF-8/],
  ] as const;
  const folder = programFolder(Object.fromEntries(broken.map(([text], index) => [`${index}.md`, text])));
  const { status, stdout } = refcheck(folder, ["--write", "."]);
  expect(status).toBe(1);
  broken.forEach(([text, cause], index) => {
    expect(stdout.split("\n").find((line) => line.startsWith(`${index}.md:`))).toMatch(cause);
    expect(readFileSync(join(folder, `${index}.md`))).toEqual(Buffer.from(text));
  });
});

test("an endless loop, a memory hog, endless recursion and a flood each fail alone", () => {
  const hostile = [
    "while true {}",
    'let all = []\nwhile true { all = push(all, repeat("x", 1000000) + str(len(all))) }',
    "fn down(n) = down(n + 1) + 1\nprint(down(0))",
    'while true { print("more") }',
  ];
  const fine = fence("quillo", 'db.open(":memory:")\nprint(db.one("select 1 as n"))') + fence("output", "{ n: 1 }");
  const folder = programFolder({ "page.md": hostile.map((source) => fence("quillo", source) + fine).join("") });
  const { stdout, summary } = refcheck(folder, ["page.md"]);
  expect(summary).toBe("4 passed, 4 failed");
  expect(stdout).toMatch(/ran for over.*memory.*too deep.*printed over/s);
});

test("a page that does not exist is bad usage", () => {
  expect(refcheck(ROOT, ["no_such_page"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no_such_page"),
  });
});

test("the reference is held to the builtins, and links to the pages", () => {
  const shown = (source: string, output: string) => fence("quillo", source) + fence("output", output);
  const root = programFolder({
    "content/reference/trim.md": `## Examples\n${shown('print(" a ".trim())', "a")}[ok](/reference/upper/) [ok](#examples) [ok](https://example.com/)`,
    "content/reference/upper.md": `${shown('// upper(x)\nprint("upper(x)")', "upper(x)")}[a](/guides/none/) [b](/reference/trim/#none)`,
    "content/reference/trimm.md": fence("quillo", "print(1)"),
  });
  cpSync(join(ROOT, "tools"), join(root, "tools"), { recursive: true });
  for (const name of ["dist", "node_modules"]) symlinkSync(join(ROOT, name), join(root, name));

  expect(refcheck(root, ["trim"], root)).toMatchObject({ status: 0, stdout: "1 passed, 0 failed\n" });
  const { status, stdout } = refcheck(root, ["--write"], root);
  expect(status).toBe(1);
  expect(stdout).toContain("trimm.md:1: there is no builtin named `trimm`");
  expect(stdout).toContain("upper.md:1: no example on this page calls `upper`");
  expect(stdout).toContain("dead link /guides/none/");
  expect(stdout).toContain("dead link /reference/trim/#none");
  expect(stdout).toContain("the builtin `lower` has no page");
  expect(read(root, "content/reference/trimm.md")).toContain(fence("output", "1"));
});
