import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";
import { expect, framed, openShared, pane, press, test, write } from "./fixtures.ts";

const editorOf = (page: Page) => page.locator("#editor .cm-content");

const counter = (heading: string) => `db.open("a.db")?
db.exec("create table if not exists visits (n integer)")?
route GET / = <form method="post">
    <h1>${heading} {session().user ?? "nobody"} {db.one("select count(*) as n from visits")?.n}</h1>
    <button>Add</button><a href="/loop">Loop</a>
</form>
route POST / {
    db.exec_many("insert into visits values (?)", for n in 0..60 => [n])?
    set_session({ user: "ines" })
    redirect("/")
}
route GET /loop { while true { } }`;

async function addRows(page: Page) {
  await openShared(page, counter("First"));
  await press(page, "Run");
  await framed(page).getByRole("button").click();
  await expect(framed(page).getByRole("heading")).toHaveText("First ines 60");
}

test("rows and the sign-in outlast an edit, a failed run and Stop, until Reset data", async ({ page }) => {
  await addRows(page);
  const heading = framed(page).getByRole("heading");
  await write(editorOf(page), counter("Second"));
  await expect(heading).toHaveText("Second ines 60");

  await write(editorOf(page), counter("Third").replace("if not exists ", ""));
  await expect(page.getByRole("log")).toContainText("began with the data of the last one");
  await write(editorOf(page), counter("Fourth"));
  await expect(heading).toHaveText("Fourth ines 60");
  await press(page, "Stop");
  await press(page, "Run");
  await expect(heading).toHaveText("Fourth ines 60");
  await press(page, "Reset data");
  await expect(heading).toHaveText("Fourth nobody 0");
});

test("an endless loop fails its request alone", async ({ page }) => {
  await addRows(page);
  await framed(page).getByRole("link").click();
  await expect(page.getByRole("log", { includeHidden: true })).toContainText("line 12: it ran for over 5 s");
  await expect(page.locator(".screen")).toContainText("line 12: it ran for over 5 s");
  await press(page, "Back");
  await expect(framed(page).getByRole("heading")).toHaveText("First ines 60");
  await expect(page.locator("#status")).toHaveText("Serving");
});

test("the Database pane follows writes, pages, and answers queries after Stop", async ({ page }) => {
  await addRows(page);
  await page.getByLabel("Keep the page in view").check();
  await pane(page, "Database");
  await framed(page).getByRole("button").click();
  await expect(page.locator("#tables h2").first()).toHaveText("visits 120 rows");
  await press(page, "Stop");
  await press(page, "Next rows");
  await expect(page.getByRole("table", { name: "visits" }).locator("td").first()).toHaveText("50");
  for (const [sql, answer] of [
    ["with a as (select 1) delete from visits", "syntax error"],
    ["select count(*) as all_rows from visits;", "all_rows120"],
  ]) {
    await page.getByLabel("Query", { exact: true }).fill(sql);
    await page.keyboard.press("Enter");
    await expect(page.locator("#query-answer")).toContainText(answer);
  }
});

test("tables in memory can be read after Stop, and start afresh at the next run", async ({ page }) => {
  await openShared(
    page,
    'db.open(":memory:")?\ndb.exec("create table t (n)")?\nroute GET / = db.exec("insert into t values (7)")?',
  );
  for (const _ of ["first", "second"]) {
    await press(page, "Run");
    await expect(page.locator(".screen pre")).toBeAttached();
    await press(page, "Stop");
    await pane(page, "Database");
    await expect(page.getByRole("table", { name: "t" }).locator("td")).toHaveText(["7"]);
  }
  await expect(page.locator("#tables")).toContainText("Tables in memory start afresh");
});

test("a migration waits for Run, so that half of one is never applied", async ({ page }) => {
  await openShared(page, 'db.open("a.db")?\ndb.migrate()\nroute GET / = "up"', {
    "migrations/1.sql": "create table a (n);",
  });
  await press(page, "Run");
  await expect(page.locator("#status")).toHaveText("Serving");
  await press(page, "Add a file");
  await page.keyboard.type("migrations/2.sql\n");
  await write(page.getByRole("textbox", { name: "migrations/2.sql" }), "create table b (n);");
  await expect(page.locator("#notice")).toContainText("press Run when it is whole");
  await press(page, "Run");
  await pane(page, "Database");
  await expect(page.getByRole("table", { name: "b", exact: true })).toBeVisible();
});

test("a failure is marked in the editor and leads to its line", async ({ page }) => {
  await openShared(page, "use sums\nprint(share(0))", { "sums.qwe": "// Shares.\nfn share(n) = 6 / n" });
  await press(page, "Run");
  await page.getByRole("log").getByRole("button").click();
  await expect(page.getByRole("textbox", { name: "sums.qwe" })).toBeFocused();
  await expect(page.locator(".cm-lintRange-error").first()).toContainText("fn");
});

test("a name is changed in every file, text is replaced, and the program is downloaded", async ({ page }) => {
  await openShared(page, "use words\nprint(greeting)", { "words.qwe": 'let greeting = "hej"' });
  await editorOf(page).click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.press("ArrowLeft");
  page.once("dialog", (dialog) => dialog.accept("hello"));
  await page.keyboard.press("F2");
  await expect(editorOf(page)).toContainText("print(hello)");
  const stored = await page.evaluate(() => Object.values(localStorage).join());
  expect(stored).toContain("let hello");
  await page.keyboard.press("Tab");

  await pane(page, "words.qwe");
  await press(page, "Find");
  await page.keyboard.type("hej");
  await page.getByRole("textbox", { name: "Replace" }).pressSequentially("olá");
  await press(page, "replace all");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  const files = Object.entries(unzipSync(readFileSync(await download.path())));
  expect(Object.fromEntries(files.map(([path, bytes]) => [path, strFromU8(bytes)]))).toEqual({
    "program/main.qwe": "use words\n    print(hello)",
    "program/words.qwe": 'let hello = "olá"',
  });
});

test("a starter runs on opening, shows its JavaScript, and the split moves by keyboard", async ({ page }) => {
  await page.goto("/playground/");
  await expect(framed(page).getByLabel("Your name")).toBeVisible();
  await pane(page, "JavaScript");
  await expect(page.locator("#code")).toContainText("add_note");
  const width = async () => (await page.locator(".source").boundingBox())?.width as number;
  const before = await width();
  await page.getByRole("separator", { name: "The editor's width" }).press("ArrowLeft");
  expect(await width()).toBeLessThan(before);
});
