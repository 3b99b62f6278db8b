// What the build works out about a page's examples, and how the sandbox treats one that a reader has edited.

import { describe, expect, test } from "vitest";
import type { PageExample } from "#fences";
import { BUILTINS_WITH_TESTING, LanguageService, MAIN_FILE } from "#language";
import type { Example } from "#sandbox";
import { runExampleOnNode } from "../../runtime/hosts/node/run-example.ts";
import { placesIn } from "../../site/examples/places.ts";
import { liveTabsOf } from "../../site/markdown/live-tabs.ts";
import { portableSetup } from "../../site/markdown/portable-setup.ts";
import { nearestPages } from "../../site/nearest-pages.ts";
import { CONTENT, pagesIn, readPage } from "../../tools/refcheck/page.mjs";

const example = (source: string, more: Partial<Example> = {}): Example => ({
  ...{ mode: "run", source, setup: null, files: {}, scenario: null },
  ...more,
});

describe("an edited example", () => {
  const PASSING_TEST = { "a.test.qwe": 'test "holds" { expect(1, 1) }' };
  test.each([
    ["a mended report", example("print(1)", { mode: "check" }), "1"],
    ["a mended failure", example("print(1)", { mode: "error" }), "1"],
    ["a mended test", example("", { mode: "error", files: PASSING_TEST }), expect.stringContaining("1 passed")],
    ["one that prints nothing", example("let x = 1"), ""],
    ["a route with no scenario", example('route GET / = "hi"'), ""],
  ])("just runs, where its author would be refused: %s", async (_what, written, output) => {
    expect((await runExampleOnNode(written)).problem).not.toBeNull();
    expect(await runExampleOnNode({ ...written, isEdited: true })).toEqual({ output, problem: null });
  });

  test.each([
    ["check", "print(nope)", "line 1: error: unknown name `nope`"],
    ["error", 'unwrap(err("no"))', "it failed: line 1: "],
    ["error", "print(", "line 1: error: "],
  ] as const)("fails with the program's own reason: %s %s", async (mode, source, reason) => {
    expect((await runExampleOnNode(example(source, { mode, isEdited: true }))).problem).toContain(reason);
  });
});

test("a message's places are found in every file, and not in what a program prints", () => {
  const messages =
    "it failed: line 2: no\nscenario line 3: error: x\n  log: lib/a.qwe:4: y\nsee line 9: z\nline 2: again";
  expect(placesIn(messages, "main.qwe")).toEqual([
    { file: "main.qwe", line: 2 },
    { file: "scenario", line: 3 },
    { file: "lib/a.qwe", line: 4 },
  ]);
});

describe("the setup that Copy gives", () => {
  test.each([
    ['let a = 1 // one\n// A stand-in.\nstub_http("x", r => 1) // why\nlet b = 2\n', "let a = 1 // one\nlet b = 2\n"],
    ["fn two() = one()\nfn one() = visitor()\nlet [x] = [two()]\nprint(x)\nlet y = 1\n", "let y = 1\n"],
    ['let database = "visitor"\nprint(database)\n', 'let database = "visitor"\nprint(database)\n'],
  ])("%j", (setup, portable) => expect(portableSetup(setup)).toBe(portable));

  test("needs no test's names, on any page whose main code needs none", () => {
    const builtins = new Map([...BUILTINS_WITH_TESTING].filter(([, { where }]) => where !== "test"));
    const examples: PageExample[] = pagesIn(CONTENT).flatMap((path: string) => readPage(path).examples);
    const copied = examples
      .filter(({ fences, example }) => fences.setups.length > 0 && example.mode === "run")
      .filter(({ example }) => portableSetup(example.source) === example.source)
      .map(({ example }) => ({
        ...example.files,
        [MAIN_FILE]: `${portableSetup(example.setup ?? "")}\n${example.source}`,
      }));
    const refused = copied.flatMap((files: Record<string, string>) =>
      new LanguageService({ main: MAIN_FILE, builtins, read: (path) => files[path] ?? null })
        .findings()
        .flatMap(({ level, message }) => (level === "error" ? `${message}\n${files[MAIN_FILE]}` : [])),
    );
    expect(refused).toEqual([]);
    expect(copied.length).toBeGreaterThan(30);
  }, 120_000);
});

test.each([
  ["route GET /:a = <b/>", "GET /x\n  -> 200 <b>1</b>\nGET /x\n  -> 200 <b>2</b>", "/x", false, "<b>2</b>"],
  ["route GET / = f()", "ada: GET /\n  -> 200\n     x-a: b\n     <p>\n     a</p>", "/", false, "<p>\na</p>"],
  ["route GET /a = <b/>\nfn mcp f() = 1", "POST /b\n  -> 200 <i/>", "/a", true, null],
  ["route GET / = <b/>", "POST /in\n  -> 204\n     sets the session cookie\nGET /\n  -> 200 <b/>", "/", false, null],
  ["route GET / = f()", "GET /\n  -> 200\n     content-type: image/svg+xml\n     <svg/>", null, false, null],
  ["fn f() = set_session({})\nroutes /a | g { route GET / = <b/> }", "GET /a\n  -> 200 <b/>", null, false, null],
  ["route GET / = [1]\nfn mcp prompt p() = 1", "GET /\n  -> 200 [1]", null, false, null],
])("the tabs of %j", (source, output, pagePath, hasTools, preview) => {
  const written = { example: example(source), output } as PageExample;
  expect(liveTabsOf(written, true)).toEqual({ pagePath, hasTools, preview });
});

test.each([
  ["/reference/setCookie.html", ["/reference/set_cookie/", "/reference/cookie/"]],
  ["/docs/tutorail", ["/guides/tutorial/"]],
  ["/query/", ["/reference/db.query/"]],
  ["/wp-admin/", []],
  ["/%/", []],
])("the pages nearest to %s", (path, wanted) => {
  const all = ["/reference/cookie/", "/reference/set_cookie/", "/reference/db.query/", "/guides/tutorial/"];
  expect(
    nearestPages(
      path,
      all.map((href) => ({ href })),
    ).map(({ href }) => href),
  ).toEqual(wanted);
});
