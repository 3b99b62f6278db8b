// Playwright drives only its own build of Firefox, so this goes to the stock one through WebDriver BiDi.

import puppeteer, { type Page } from "puppeteer-core";
import { toFragment } from "../../../site/playground/share.ts";
import { firefoxPath } from "../../support/firefox.ts";
import { expect, test } from "./fixtures.ts";

const textOf = (page: Page, selector: string) => () =>
  page.evaluate((wanted) => document.querySelector(wanted)?.textContent ?? "", selector);

/** The program's page is in a frame that is replaced at each load. */
const framedText = (page: Page) => async () =>
  (await page
    .frames()[1]
    ?.evaluate(() => document.body.textContent)
    .catch(() => "")) ?? "";

test("the site and the playground work in Firefox", async ({ site }) => {
  test.setTimeout(600_000);
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: await firefoxPath() });
  try {
    const page = await browser.newPage();
    await page.setViewport({ width: 1280, height: 900 });
    const errors: unknown[] = [];
    page.on("pageerror", (error) => errors.push(error));

    await page.goto(`${site}/reference/upper/`);
    await page.click("[data-action=edit]");
    await page.waitForSelector(".cm-focused");
    await page.keyboard.type('print("fox" + "es")\n');
    await page.click("[data-action=run]");
    await expect.poll(textOf(page, "[data-role=output] pre")).toContain("foxes");

    await page.click("#open-search");
    await page.keyboard.type("set_cookie");
    await expect.poll(textOf(page, "#search a")).toContain("set_cookie");

    await page.goto(`${site}/`);
    await page.click(".preview >>> button");
    await expect.poll(framedText(page), { timeout: 60_000 }).toContain("salt & peppertea");

    const source = 'db.open("a.db")?\nroute GET / = <h1>{db.one("select 6 * 7 as n")?.n}</h1>';
    await page.goto(
      `${site}/playground/#${await toFragment({ mode: "run", source, files: {}, setup: null, scenario: null })}`,
    );
    await page.locator("#run:enabled").click();
    await expect.poll(framedText(page), { timeout: 60_000 }).toContain("42");
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }
});
