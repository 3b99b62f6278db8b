// What browser tests do to any page.

import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page, test } from "@playwright/test";

export const PHONE = { width: 360, height: 720 };

/** Delays each answer, so that a second click or more typing comes before it. */
export async function addLatency(page: Page, latency = 300) {
  const session = await page.context().newCDPSession(page);
  await session.send("Network.enable");
  await session.send("Network.emulateNetworkConditions", {
    offline: false,
    latency,
    downloadThroughput: -1,
    uploadThroughput: -1,
  });
}

/** Clicks twice, far enough apart that the browser sends a plain form both times. */
export async function clickTwice(page: Page, name: string) {
  const loaded = page.waitForEvent("load");
  await page.getByRole("button", { name, exact: true }).evaluate((button: { click(): void }) => {
    button.click();
    setTimeout(() => button.click(), 120);
  });
  await loaded;
}

/** Checks that the page is accessible and fits, wide in light and narrow in dark, and leaves a picture of each. */
export async function expectFinished(page: Page, name: string) {
  for (const [colorScheme, size] of [
    ["light", { width: 1280, height: 800 }],
    ["dark", PHONE],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    await page.screenshot({ path: test.info().outputPath(`${name}-${colorScheme}.png`), fullPage: true });
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(size.width);
  }
}
