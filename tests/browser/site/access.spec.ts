import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect, framed, pane, press, signUp, test, write } from "./fixtures.ts";

async function expectNoViolation(page: Page) {
  // The frame holds the reader's program, which is not ours to judge.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().exclude(".screen iframe").analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}: ${node.failureSummary}`)),
  ).toEqual([]);
}

for (const colorScheme of ["light", "dark"] as const) {
  test.describe(`axe, in ${colorScheme}`, () => {
    test.use({ colorScheme });

    for (const path of ["/reference/", "/reference/about/", "/guides/tools-for-ai-clients/", "/project/site/"]) {
      test(path, async ({ page }) => {
        await page.goto(path);
        await expectNoViolation(page);
      });
    }

    test("an example being edited, and search", async ({ page }) => {
      await page.goto("/");
      await press(page, "Edit");
      await expect(page.getByRole("textbox", { name: "Example code" })).toBeFocused();
      await expectNoViolation(page);
      await press(page, "Search");
      await page.keyboard.type("token");
      await expect(page.locator("#search-results mark").first()).toBeVisible();
      await expectNoViolation(page);
    });

    test("signing in, and a thread", async ({ page }) => {
      await page.goto("/reference/abs/");
      await page.getByLabel("Your post").fill("See [this](/reference/).\n\n```quillo\nprint(abs(-2))\n```");
      await press(page, "Post");
      await expect(page.getByLabel("Password")).toBeVisible();
      await expectNoViolation(page);
      await signUp(page, `in-the-${colorScheme}`);
      await expect(page.locator(".post .example").first()).toBeVisible();
      await expectNoViolation(page);
    });

    test("each pane of the playground", async ({ page }) => {
      await page.goto("/playground/");
      await framed(page).getByLabel("Your name").fill("ines");
      await page.keyboard.press("Enter");
      await expect(framed(page).getByRole("heading")).toHaveText("Notes of ines");
      await expectNoViolation(page);
      await pane(page, "AI client");
      await page.locator(".tools").getByLabel("text").fill("x");
      await press(page, "Call add_note");
      await expect(page.getByRole("radio").first()).toBeVisible();
      await expectNoViolation(page);
      for (const name of ["Database", "JavaScript", "Output"]) {
        await pane(page, name);
        await expectNoViolation(page);
      }
    });
  });
}

test("after Escape, Tab and Shift+Tab leave the editor, and change nothing in it", async ({ page }) => {
  await page.goto("/playground/");
  const editor = page.getByRole("textbox", { name: "main.qwe" });
  await write(editor, "print(1)");
  for (const key of ["Tab", "Shift+Tab"]) {
    await editor.focus();
    await page.keyboard.press("Escape");
    await page.keyboard.press(key);
    await expect(editor).not.toBeFocused();
  }
  await expect(editor).toHaveText("print(1)");
});

test.describe("at 360 px", () => {
  test.use({ viewport: { width: 360, height: 720 } });
  const expectToFit = async (page: Page) =>
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  test("an example can be edited and run", async ({ page }) => {
    await page.goto("/reference/upper/");
    const card = page.locator(".example").first();
    await press(card, "Edit");
    await write(card.getByRole("textbox", { name: "Example code" }), `print(upper("${"narrow ".repeat(20)}"))`);
    await press(card, "Run");
    await expect(page.locator("[data-role=output]").first()).toContainText("NARROW");
    await expectToFit(page);
  });

  test("the playground can be used", async ({ page }) => {
    await page.goto("/playground/");
    await write(page.getByRole("textbox", { name: "main.qwe" }), "route GET / = <h1>Small</h1>");
    await press(page, "Run");
    await expect(framed(page).getByRole("heading")).toBeInViewport();
    await expectToFit(page);
  });

  for (const path of ["/", "/reference/", "/reference/mcp_token/", "/guides/routes/", "/account/"]) {
    test(`${path} fits`, async ({ page }) => {
      await page.goto(path);
      await expectToFit(page);
    });
  }
});
