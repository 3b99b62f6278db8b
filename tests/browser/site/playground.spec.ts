import type { Page } from "@playwright/test";
import { expect, framed, openShared, pane, press, test, write } from "./fixtures.ts";

const editorOf = (page: Page) => page.locator("#editor").getByRole("textbox");

async function runStarter(page: Page, label: string) {
  await page.goto("/playground/");
  await expect(page.locator("#run")).toBeEnabled();
  await page.getByLabel("Open a program").selectOption({ label });
  await expect(page.locator("#findings")).toHaveText("The checker finds no problems.");
}

async function signIn(page: Page) {
  await framed(page).getByLabel("Your name").fill("ines");
  await framed(page).getByRole("button", { name: "Sign in" }).click();
  await expect(framed(page).getByRole("heading")).toHaveText("Notes of ines");
}

test("a reader signs in, makes a token, calls a tool, answers its questions and sees the row", async ({ page }) => {
  await runStarter(page, "Notes, with tools for AI clients");
  await signIn(page);
  await framed(page).getByRole("button", { name: "Make a token" }).click();
  await expect(framed(page).locator("code")).toContainText("qmcp_");

  await pane(page, "AI client");
  await expect(page.getByLabel("Token", { exact: true })).toHaveValue(/^qmcp_/);
  await expect(page.locator(".tools")).toContainText("Saves a note, once the user has agreed.");
  await page.locator(".tools").getByLabel("text").fill("water the ferns");
  await press(page, "Call add_note");
  await expect(page.getByRole("radio", { name: "Home" })).toBeChecked();
  await page.getByRole("radio", { name: "Work" }).check();
  await press(page, "Answer");
  await press(page.getByRole("group", { name: 'Save "water the ferns"?' }), "Yes");
  await expect(page.locator(".result")).toHaveText('{"result":1}');
  await page.locator(".calls").getByText("Raw messages").click();
  await expect(page.locator(".calls .raw")).toContainText('"resultType": "input_required"');

  await pane(page, "Database");
  await expect(page.getByRole("table", { name: "notes" }).locator("td")).toHaveText([
    "1",
    "ines",
    "work",
    "water the ferns",
  ]);
});

test("a new run leaves a page that only a form could reach", async ({ page }) => {
  await openShared(
    page,
    'route GET / = <form method="post" action="/done"><button>Go</button></form>\nroute POST /done = "done"',
  );
  await press(page, "Run");
  await framed(page).getByRole("button").click();
  await expect(page.getByLabel("Address")).toHaveValue("/done");
  await press(page, "Run");
  await expect(framed(page).getByRole("button")).toBeVisible();
});

test("the notes starter saves nothing for no one, and its user can decline a question", async ({ page }) => {
  await runStarter(page, "Notes, with tools for AI clients");
  await expect(framed(page).getByLabel("Your name")).toBeVisible();
  await pane(page, "AI client");
  await page.locator(".tools").getByLabel("text").fill("x");
  await press(page, "Call add_note");
  await expect(page.locator(".result.problem")).toContainText("sign in first");
  await pane(page, "Browser");
  await signIn(page);
  await pane(page, "AI client");
  await press(page, "Call add_note");
  await press(page, "Decline");
  await expect(page.locator(".result.problem").last()).toContainText("the user declined to answer");
});

test("components, server fns and live data work in the Browser pane", async ({ page }) => {
  await runStarter(page, "A live poll, with a component");
  await framed(page).getByRole("button", { name: "Soup" }).click();
  await expect(framed(page).getByText("Votes so far: 1")).toBeVisible();
  await pane(page, "AI client");
  await page.locator(".tools").getByLabel("dish").selectOption("Salad");
  await press(page, "Call vote");
  await expect(page.locator(".result")).toContainText("counted");
  await pane(page, "Browser");
  await expect(framed(page).getByText("Votes so far: 2")).toBeVisible();
});

test("a component's styles, dialog and own navigation work", async ({ page }) => {
  await openShared(
    page,
    `component App() {
  style css\`h1 { color: rgb(0, 128, 0) }\`
  <main>
    <h1>{url().path}</h1>
    <a href="/second">On</a>
    <button onclick={() => { if ask("Leave?") { navigate("/third") } }}>Leave</button>
  </main>
}
route GET /* = <html><head></head><body><App/></body></html>`,
  );
  await press(page, "Run");
  const heading = framed(page).getByRole("heading", { level: 1 });
  await expect(heading).toHaveCSS("color", "rgb(0, 128, 0)");
  await framed(page).getByRole("button", { name: "Leave" }).click();
  await framed(page).getByRole("button", { name: "OK" }).click();
  await expect(heading).toHaveText("/third");
  await framed(page).getByRole("link").click();
  await expect(page.getByLabel("Address")).toHaveValue("/second");
  await press(page, "Back");
  await expect(heading).toHaveText("/third");
  await expect(page.getByRole("log", { includeHidden: true })).not.toContainText(/second|third/);
});

