import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readPage } from "../../tools/refcheck/page.mjs";
import { programFolder, quillo } from "../support/quillo.ts";
import { ROOT } from "../support/refcheck.ts";

function newApp() {
  const parent = programFolder({});
  expect(quillo(parent, "new", "my app")).toMatchObject({ status: 0, stdout: expect.stringContaining("cd 'my app'") });
  return join(parent, "my app");
}

test("a new app checks clean and passes its tests", () => {
  const app = newApp();
  expect(quillo(app, "check")).toMatchObject({ status: 0, stderr: "" });
  expect(quillo(app, "test")).toMatchObject({ status: 0, stdout: expect.stringContaining("5 passed, 0 failed") });
  expect(readFileSync(join(app, ".gitignore"), "utf8")).toContain(".quillo/");
  expect(readFileSync(join(app, "README.md"), "utf8")).toMatch(/^# my app\n.*claude mcp add/s);
});

test("the tutorial ends with that very app", () => {
  const app = newApp();
  const { source, files } = readPage(join(ROOT, "content/guides/tutorial.md")).examples.at(-1).example;
  const paths = (readdirSync(app, { recursive: true }) as string[]).filter((path) => /\.(qwe|sql|css)$/.test(path));
  expect({ "main.qwe": source, ...files }).toEqual(
    Object.fromEntries(paths.map((path) => [path, readFileSync(join(app, path), "utf8")])),
  );
});

test("a folder that holds anything is left alone", () => {
  const parent = programFolder({ "app/main.qwe": "mine", file: "mine" });
  for (const name of ["app", "file"]) {
    expect(quillo(parent, "new", name)).toMatchObject({ status: 1, stderr: expect.stringContaining("exists already") });
  }
  expect(readdirSync(join(parent, "app"))).toEqual(["main.qwe"]);
  expect(quillo(programFolder({ ".git/HEAD": "" }), "new", ".").status).toBe(0);
});
