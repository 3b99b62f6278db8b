import { expect, press, test } from "./fixtures.ts";

test("a result opens at its section, on the same page too", async ({ page }) => {
  await page.goto("/guides/deploying/");
  await press(page, "Search");
  // Enter comes before the index has loaded.
  await page.keyboard.type("what does X-Forwarded-For do behind a proxy\n");
  await expect(page).toHaveURL(/guides\/deploying\/#behind-a-proxy$/);
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("search that was opened offline says so, and works once the connection is back", async ({ page, context }) => {
  await page.goto("/syntax/match/");
  await context.setOffline(true);
  await press(page, "Search");
  await page.keyboard.type("??");
  await expect(page.locator("#search [role=status]")).toContainText("could not be downloaded");
  await context.setOffline(false);
  await expect(page.locator("#search-results a").first()).toHaveAttribute("href", "/syntax/fallback/");
});