test("forms, the address bar and Back work, in a program of several files", async ({ page }) => {
  await runStarter(page, "A guestbook, in several files");
  await framed(page).getByLabel("Name").fill("<b>Ola</b>");
  await framed(page).getByLabel("Message").fill("Lovely & warm");
  await framed(page).getByRole("button", { name: "Sign" }).click();
  await expect(framed(page).getByRole("listitem").first()).toContainText("Lovely & warm <b>Ola</b>");
  await page.getByLabel("Address").fill("/entries.json");
  await page.keyboard.press("Enter");
  await expect(page.locator(".screen pre")).toContainText('"message":"Lovely & warm"');
  await press(page, "Back");
  await expect(framed(page).getByRole("listitem")).toHaveCount(2);
});

test("a script's output is shown", async ({ page }) => {
  await runStarter(page, "A first script");
  await expect(page.getByRole("log")).toContainText("total: 15.75");
  await expect(page.locator("#status")).toHaveText("Finished");
});

test("links, uploads and streams reach the program", async ({ page }) => {
  await openShared(
    page,
    `route GET / = <a href="up?x=1">on</a>
route GET /up = <form method="post" enctype="multipart/form-data"><input type="file" name="f"/><button>Send</button></form>
route POST /up = stream(send => {
  send(request.query.x + ":")
  sleep(20)
  send(request.files.f.filename)
})`,
  );
  await press(page, "Run");
  await framed(page).getByRole("link").click();
  await framed(page)
    .locator("input")
    .setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("hi") });
  await framed(page).getByRole("button", { name: "Send" }).click();
  await expect(page.locator(".screen pre")).toHaveText("1:a.txt");
});

test("the editor knows the program's tables", async ({ page }) => {
  await page.goto("/playground/");
  await write(
    editorOf(page),
    'db.exec("create table pots (size integer)")?; print(db.query("select sise from pots")?)',
  );
  await expect(page.locator("#findings")).toContainText("did you mean size");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("sise");
});

test("the editor shows findings, completions and hover", async ({ page }) => {
  await page.goto("/playground/");
  await write(editorOf(page), 'print(uper("a"))');
  await expect(page.locator("#findings")).toContainText(/main\.qwe:1: error: .*uper/);
  await expect(page.locator("#findings code").first()).toHaveText("uper");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("uper");
  await expect(page.locator("#editor .t-string")).toHaveText('"a"');

  await write(editorOf(page), "");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("db.quer");
  await expect(page.locator(".cm-tooltip-autocomplete li").first()).toContainText("query(sql: str, ...values: any)");

  await write(editorOf(page), 'print(trim(" a "))');
  // The editor drops a hover that the colours or the findings of the new text overtake.
  await expect(async () => {
    await page.mouse.move(0, 0);
    await page.locator("#editor").getByText("trim").hover();
    await expect(page.locator(".hover")).toContainText("trim(text: str) -> str", { timeout: 3000 });
  }).toPass();
});

test("a file can be added, used and removed", async ({ page }) => {
  const others = ["a", "b", "c", "d"].map((letter) => [`${letter.repeat(30)}.txt`, ""]);
  await openShared(page, "use words\nprint(greeting)", Object.fromEntries(others));
  await press(page, "Add a file");
  await page.getByLabel("The new file's path").fill("words.qwe");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("tab", { name: "words.qwe" })).toBeInViewport({ ratio: 0.9 });
  await write(page.getByRole("textbox", { name: "words.qwe" }), 'let greeting = "hej"');
  await press(page, "Run");
  await expect(page.getByRole("log")).toHaveText("hej");
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Remove this file");
  await expect(page.locator("#findings")).toContainText("words");
});

const ENDLESS = {
  "at the top level": "while true { }",
  "that prints": 'while true { print("more") }',
  "in a route": "route GET / { while true { } }",
};

for (const [where, source] of Object.entries(ENDLESS)) {
  test(`an endless loop ${where} leaves the page alive, and the next run works`, async ({ page }) => {
    await openShared(page, source);
    await press(page, "Run");
    await write(editorOf(page), "print(6 * 7)");
    await page.evaluate(() => document.querySelector<HTMLElement>("#stop")?.click());
    await expect(page.locator("#status")).toHaveText(/Stopped|Failed/);
    await press(page, "Run");
    await expect(page.getByRole("log")).toHaveText("42");
  });
}

