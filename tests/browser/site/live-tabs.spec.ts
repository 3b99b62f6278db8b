// The Page and AI client tabs of an example.

import { expect, pane, press, test, write } from "./fixtures.ts";

test("the home page opens on its page with nothing loaded, and the page follows what the AI client does", async ({
  page,
  context,
}) => {
  const loaded: string[] = [];
  context.on("request", (request) => loaded.push(request.url()));
  await page.goto("/", { waitUntil: "networkidle" });
  const preview = page.locator(".preview");
  await expect(preview.getByRole("listitem")).toHaveText("salt & pepper");
  expect(loaded.join("\n")).not.toMatch(/wasm|worker|live-panes|guest/);

  // The program is held back, so that all of this happens to the preview.
  let resolve = () => {};
  const typed = new Promise<void>((done) => {
    resolve = done;
  });
  await page.route(/live-panes/, (route) => typed.then(() => route.continue()));
  await preview.getByLabel("Item").fill("rice");
  await preview.getByLabel("Item").press("Enter");
  resolve();
  const items = page.frameLocator(".example iframe").getByRole("listitem");
  await expect(items).toHaveText(["salt & pepper", "rice"]);
  await expect(preview).toBeHidden();

  await pane(page, "AI client");
  await page.locator(".tools").getByLabel("name").fill("figs");
  await press(page, "Call add_item");
  await expect(page.getByText("Add figs to the list?").first()).toBeVisible();
  await press(page, "Yes");
  await pane(page, "Page");
  await expect(items).toHaveText(["salt & pepper", "rice", "figs"]);
});

test("a component counts the first click, follows an edit, and goes back to its preview", async ({ page }) => {
  await page.goto("/guides/components/");
  const card = page.locator(".example").first();
  const body = card.frameLocator("iframe").locator("body");
  await card.locator(".preview").getByRole("button", { name: "More" }).click();
  await expect(body).toContainText("240 g of rice for 3");

  await press(card, "Edit");
  await write(card.getByRole("textbox", { name: "Example code" }), "route GET / = <h1>Mine</h1>");
  await expect(card.locator(".caption > [role=status]")).toContainText("The code has changed");
  await press(card, "Run");
  await expect(body).toHaveText("Mine", { useInnerText: true });

  await press(card, "Reset");
  await expect(card.locator(".preview").getByText("160 g of rice for 2")).toBeVisible();
  await expect(card.locator("iframe")).toHaveCount(0);
});

test("forms post in a page of several files, and a script has no tabs", async ({ page }) => {
  await page.goto("/guides/tutorial/");
  await expect(page.locator('[data-example="0"] [role=tab]')).toHaveCount(0);
  const results = page.locator('[data-page="/sign-in"]').first();
  await results.getByRole("tab", { name: "Page" }).click();
  const frame = results.frameLocator("iframe");
  await frame.getByLabel("Name").fill("nobody");
  await frame.getByLabel("Password").fill("a wrong guess");
  await frame.getByRole("button", { name: "Sign in" }).click();
  await expect(frame.getByRole("alert").filter({ hasText: "wrong" })).toBeVisible();
});

test("only the last three programs keep running, and an earlier one goes back to its preview", async ({ page }) => {
  await page.goto("/guides/components/");
  const previews = page.locator(".preview");
  for (const index of [0, 1, 2, 3]) {
    await previews.nth(index).locator(".note").click();
    await expect(previews.nth(index)).toBeHidden();
  }
  await expect(previews.first()).toBeVisible();
  await expect(page.locator(".example iframe")).toHaveCount(3);
});
