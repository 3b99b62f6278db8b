// The site as a plain file host would serve it, under a base path and with its links configured.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { ROOT } from "../../support/site.ts";
import { expect, framed, press, test } from "./fixtures.ts";

const OUT = join(ROOT, ".astro/static-test");
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};

const host = createServer((request, response) => {
  const [, path] = /^\/docs\/v1\/([^?]*)/.exec(request.url ?? "") ?? [];
  const file = path === undefined ? "" : join(OUT, path.replace(/(^|\/)$/, "$1index.html"));
  if (!existsSync(file)) return response.writeHead(404).end();
  response
    .writeHead(200, { "content-type": TYPES[extname(file) as keyof typeof TYPES] ?? "text/plain" })
    .end(readFileSync(file));
});

test.afterAll(() => {
  host.close();
  rmSync(OUT, { recursive: true, force: true });
});

test("the static site works under a base path, without threads", async ({ page, context }) => {
  test.setTimeout(600_000);
  const env = {
    ...process.env,
    SITE_BASE: "/docs/v1",
    SITE_URL: "https://example.com",
    SITE_EDIT_URL: "https://example.com/edit/main",
    SITE_COMMUNITY: "Chat=https://example.com/chat?a=b, Forum=https://example.com/forum",
    SITE_PAGES: "index.md reference/about.md reference/confirm.md guides/tools-for-ai-clients.md",
  };
  execFileSync("npm", ["run", "build:site", "--", "--outDir", OUT], { cwd: ROOT, env });
  await once(host.listen(0, "127.0.0.1"), "listening");
  const home = `http://127.0.0.1:${(host.address() as AddressInfo).port}/docs/v1/`;
  const missing: string[] = [];
  context.on("response", (response) => response.status() === 404 && missing.push(response.url()));

  await page.goto(home);
  await press(page, "Search");
  await page.keyboard.type("about");
  await expect(page.locator("#search-results a").first()).toHaveAttribute("href", /^\/docs\/v1\/\w+\//);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`${home}reference/about/`);
  await expect(page.locator(".thread")).toHaveCount(0);
  await expect(page.locator('a[href^="/"]:not([href^="/docs/v1/"])')).toHaveCount(0);
  await expect(page.getByRole("link", { name: "Edit this page" })).toHaveAttribute(
    "href",
    "https://example.com/edit/main/content/reference/about.md",
  );
  await expect(page.locator("footer")).toContainText("questions on Chat or Forum");
  await press(page, "Run");
  await expect(page.locator(".example [role=status]").first()).toContainText("as printed");

  await page.goto(`${home}playground/`);
  await press(page, "Run");
  await expect(framed(page).getByRole("heading")).toHaveText("Notes");
  expect(missing).toEqual([]);
  expect(readFileSync(join(OUT, "llms.txt"), "utf8")).toContain("(https://example.com/docs/v1/reference/about.md)");
});