test("an endless loop in the program's page can be stopped", async ({ page }) => {
  await openShared(
    page,
    'route GET / = <script>{raw("console.log(`looping`); setTimeout(() => { for (;;) console.log(1); }, 100)")}</script>',
  );
  await press(page, "Run");
  await expect(page.getByRole("log", { includeHidden: true })).toContainText("looping");
  // A page that is looping can give no sign of it.
  await page.waitForTimeout(500);
  await press(page, "Stop");
  await write(editorOf(page), "route GET / = <p>calm</p>");
  await press(page, "Run");
  await expect(framed(page).getByText("calm")).toBeVisible();
});

test("the draft survives a reload in the middle of a run", async ({ page }) => {
  await page.goto("/playground/");
  await write(editorOf(page), "while true { } // mine");
  await press(page, "Run");
  await page.reload();
  await expect(editorOf(page)).toHaveText("while true { } // mine");
  await press(page, "Stop");
  await expect(page.locator("#status")).toHaveText("Stopped");
});

test("a shared link holds the program, does not run until asked, and costs no draft", async ({ page, context }) => {
  await page.goto("/playground/");
  await write(editorOf(page), 'print("shared ✓")');
  await press(page, "Share");
  await expect(page).toHaveURL(/#v1=/);
  const link = page.url();
  await write(editorOf(page), "// my own work");
  await page.close();

  const other = await context.newPage();
  const loaded: string[] = [];
  context.on("request", (request) => loaded.push(request.url()));
  await other.goto(link);
  await expect(editorOf(other)).toHaveText('print("shared ✓")');
  await expect(other.locator("#findings")).toContainText("no problems");
  expect(loaded.join("\n")).not.toMatch(/\.wasm|guest/);
  await press(other, "Run");
  await expect(other.getByRole("log")).toHaveText("shared ✓");
  await other
    .getByLabel("Open a program")
    .selectOption(await other.locator("option", { hasText: "// my own work" }).getAttribute("value"));
  await expect(editorOf(other)).toHaveText("// my own work");
});

test("a link that was cut short says so", async ({ page }) => {
  await page.goto("/playground/#v1=eJyrVspNzMxTslIq");
  await expect(page.locator("#notice")).toContainText("cut short");
});

test("drafts of version 1 open, and two tabs keep their own work", async ({ page, context }) => {
  await page.goto("/playground/");
  await page.evaluate(() => {
    localStorage.setItem("quillo-playground-v1", '{"main":"// current"}');
    localStorage.setItem("quillo-playground-earlier-v1", '[{"main":"// earlier"}]');
  });
  await page.reload();
  await expect(editorOf(page)).toHaveText("// current");
  const other = await context.newPage();
  await other.goto("/playground/");
  await expect(editorOf(other)).toHaveText("// current");
  await write(editorOf(page), "// first tab");
  await write(editorOf(other), "// second tab");
  await page.reload();
  await expect(editorOf(page)).toHaveText("// first tab");
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Delete draft");
  await expect(page.locator("optgroup[label='Your drafts'] option")).toHaveText([/second tab/, /earlier/]);
});

test("files that the program does not load are checked, and Format tidies the one in view", async ({ page }) => {
  await openShared(page, "print( 1+2 )", { "unused.qwe": 'print(uper("a"))' });
  await expect(page.locator("#findings")).toContainText("unused.qwe:1: error");
  await press(page, "Format");
  await expect(editorOf(page)).toHaveText("print(1 + 2)");
});

test("Enter leaves comments and whole words alone", async ({ page }) => {
  await openShared(page, "");
  await editorOf(page).click();
  for (const line of ["// my first test", "let a = true"]) {
    await page.keyboard.type(line, { delay: 30 });
    // The list of completions gives no sign when it stays closed.
    await page.waitForTimeout(500);
    await page.keyboard.press("Enter");
  }
  await page.keyboard.type("1");
  expect(await page.locator("#editor .cm-line").allTextContents()).toEqual(["// my first test", "let a = true", "1"]);
});

test("a file of tests sees the program's names, and a failed test fails the run", async ({ page }) => {
  await openShared(page, "fn two() = 2", { "main.test.qwe": 'test "two" { expect(two(), 3) }' });
  await expect(page.locator("#findings")).toHaveText("The checker finds no problems.");
  await press(page, "Run");
  await expect(page.locator("#status")).toHaveText("Failed");
  await expect(page.getByRole("log")).toContainText("two");
});
