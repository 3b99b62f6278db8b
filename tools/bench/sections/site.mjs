// What a reader downloads, and how much sooner an example runs the second time. Sizes are gzipped.

import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { build } from "esbuild";
import { median } from "../support/interleave.mjs";

const ROUNDS = 5;

/** The tests' own way to find Chromium and start the site, which is written in TypeScript. */
async function testSupport() {
  const root = fileURLToPath(new URL("../../..", import.meta.url));
  const bundle = new URL("../../../.astro/bench/support.mjs", import.meta.url);
  const contents = 'export * from "./tests/support/chromium.ts"; export * from "./tests/support/site.ts";';
  const options = { bundle: true, format: "esm", platform: "node", packages: "external" };
  await build({ ...options, stdin: { contents, resolveDir: root }, outfile: fileURLToPath(bundle) });
  return import(bundle);
}

const timeFirstExample = (page) =>
  page.evaluate(async () => {
    const status = document.querySelector(".example [role=status]");
    const started = performance.now();
    await new Promise((resolve) => {
      const check = () => /^(Ran|Failed)/.test(status.textContent) && resolve();
      new MutationObserver(check).observe(status, { childList: true });
      document.querySelector("[data-action=run]").click();
    });
    if (!status.textContent.endsWith("as printed")) throw new Error("the example did not give its printed output");
    return performance.now() - started;
  });

/** A first visit, with an empty cache: reads the page, then runs its first example twice. */
async function visit(browser, url) {
  const context = await browser.newContext();
  const requested = [];
  context.on("request", (request) => requested.push(request.url()));
  const page = await context.newPage();
  await page.goto(url, { waitUntil: "networkidle" });
  const inline = await page.evaluate(() => [...document.scripts].map((script) => script.text).join(""));
  const toRead = requested.splice(0).filter((address) => address.endsWith(".js"));
  const first = await timeFirstExample(page);
  const second = await timeFirstExample(page);
  await context.close();
  return { inline, toRead, toRun: [...new Set(requested)], first, second };
}

async function kilobytes(addresses, inline = "") {
  const bodies = await Promise.all(addresses.map(async (address) => (await fetch(address)).arrayBuffer()));
  return [...bodies, inline].reduce((sum, body) => sum + gzipSync(body).length, 0) / 1000;
}

export default async function measure() {
  const { launchOptions, startSite } = await testSupport();
  const site = await startSite();
  const browser = await chromium.launch(launchOptions());
  try {
    const plain = [];
    for (let round = 0; round < ROUNDS; round++) plain.push(await visit(browser, `${site.url}/reference/upper/`));
    const withComponent = await visit(browser, `${site.url}/guides/components/`);
    const withSqlite = await visit(browser, `${site.url}/reference/db.query/`);
    const home = await visit(browser, `${site.url}/`);
    const [first, second] = [median(plain.map((run) => run.first)), median(plain.map((run) => run.second))];
    const size = (work, ratio, atMost) => ({ work, measure: "KB, gzipped", ratio, target: { atMost } });
    return [
      size("script to read a page", await kilobytes(plain[0].toRead, plain[0].inline), 40),
      size("more, to run a first example", await kilobytes(plain[0].toRun), 700),
      size("more, to run a first example with a component", await kilobytes(withComponent.toRun), 700),
      size("more, to run a first example with SQLite", await kilobytes(withSqlite.toRun), 1200),
      {
        work: "more, to run the home page's example, with SQLite, a component and a tool",
        measure: "KB, gzipped",
        ratio: await kilobytes(home.toRun),
      },
      {
        work: "a second run of an example",
        measure: "time, against the first run",
        ratio: second / first,
        target: { atMost: 0.2 },
        detail: `${Math.round(second)} ms against ${Math.round(first)} ms, on loopback`,
      },
    ];
  } finally {
    await browser.close();
    await site.stop();
  }
}
