import { expect, press, signUp, test } from "./fixtures.ts";

const POST = `It **works** in a route too:

\`\`\`quillo
route GET /:word = reverse(word)
\`\`\`

\`\`\`quillo try
visitor().get("/stressed")
\`\`\``;

test("a visitor writes a post, makes an account on the way, runs its code, edits it and deletes it", async ({
  page,
}) => {
  await page.goto("/reference/reverse/");
  await page.getByLabel("Your post").fill(POST);
  await press(page, "Post");
  await signUp(page, "Wren");

  const post = page.locator(".post");
  await expect(page).toHaveURL(/\/reference\/reverse\/#post-\d+$/);
  await expect(page.locator("#thread")).toHaveText("Thread 1 post");
  await expect(post.locator("header")).toContainText("wren");
  await expect(post.locator("strong")).toHaveText("works");
  await expect(post.locator(".t-keyword").first()).toHaveText("route");
  await press(post, "Run");
  await expect(post.locator("[data-role=output]")).toContainText("desserts");

  await page.getByRole("link", { name: "Edit post" }).click();
  await expect(page.getByLabel("Your post")).toHaveValue(POST);
  await page.getByLabel("Your post").fill("x".repeat(10_001));
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("This one has 10,001");
  await expect(page.getByLabel("Your post")).toHaveValue("x".repeat(10_001));
  await page.getByLabel("Your post").fill("Never mind.");
  await press(page, "Save");
  await expect(post).toContainText(/edited.*Never mind\./s);

  await page.getByRole("link", { name: "Delete post" }).click();
  await press(page, "Delete it for good");
  await expect(page.locator("#thread")).toHaveText("Thread 0 posts");
});
