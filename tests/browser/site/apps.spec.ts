import { expect, framed, pane, press, test } from "./fixtures.ts";

test("the home page's component works in the AI client's conversation", async ({ page }) => {
  await page.goto("/");
  await pane(page, "AI client");
  await expect(page.locator(".tool > summary > code")).toHaveText(["add_item", "show_list"]);
  await page.locator(".tool", { hasText: "show_list" }).locator("summary").click();
  await press(page, "Call show_list");
  const app = page.frameLocator("iframe.app");
  await app.getByLabel("Item").fill("rice");
  await app.getByRole("button", { name: "Add" }).click();
  await expect(app.getByRole("listitem")).toHaveText(["salt & pepper", "rice"]);
  await pane(page, "Page");
  await expect(framed(page).getByRole("listitem")).toHaveText(["salt & pepper", "rice"]);
});
