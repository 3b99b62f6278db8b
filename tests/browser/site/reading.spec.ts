// Finding one's way round the site, and what reading it costs.

import { gunzipSync, gzipSync } from "node:zlib";
import type { BrowserContext } from "@playwright/test";
import { expect, press, test } from "./fixtures.ts";

test("a name in printed code shows its signature or its type", async ({ page }) => {
  await page.goto("/guides/first-program/");
  const tip = page.getByRole("tooltip");
  const hover = (name: string) => page.locator("[data-hover]").getByText(name, { exact: true }).first().hover();
  await hover("sort");
  await expect(tip).toContainText(/^sort\(.*\) -> list.*\.$/);
  await hover("plants");
  await expect(tip).toContainText("let plants: list");
  await hover("p");
  await expect(tip).toContainText(/name: str.*days: int/);
  await page.keyboard.press("Escape");
  await expect(tip).toHaveCount(0);

  await page.mouse.move(0, 0);
  const block = page.locator("pre:has([data-hover])").first();
  const names = block.locator("[data-hover]");
  await block.focus();
  await expect(block).toHaveAccessibleDescription(/^Press Enter/);
  await page.keyboard.press("Enter");
  await expect(names.first()).toHaveAccessibleDescription(/^let plants: list/);
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowLeft");
  await expect(names.nth(-2)).toBeFocused();
  await expect(tip).toBeInViewport();
  await page.keyboard.press("Escape");
  await expect(block).toBeFocused();
  await expect(tip).toHaveCount(0);
});

test("the index is short, and can be filtered by name or by purpose", async ({ page }) => {
  await page.goto("/reference/");
  expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBeLessThan(5000);
  const filter = page.getByRole("searchbox", { name: "Filter the index" });
  await filter.fill("Leap  year");
  await expect(page.locator(".index dt:visible")).toContainText(["date.is_leap_year"]);
  await expect(page.locator(".index h3:visible")).toHaveText(["Dates and time"]);
  await expect(page.locator(".index dd:visible").first()).toContainText("29 February");
  await filter.fill("zzzz");
  await expect(page.locator(".index [role=status]")).toContainText("Nothing here");
});

test("every address that a reader may shorten or follow is there", async ({ request }) => {
  const markdown = await (await request.get("/project/benchmarks.md")).text();
  const chart = `/project/${/\]\((.*\.svg)\)/.exec(markdown)?.[1]}`;
  for (const path of ["/guides/", "/project/", "/index.md", chart])
    expect((await request.get(path)).status(), path).toBe(200);
  const archive = await (await request.get("/quillo.tgz")).body();
  expect(gunzipSync(archive).includes("package/dist/quillo.cjs")).toBe(true);
});

test("the 404 page suggests the page that was meant", async ({ page }) => {
  expect((await page.goto("/reference/setCookie/"))?.status()).toBe(404);
  await page.locator("#suggestions a").first().click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("set_cookie");
});

/** Gives the compressed size, in KB, of the matching files that the context has been sent so far. */
function weigh(context: BrowserContext, pattern: RegExp) {
  const urls = new Set<string>();
  context.on("request", (request) => pattern.test(request.url()) && urls.add(request.url()));
  return async () => {
    const bodies = await Promise.all([...urls].map(async (url) => (await context.request.get(url)).body()));
    return bodies.reduce((total, body) => total + gzipSync(body).length, 0) / 1000;
  };
}

test("reading takes under 40 KB of script, and a first run with a component under 700 KB", async ({
  page,
  context,
}) => {
  const size = weigh(context, /\.(js|wasm|txt)$/);
  for (const path of ["/", "/reference/", "/reference/upper/", "/guides/components/"])
    await page.goto(path, { waitUntil: "networkidle" });
  const reading = await size();
  expect(reading).toBeLessThan(40);
  await press(page, "Run");
  await expect(page.locator(".example [role=status]").first()).toContainText("as printed");
  expect((await size()) - reading).toBeLessThan(700);
});
