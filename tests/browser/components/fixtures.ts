import { test as base, expect, type Page } from "@playwright/test";
import { programFolder, serve } from "../../support/quillo.ts";

export { expect };

/** A route that shows the markup inside `main`, where a component loads its scripts only when it is touched. */
export const pageOf = (markup: string, path = "/") =>
  `route GET ${path} = <html><head><title>Test</title></head><body><main>${markup}</main></body></html>`;

export async function resumed(page: Page) {
  await page.evaluate(() => {
    const comments = document.createTreeWalker(document, NodeFilter.SHOW_COMMENT);
    while (comments.nextNode()) {
      if ((comments.currentNode as Comment).data === "/q")
        comments.currentNode.previousSibling?.dispatchEvent(new Event("pointerover"));
    }
  });
  await page.waitForFunction(() => "quilloBundle" in window && !document.documentElement.innerHTML.includes("<!--q["));
}

/** Holds back the requests that match until `release` is called. */
export async function hold(page: Page, pattern: string) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(pattern, async (route) => {
    await released;
    await route.continue();
  });
  return release;
}

interface Fixtures {
  /** What the page has logged as errors. A test that expects some takes them out; any left fail it. */
  errors: string[];
  /** Serves a program until the test ends. */
  start(
    source: string | Record<string, string>,
    ...flags: string[]
  ): Promise<{ url: string; folder: string; stop(): Promise<unknown> }>;
  /** Serves a program, opens its first page and waits until the components have resumed. Gives the address. */
  open(source: string, ...flags: string[]): Promise<string>;
}

export const test = base.extend<Fixtures>({
  errors: [
    async ({ page }, use) => {
      const errors: string[] = [];
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => {
        if (message.type() === "error" && !message.location().url.endsWith("/favicon.ico")) errors.push(message.text());
      });
      await use(errors);
      expect(errors).toEqual([]);
    },
    { auto: true },
  ],
  start: async ({ context }, use) => {
    const stops: (() => Promise<unknown>)[] = [];
    await use(async (source, ...flags) => {
      const folder = programFolder(typeof source === "string" ? { "main.qwe": source } : source);
      const server = await serve(folder, ...flags);
      stops.push(server.stop);
      return { url: `http://127.0.0.1:${server.port}`, folder, stop: server.stop };
    });
    await Promise.all(context.pages().map((page) => page.close()));
    await Promise.all(stops.map((stop) => stop()));
  },
  open: async ({ page, start }, use) => {
    await use(async (source, ...flags) => {
      const { url } = await start(source, ...flags);
      await page.goto(url);
      await resumed(page);
      return url;
    });
  },
});
