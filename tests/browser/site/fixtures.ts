import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { toFragment } from "../../../site/playground/share.ts";
import { startSite } from "../../support/site.ts";

export { expect };

/** A server on loopback that stands for the network, and counts every connection made to it. */
interface Outside {
  readonly url: string;
  connections: number;
}

export const test = base.extend<{ outside: Outside }, { site: string }>({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const { url, stop } = await startSite();
      await use(url);
      await stop();
    },
    { scope: "worker", timeout: 900_000 },
  ],
  baseURL: ({ site }, use) => use(site),
  // biome-ignore lint/correctness/noEmptyPattern: as above
  outside: async ({}, use) => {
    const server = createServer((_request, response) => response.end("outside"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const outside = { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, connections: 0 };
    server.on("connection", () => outside.connections++);
    await use(outside);
    server.closeAllConnections();
    server.close();
  },
});

export const press = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true }).first().click();

export const pane = (page: Page, name: string) => page.getByRole("tab", { name, exact: true }).click();

export const framed = (page: Page) => page.frameLocator(".screen iframe");

export async function write(editor: Locator, text: string) {
  await editor.click();
  await editor.page().keyboard.press("ControlOrMeta+A");
  await editor.page().keyboard.insertText(text);
}

export async function openShared(page: Page, source: string, files: Record<string, string> = {}) {
  await page.goto(`/playground/#${await toFragment({ mode: "run", source, files, setup: null, scenario: null })}`);
  await expect(page.locator("#notice")).toContainText("came from a link");
}

export async function signUp(page: Page, name: string) {
  await page.getByLabel("Name", { exact: true }).fill(name);
  await page.getByLabel("Password").fill("a long enough password");
  await press(page, "Make an account");
}
