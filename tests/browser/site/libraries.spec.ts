import { expect, press, test } from "./fixtures.ts";

// A browser lends the sandbox its own codecs and cryptography, which refcheck cannot try.
for (const path of [
  "/reference/image.info/",
  "/reference/image.convert/",
  "/reference/jwt.verify/",
  "/guides/javascript/",
]) {
  test(`the first example of ${path} gives in a browser what is printed`, async ({ page }) => {
    await page.goto(path);
    const card = page.locator(".example").first();
    await press(card, "Run");
    await expect(card.getByRole("status")).toContainText("as printed");
  });
}
