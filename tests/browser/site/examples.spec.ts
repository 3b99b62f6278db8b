import type { Page } from "@playwright/test";
import { expect, press, test, write } from "./fixtures.ts";

async function homeExample(page: Page) {
  await page.goto("/");
  const card = page.locator(".example").first();
  const output = card.locator("[data-role=output] pre > code");
  const editor = card.getByRole("textbox", { name: "Example code" });
  return {
    card,
    output,
    editor,
    status: card.locator(".caption > [role=status]"),
    printed: (await output.textContent()) as string,
  };
}

test("an example can be run, edited, run again and reset", async ({ page }) => {
  const { card, output, status, printed } = await homeExample(page);
  await press(card, "Run");
  await expect(status).toContainText("as printed");

  await press(card, "Edit");
  await write(
    card.getByRole("textbox", { name: "Example scenario" }),
    'ai_client().call("add_item", { name: "tea" }, [false])',
  );
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(output).toContainText("the user said no");

  await press(card, "Reset");
  await expect(output).toHaveText(printed);
  await expect(card.locator(".cm-editor")).toHaveCount(0);
});

test("an endless loop can be stopped, and the next run works", async ({ page }) => {
  const { card, output, editor, status } = await homeExample(page);
  await press(card, "Run");
  await expect(status).toContainText("as printed");
  await press(card, "Edit");
  await write(editor, "while true { }");
  await press(card, "Run");
  await press(card, "Stop");
  await expect(status).toHaveText("Stopped");

  await write(editor, "print(6 * 7)");
  await write(card.getByRole("textbox", { name: "Example scenario" }), "print(1)");
  await press(card, "Run");
  await expect(output).toHaveText("42\n1");
});

test("an edit survives a reload, until it is reset", async ({ page }) => {
  const { card, editor } = await homeExample(page);
  await press(card, "Edit");
  await write(editor, 'print("mine")');
  await page.reload();
  await expect(editor).toHaveText('print("mine")');
  await press(card, "Reset");
  await expect(card.locator("[data-role=main]")).toContainText("add_item");
  await page.reload();
  await expect(card.locator("[data-role=main]")).toContainText("add_item");
});

test("an example can be copied, and opened in the playground", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const { card } = await homeExample(page);
  const source = await card.locator("[data-role=main] pre").textContent();
  await press(card, "Copy");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(`${source}\n`);

  await press(card, "Open in playground");
  await expect(page.locator("#files [role=tab]")).toHaveText(["main.qwe", "scenario"]);
  await press(page, "Run");
  await expect(page.getByRole("log")).toContainText("salt &amp; pepper");
});

test("nothing heavy loads before it is asked for, and SQLite only for a program that uses it", async ({
  page,
  context,
}) => {
  const loaded: string[] = [];
  context.on("request", (request) => loaded.push(request.url()));
  await page.goto("/reference/upper/", { waitUntil: "networkidle" });
  expect(loaded.join("\n")).not.toMatch(/wasm|worker|editor|live-panes|search\.json|guest/);

  await press(page, "Run");
  await expect(page.locator(".example [role=status]").first()).toContainText("as printed");
  expect(loaded.join("\n")).toMatch(/\.wasm/);
  expect(loaded.join("\n")).not.toMatch(/sqlite3|editor/);
});

test("every example on the site gives its printed output", async ({ page }) => {
  test.setTimeout(900_000);
  await page.goto("/");
  // Each page's cards are brought into this one and run by their own buttons, so one worker serves them all.
  const { count, wrong } = await page.evaluate(async () => {
    const pages: { id: string }[] = await (await fetch("/pages.json")).json();
    const stage = document.querySelector(".sl-markdown-content") as HTMLElement;
    const wrong: object[] = [];
    let count = 0;
    for (const { id } of pages) {
      const html = await (await fetch(`/${id}/`)).text();
      const cards = [...new DOMParser().parseFromString(html, "text/html").querySelectorAll<HTMLElement>(".example")];
      for (const { dataset } of cards) {
        dataset.example = `${id}:${dataset.example}`;
        dataset.program = `${id}:${dataset.program}`;
      }
      stage.replaceChildren(...cards);
      for (const example of new Set(cards.map((card) => card.dataset.example))) {
        const part = (selector: string) =>
          stage.querySelector(`[data-example="${example}"] ${selector}`) as HTMLElement;
        const printed = part("[data-role=output] pre > code")?.textContent;
        if (printed === undefined) throw new Error(`${example} has no output block`);
        const status = part("[role=status]");
        await new Promise((resolve) => {
          new MutationObserver(() => /^(Ran|Failed)/.test(status.textContent) && resolve(null)).observe(status, {
            childList: true,
          });
          part("[data-action=run]").click();
        });
        count++;
        const got = part("[data-role=output] pre > code").textContent;
        if (got !== printed) wrong.push({ example, printed, got });
      }
    }
    return { count, wrong };
  });
  expect(wrong).toEqual([]);
  expect(count).toBeGreaterThan(250);
});
