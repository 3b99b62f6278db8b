// The operations of js-framework-benchmark, in Chromium: a component beside hand-written DOM code and Svelte 5.

import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { build } from "esbuild";
import { compile } from "svelte/compiler";
import { testSupport } from "../support/bundled.mjs";
import { geometricMean, interleave } from "../support/interleave.mjs";
import { QUILLO, startQuillo, startServer } from "../support/load.mjs";
import { temporaryFolder } from "../support/temporary-folder.mjs";

const FOLDER = fileURLToPath(new URL("../rows/", import.meta.url));
const WARM_UPS = 5;
const ROUNDS = 15;

const row = (number, link) => `tr:nth-child(${number}) .${link}`;

/** What is clicked beforehand, and the click that is timed. */
const OPERATIONS = {
  "create 1,000 rows": [["#clear"], "#create"],
  "replace 1,000 rows": [["#create"], "#create"],
  "update every 10th row": [["#create"], "#update"],
  "select a row": [["#create", row(5, "select")], row(2, "select")],
  "swap two rows": [["#create"], "#swap"],
  "remove a row": [["#create"], row(4, "remove")],
  "append 1,000 rows": [["#create"], "#append"],
  "clear 1,000 rows": [["#create"], "#clear"],
};

/** Runs in the page. The click is made as a frame begins, so the time is its script, style, layout and paint, with no idling. */
const timeClick = (selector) =>
  new Promise((resolve) => {
    const target = document.querySelector(selector);
    requestAnimationFrame(() => {
      const started = performance.now();
      target.click();
      scheduler.postTask(() => resolve(performance.now() - started), { priority: "user-blocking" });
    });
  });

const svelteFiles = {
  name: "svelte",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.svelte$/ }, async ({ path }) => ({
      contents: compile(await readFile(path, "utf8"), { runes: true, filename: path }).js.code,
    })),
};

async function scriptOf(contents) {
  const options = { bundle: true, minify: true, write: false, conditions: ["production"], plugins: [svelteFiles] };
  return (await build({ ...options, stdin: { contents, resolveDir: FOLDER } })).outputFiles[0].text;
}

async function openPages(browser, url) {
  const scripts = {
    quillo: null,
    byHand: await scriptOf('import "./by-hand.js"'),
    svelte: await scriptOf(
      'import { mount } from "svelte"; import Table from "./Table.svelte"; mount(Table, { target: document.body })',
    ),
  };
  const pages = {};
  for (const [name, content] of Object.entries(scripts)) {
    pages[name] = await browser.newPage();
    await pages[name].goto(`${url}/${content ? "empty" : ""}`);
    await (content ? pages[name].addScriptTag({ content }) : pages[name].waitForFunction("window.quilloBundle"));
  }
  return pages;
}

async function timeOperation(pages, [before, timed]) {
  const measure = (page) => async () => {
    for (const selector of before) await page.evaluate(timeClick, selector);
    // The last frame is still being drawn on other threads.
    await page.waitForTimeout(60);
    return page.evaluate(timeClick, timed);
  };
  const contenders = Object.fromEntries(Object.entries(pages).map(([name, page]) => [name, measure(page)]));
  await interleave(contenders, WARM_UPS);
  const times = await interleave(contenders, ROUNDS);
  const tables = await Promise.all(Object.values(pages).map((page) => page.locator("tbody").innerHTML()));
  const shown = tables.map((table) => table.replace(/<!--.*?-->| class=""/g, ""));
  if (new Set(shown).size > 1) throw new Error(`the tables differ after ${timed}`);
  return times;
}

async function pageSize(work, url, path, targetKb, headers) {
  const text = async (path) => (await fetch(url + path, { headers })).text();
  const page = await text(path);
  const files = await Promise.all(page.match(/\/_quillo\/[rb]\/\w+\.js/g).map(text));
  const inline = /<script[^>]*>(.*?)<\/script>/s.exec(page)[1];
  const [loader, runtime, own] = [inline, ...files].map((script) => gzipSync(script).length);
  return {
    work,
    measure: `gzipped script, against ${targetKb ?? 16} KB`,
    ratio: (loader + runtime + own) / (1000 * (targetKb ?? 16)),
    ...(targetKb && { target: { atMost: 1 } }),
    detail: `${loader + runtime + own} bytes: ${runtime} shared runtime, ${own} its own, ${loader} inline`,
  };
}

/** The first page of the app that `quillo new` makes, for someone who has just signed up. */
async function starterSize() {
  const parent = temporaryFolder();
  execFileSync(process.execPath, [QUILLO, "new", "app"], { cwd: parent });
  const { url, stop } = await startServer([QUILLO, "run", "--port=0", "--log=off"], { cwd: join(parent, "app") });
  try {
    const body = new URLSearchParams({ name: "ann", password: "correct horse" });
    const { headers } = await fetch(`${url}/sign-up`, { method: "POST", body, redirect: "manual" });
    const cookie = headers
      .getSetCookie()
      .map((line) => line.split(";")[0])
      .join("; ");
    return await pageSize("the starter's task list", url, "/", 25, { cookie });
  } finally {
    await stop();
  }
}

export default async function components() {
  const { launchOptions } = await testSupport("chromium");
  const server = await startQuillo(await readFile(`${FOLDER}main.qwe`, "utf8"));
  const browser = await chromium.launch(launchOptions());
  try {
    const pages = await openPages(browser, server.url);
    const timings = [];
    for (const [work, clicks] of Object.entries(OPERATIONS))
      timings.push({ work, ...(await timeOperation(pages, clicks)) });
    const mean = (peer) => geometricMean(timings.map((times) => times.quillo / times[peer]));
    const measure = "time, against hand-written DOM code";
    const work = "the eight operations, geometric mean";
    return [
      ...timings.map(({ work, quillo, byHand, svelte }) => ({
        work,
        measure,
        ratio: quillo / byHand,
        detail: `${quillo.toFixed(1)} ms; by hand ${byHand.toFixed(1)} ms; Svelte 5 ${svelte.toFixed(1)} ms`,
      })),
      { work, measure, ratio: mean("byHand"), target: { atMost: 1.15 }, detail: `Chromium ${browser.version()}` },
      { work, measure: "time, against Svelte 5", ratio: mean("svelte"), target: { atMost: 1 }, detail: "" },
      await pageSize("a counter's page", server.url, "/counter", 16),
      await starterSize(),
      await pageSize("the table's page, which calls builtins", server.url, "/"),
    ];
  } finally {
    await browser.close();
    await server.stop();
  }
}
