// What a reader meets when they edit an example.

import type { Locator, Page } from "@playwright/test";
import { expect, press, test, write } from "./fixtures.ts";

const cardWith = (page: Page, text: string) => page.locator(".example", { hasText: text }).first();
/** A card keeps its ids while its text is edited. */
const pinned = async (card: Locator) =>
  card.page().locator(`.example[data-example="${await card.getAttribute("data-example")}"]`);
const codeOf = (card: Locator) => card.getByRole("textbox", { name: "Example code" });

/** Whether the caret is in the window, with nothing drawn over it. */
const isCaretInSight = (page: Page) =>
  page.evaluate(() => {
    const node = getSelection()?.focusNode as Node;
    const line = (node instanceof Element ? node : node.parentElement)?.closest(".cm-line") as Element;
    const { top, bottom } = line.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) => document.elementFromPoint(innerWidth / 2, y)?.closest(".cm-editor"));
  });

test("a mended example just runs, and so does one that prints nothing", async ({ page }) => {
  await page.goto("/guides/first-program/");
  const card = await pinned(cardWith(page, "plnats"));
  await press(card, "Edit");
  for (const [code, status, output] of [
    ['print(len(["fern"]))', /^Ran in \d+ ms$/, "1"],
    ['route GET / = "hello"', /printed nothing/, ""],
  ] as const) {
    await write(codeOf(card), code);
    await press(card, "Run");
    await expect(card.getByRole("status")).toHaveText(status);
    await expect(card.locator("[data-role=output] pre")).toHaveText(output);
    await expect(card.getByRole("alert")).toHaveCount(0);
  }
});

test("output that other code made is marked, in every scenario and after a reload", async ({ page }) => {
  await page.goto("/reference/mcp_token/");
  const main = page.locator('[data-example="0"]', { has: page.locator("[data-role=main]") });
  const second = page.locator('[data-example="1"]');
  const [first, status] = [page.locator('[data-example="0"] [role=status]'), second.getByRole("status")];
  const printed = await second.locator("[data-role=output] pre").textContent();
  await press(main, "Edit");
  await codeOf(main).press("ControlOrMeta+End");
  await page.keyboard.insertText('\nprint("edited")');
  await expect(status).toContainText("The code has changed");
  await page.reload();
  await expect(first).toContainText("The code has changed");

  await press(second, "Run");
  await expect(status).toContainText("Ran in");
  await expect(second.locator("[data-role=output] pre")).toContainText("edited");
  await press(main, "Reset");
  await expect(second.locator("[data-role=output] pre")).toHaveText(printed as string);
  await expect(page.locator(".stale")).toHaveCount(0);
});

test("a failure is in sight after any output, and leads to its line", async ({ page }) => {
  await page.goto("/reference/mcp_token/");
  const cards = page.locator('[data-example="0"]');
  await press(cards, "Edit");
  await write(codeOf(cards), `for n in 0..5000 { print(n) }${"\n".repeat(40)}unwrap(err("the reason"))`);
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(cards.locator(".problem")).toContainText("the reason");
  await expect(cards.locator(".problem")).toBeInViewport({ ratio: 1 });
  await expect(codeOf(cards)).toBeFocused();

  await cards.getByRole("button", { name: "main.qwe, line 41" }).click();
  await expect(cards.locator(".cm-failedLine")).toHaveText('unwrap(err("the reason"))');
  await expect(cards.locator(".cm-lineNumbers").getByText("41", { exact: true })).toBeInViewport();
  await page.keyboard.type(" ");
  await expect(cards.locator(".cm-failedLine")).toHaveCount(0);
});

for (const width of [390, 1280]) {
  test(`the caret never hides under the bars, at ${width} px`, async ({ page }) => {
    await page.setViewportSize({ width, height: 640 });
    await page.goto("/reference/mcp_token/");
    const card = page.locator(".example").first();
    await press(card, "Run");
    await expect(page.locator(".example [role=status]").first()).toContainText("as printed");
    await card.getByRole("button", { name: "Edit" }).press("Enter");
    await expect(codeOf(card)).toBeFocused();
    await page.keyboard.type("x");
    await expect.poll(() => isCaretInSight(page)).toBe(true);

    await page.keyboard.press("ControlOrMeta+End");
    await page.mouse.wheel(0, 900);
    await expect(codeOf(card)).not.toBeInViewport();
    await page.keyboard.press("ArrowUp");
    await expect.poll(() => isCaretInSight(page)).toBe(true);
  });
}

