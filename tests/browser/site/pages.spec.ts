import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../support/site.ts";
import { expect, test } from "./fixtures.ts";

const SEEDS = {
  about: {
    signature: "about(question: str, choices: map, default: str?) -> str?",
    shows: "the user declined to answer",
  },
  mcp_token: { signature: "mcp_token(options: map? = null) -> str", shows: "qmcp_" },
};

for (const [name, { signature, shows }] of Object.entries(SEEDS)) {
  test(`the page of ${name} has the shape of a reference page`, async ({ page }) => {
    await page.goto(`/reference/${name}/`);
    await expect(page.locator(".trail")).toHaveText("Reference · Tools for AI clients");
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(name);
    await expect(page.locator(".signature")).toHaveText(signature);
    await expect(page.locator(".parameters tbody tr").first()).toContainText(/^\s*(question|options)/);
    await expect(page.locator("main h2")).toContainText([
      "What it does",
      "Examples",
      "Edge cases",
      "See also",
      "Thread 0 posts",
    ]);
    await expect(page.locator("[data-role=output]", { hasText: shows }).first()).toBeVisible();
    await expect(page.locator(".thread")).toContainText(
      `On ${name}(): questions, tips, corrections, and code that uses it.`,
    );
    await expect(page.locator(".thread")).toContainText("No posts yet. The first one opens the thread.");
    await expect(page.locator("footer")).toContainText(
      "every example's output was made by running it (tools/refcheck.mjs)",
    );
    await expect(page.locator("footer")).not.toContainText(/Edit this page|questions on/);
  });
}

test("a builtin's name in code leads to its page", async ({ page }) => {
  await page.goto("/");
  await page.locator(".example").getByRole("link", { name: "db.exec" }).first().click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("db.exec");
});

test("the index lists builtins under their groups", async ({ page }) => {
  await page.goto("/reference/");
  await expect(page.locator("#tools-for-ai-clients + dl a")).toContainText(["mcp_token"]);
  await expect(page.locator("#dates-and-time + dl a")).toContainText(["date.format"]);
});

test("search puts an exact name first, and finds words in the text", async ({ page }) => {
  await page.goto("/");
  await page.keyboard.press("/");
  const box = page.getByRole("combobox", { name: "Search the site" });
  const results = page.locator("#search-results a");
  for (const name of ["map", "t", "about", "session", "db.exec"]) {
    await box.fill(name);
    await expect(results.first()).toHaveAttribute("href", `/reference/${name}/`);
  }
  await box.fill("bearer token");
  await expect(results.locator("mark").first()).toBeVisible();
  await box.fill("mcp_token()");
  await expect(results.first()).toHaveAttribute("href", "/reference/mcp_token/");
  await box.press("Enter");
  await expect(page).toHaveURL(/reference\/mcp_token\/$/);
});

test("the pages are offered as Markdown", async ({ request }) => {
  const text = async (path: string) => (await request.get(path)).text();
  const markdown = await text("/reference/date.format.md");
  expect(markdown).toMatch(/^# date\.format\n\n`date\.format\(date: str, /);
  expect(await text("/llms.txt")).toContain("- [date.format](/reference/date.format.md): ");
  expect(await text("/llms-full.txt")).toContain(markdown);
});

test("an unknown address gets the site's own 404 page", async ({ page }) => {
  expect((await page.goto("/reference/no_such_builtin/"))?.status()).toBe(404);
  await expect(page.getByRole("button", { name: "Search" })).toBeVisible();
});

test("every link within the site leads to a file, and to a place in it", async ({ site: _built }) => {
  const folder = join(ROOT, "site/dist");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) =>
    path.endsWith("index.html"),
  );
  const pages = new Map(
    files.map((path) => [`/${path.replace(/index\.html$/, "")}`, readFileSync(join(folder, path), "utf8")]),
  );
  const leadsSomewhere = (path: string, anchor = "") => {
    const html = pages.get(path);
    if (html === undefined) return existsSync(join(folder, path));
    // The server adds the thread.
    return ["", "thread"].includes(anchor) || html.includes(` id="${decodeURIComponent(anchor)}"`);
  };
  const broken = [...pages].flatMap(([from, html]) => {
    // The links in a template are those of an example's own page.
    const links = html.replace(/<template.*?<\/template>/gs, "").matchAll(/<a [^>]*href="(?=[/#])([^"#]*)#?([^"]*)"/g);
    return [...links].flatMap(([, to, anchor]) =>
      leadsSomewhere(to || from, anchor) ? [] : `${from}: ${to}#${anchor}`,
    );
  });
  expect(pages.size).toBeGreaterThan(400);
  expect(broken).toEqual([]);
});
