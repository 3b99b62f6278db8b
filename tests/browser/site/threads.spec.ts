// Threads, on a phone with a slow connection.

import type { Page } from "@playwright/test";
import { addLatency, clickTwice, expectFinished, PHONE } from "../../support/pages.ts";
import { expect, press, test } from "./fixtures.ts";

const PASSWORD = "a long enough password";
const FENCE = "```";

const POST = `It **works** on rows too, says https://example.com/rows.

${FENCE}sql file=migrations/1.sql
create table words (word text); insert into words values ('stressed');
${FENCE}

${FENCE}quillo
db.open("words.db")?
db.migrate()?
route GET / = reverse(db.one("select word from words")?.word)
${FENCE}

${FENCE}quillo try
visitor().get("/")
${FENCE}

${FENCE}output
not run yet
${FENCE}

| Fence | Is |
|---|---|
| try | a scenario |

~~~
${FENCE}quillo try
~~~`;

test.use({ viewport: PHONE, timezoneId: "Pacific/Kiritimati", locale: "en-GB" });
test.beforeEach(({ page }) => addLatency(page));

const signUpAs = (page: Page, name: string) =>
  page.request.post("/account/sign-in", { form: { name, password: PASSWORD, new: "true" } });

const follow = (page: Page, name: string) =>
  Promise.all([page.waitForEvent("load"), page.getByRole("link", { name, exact: true }).press("Enter")]);

test("a visitor drafts and previews a post, makes an account on the way, and runs its code", async ({ page }) => {
  const box = page.getByLabel("Your post");
  await page.goto("/reference/reverse/");
  await expect(page.locator("starlight-toc a[href='#thread']")).toHaveText("Thread");
  await expect(page.getByRole("link", { name: "Sign in" })).toHaveAttribute("href", /next=.*reverse.*thread/);
  await box.fill(POST);
  await page.reload();
  await expect(box).toHaveValue(POST);
  await page.getByRole("button", { name: "Preview" }).press("Enter");
  await expect(page.locator(".thread .preview .example")).toHaveCount(1);
  await press(page, "Post");

  await page.getByLabel("Name", { exact: true }).fill("Moderator");
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Make an account");
  await expect(page.getByRole("alert")).toContainText("reserved");
  await page.getByLabel("Name", { exact: true }).fill("Wren");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");

  const post = page.locator(".post");
  await expect(page).toHaveURL(/\/reference\/reverse\/#post-\d+$/);
  await expect(page.locator("#thread")).toHaveText("Thread 1 post");
  await expect(post.locator(".example .part")).toHaveCount(4);
  await expect(post.locator(".post-body > pre")).toHaveText(`${FENCE}quillo try`);
  await expect(post.getByRole("link", { name: "https://example.com/rows" })).toBeVisible();
  const sent = new Date((await post.locator("time").getAttribute("datetime")) as string);
  const local = sent.toLocaleTimeString("en-GB", { timeZone: "Pacific/Kiritimati", timeStyle: "short" });
  await expect(post.locator("time")).toContainText(local);
  await expect(box).toHaveValue("");
  await press(post, "Run");
  await expect(post.locator("[data-role=output]")).toContainText("desserts");
  await expectFinished(page, "thread");
});

test("a post is sent once, edited through a lost session, and deleted once", async ({ page, context }) => {
  const [box, post] = [page.getByLabel("Your post"), page.locator(".post")];
  await signUpAs(page, "finch");
  await page.goto("/reference/trim/");
  await box.fill("First.");
  await clickTwice(page, "Post");
  await expect(post).toHaveCount(1);

  await follow(page, "Edit post");
  await box.fill("Never mind.");
  await follow(page, "Cancel");
  await follow(page, "Edit post");
  await expect(box).toHaveValue("First.");
  await box.fill("Second.");
  await context.clearCookies();
  await press(page, "Save");
  await page.getByLabel("Name", { exact: true }).fill("finch");
  await page.getByLabel("Password").fill(PASSWORD);
  await clickTwice(page, "Sign in");
  await expect(post).toContainText(/edited.*Second\./s);

  // An address whose page does not show the post leads on to the one that does.
  const { hash } = new URL(page.url());
  await page.request.post("/threads/reference/upper", { form: { body: "Elsewhere." } });
  await page.goto(`/reference/upper/${hash}`, { waitUntil: "commit" });
  await page.waitForURL(`**/reference/trim/${hash}`);

  await follow(page, "Edit post");
  await box.fill("Third.");
  await page.goBack();
  await follow(page, "Delete post");
  await clickTwice(page, "Delete it for good");
  await expect(page.locator("#thread")).toHaveText("Thread 0 posts");
  await page.goto(`/posts/${hash.replace("#post-", "")}/edit`);
  await expect(page.getByLabel("Your edit, which was not saved")).toHaveValue("Third.");
});

test("an account is made, given a token and a new password, and deleted, by double clicks", async ({
  page,
  context,
  site,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto("/account/");
  await page.getByLabel("Name", { exact: true }).fill("lark");
  await page.getByLabel("Password").fill(PASSWORD);
  await clickTwice(page, "Make an account");

  await clickTwice(page, "Make a token");
  await page.reload();
  await page.getByRole("button", { name: "Copy: For Claude Code" }).press("Enter");
  await expect
    .poll(() => page.evaluate("navigator.clipboard.readText()"))
    .toContain(`claude mcp add --transport http quillo ${site}/_quillo/mcp --header "Authorization: Bearer qmcp_`);
  await expectFinished(page, "token");
  await follow(page, "Back to your account");
  await expect(page.getByRole("button", { name: "Revoke" })).toHaveCount(1);

  await follow(page, "Change password");
  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("another long password");
  await clickTwice(page, "Change password");
  await expect(page.locator(".account")).toContainText(/has been changed.*Signed in as lark/);
  await expectFinished(page, "account");

  await follow(page, "Delete account");
  await page.getByLabel("Password").fill("another long password");
  await clickTwice(page, "Delete my account");
  await expect(page.getByText("Your account has been deleted.")).toBeVisible();
});