test("Edit and Copy act on the file beneath them, and every file has buttons", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto("/guides/tutorial/");
  await expect(page.locator(".example:has([data-path]):not(:has([data-action=run]))")).toHaveCount(0);
  const copies = await page.evaluate(async () => {
    const pairs = [];
    for (const part of document.querySelectorAll("[data-path]")) {
      const own = part.querySelector<HTMLElement>("[data-action=copy]");
      (own ?? part.parentElement?.querySelector<HTMLElement>(".bar [data-action=copy]"))?.click();
      pairs.push([await navigator.clipboard.readText(), `${part.querySelector("pre")?.textContent}\n`]);
    }
    return pairs;
  });
  expect(copies.length).toBeGreaterThan(5);
  for (const [copied, shown] of copies) expect(copied).toBe(shown);

  const card = page.locator(".example", { has: page.locator('[data-path="tasks.qwe"]') }).first();
  await card.evaluate((element) => element.scrollIntoView());
  await press(card, "Edit");
  await expect(card.getByRole("textbox").first()).toBeFocused();
  expect(await isCaretInSight(page)).toBe(true);
});

test("Copy leaves out the setup's lines that work only in a test", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto("/reference/mcp_token/");
  await press(page.locator(".example").first(), "Copy");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toMatch(/^db\.open[\s\S]*fn mcp my_books/);
  expect(copied).not.toMatch(/quietly|find_token/);
});

test("offline, a first Run and a first Edit say what is wrong, and both work once the network is back", async ({
  page,
  context,
}) => {
  await page.goto("/reference/upper/", { waitUntil: "networkidle" });
  const card = page.locator(".example").first();
  await context.setOffline(true);
  await press(card, "Run");
  await expect(card.getByRole("alert")).toContainText("The sandbox could not be loaded. Check your connection");
  await press(card, "Edit");
  await expect(card.getByRole("alert")).toContainText("The editor could not be loaded");
  await context.setOffline(false);
  await press(card, "Run");
  await expect(card.getByRole("status")).toContainText("as printed");
  await press(card, "Edit");
  await expect(codeOf(card)).toBeFocused();
});

test.describe("on a 320 px phone", () => {
  test.use({ viewport: { width: 320, height: 640 }, hasTouch: true, isMobile: true });

  test("every button fits and suits a finger, text is large enough to type in, and output wraps", async ({ page }) => {
    await page.goto("/reference/upper/");
    const card = page.locator(".example").first();
    await press(card, "Edit");
    await expect(card.locator(".cm-editor")).toHaveCSS("font-size", "16px");
    await write(codeOf(card), 'print(repeat("wide ", 50))');
    await press(card, "Run");
    const output = page.locator("[data-role=output] pre").first();
    await expect(output).toContainText("wide wide");
    expect(await output.evaluate((pre) => pre.scrollWidth - pre.clientWidth)).toBe(0);

    await write(codeOf(card), "while true { }");
    await press(card, "Run");
    await expect(card.getByRole("button", { name: "Stop" })).toBeVisible();
    const boxes = await card
      .locator(".bar button")
      .evaluateAll((all) => all.map((each) => each.getBoundingClientRect()));
    const edge = await card.evaluate((element) => element.getBoundingClientRect().right);
    expect(boxes.filter(({ right, height }) => right > edge || height < 44)).toEqual([]);
  });

  test("Copy covers no code, and a file's path is shown to its end", async ({ page }) => {
    await page.setViewportSize({ width: 375, height: 640 });
    await page.goto("/guides/tutorial/");
    const label = page.locator(".label", { hasText: "migrations/postgres/" }).first();
    expect(await label.evaluate((it) => it.scrollHeight - it.clientHeight + it.scrollWidth - it.clientWidth)).toBe(0);
    await page.goto("/guides/first-program/");
    const listing = page.locator(".listing").first();
    const codeEnd = await listing.locator("pre").evaluate((pre) => pre.getBoundingClientRect().right);
    expect((await listing.getByRole("button").boundingBox())?.x).toBeGreaterThanOrEqual(codeEnd);
  });

  test("the menu closes after a tap on a link to the same page", async ({ page }) => {
    await page.goto("/reference/");
    await page.getByRole("button", { name: "Menu" }).tap();
    await page.locator("#starlight__sidebar").getByRole("link", { name: "Money" }).tap();
    await expect(page.locator("#starlight__sidebar")).toBeHidden();
    await expect(page.getByRole("heading", { name: "Money" })).toBeInViewport();
  });
});
