// A program, a shared link or a post gets neither the site's origin nor the network.

import type { Page } from "@playwright/test";
import { expect, framed, openShared, press, signUp, test } from "./fixtures.ts";

const logOf = (page: Page) => page.getByRole("log", { includeHidden: true });
const pageWith = (html: string) => `route GET / = raw(${JSON.stringify(html)})`;

test("a program's page cannot touch the site's page, cookies or storage", async ({ page, context, site }) => {
  await context.addCookies([{ name: "plain", value: "the site's", url: site }]);
  const script = `
    const tries = { page: () => parent.document.title, cookies: () => document.cookie, storage: () => localStorage.length };
    for (const [name, attempt] of Object.entries(tries)) {
      try { attempt(); console.log(name, "reached"); } catch { console.log(name, "refused"); }
    }
    fetch("/cookies").then((answer) => answer.text()).then((text) => console.log("origin", origin, "sent", text));`;
  await openShared(page, `${pageWith(`<script>${script}</script>`)}\nroute GET /cookies = request.cookies`);
  await press(page, "Run");
  await expect(logOf(page)).toContainText("origin null sent {}");
  await expect(logOf(page)).toContainText(/page refused.*cookies refused.*storage refused/);
});

test("a program cannot reach the network from the server side", async ({ page, outside }) => {
  await openShared(page, `print(is_err(http.get("${outside.url}/")))`);
  await press(page, "Run");
  await expect(logOf(page)).toContainText("true");
  expect(outside.connections).toBe(0);
});

test("a program's page cannot load from the network", async ({ page, outside }) => {
  const { url } = outside;
  const html = `<link rel="stylesheet" href="${url}/a"><link rel="preconnect" href="${url}"><img src="${url}/b">
    <iframe src="${url}/c"></iframe><script src="${url}/d"></script><p style="background: url(${url}/e)">text</p>
    <script>
      const ends = (thing) => new Promise((resolve) => { thing.onerror = thing.onload = thing.onclose = resolve; });
      const xhr = new XMLHttpRequest();
      xhr.open("GET", "${url}/f");
      const all = [xhr, Object.assign(new Image(), { src: "${url}/g" }), new WebSocket("${url.replace("http", "ws")}/h")].map(ends);
      xhr.send();
      navigator.sendBeacon("${url}/i");
      document.head.append(Object.assign(document.createElement("link"), { rel: "preconnect", href: "${url}" }));
      Promise.allSettled([...all, fetch("${url}/j")]).then(() => console.log("ended", open("${url}/k"), typeof RTCPeerConnection));
    </script>`;
  await openShared(page, pageWith(html));
  await press(page, "Run");
  await expect(logOf(page)).toContainText("ended null undefined");
  expect(outside.connections).toBe(0);
});

test("a program's page cannot leave for the network", async ({ page, outside }) => {
  const html = `<a href="${outside.url}/">link</a><button onclick="location.href = '${outside.url}/'">script</button>`;
  await openShared(page, `${pageWith(html)}\nroute GET /away = redirect("${outside.url}/")`);
  const visit = async (path: string) => {
    await page.getByLabel("Address").fill(path);
    await page.keyboard.press("Enter");
  };
  await press(page, "Run");
  await framed(page).getByRole("link").click();
  await expect(page.locator(".screen")).toContainText("the playground has no network");
  await visit("/");
  const left = page.waitForEvent("framenavigated", (frame) => !frame.url().startsWith("about:"));
  await framed(page).getByRole("button").click();
  await left;
  await visit("/away");
  await expect(page.locator(".screen")).toContainText("the playground has no network");
  expect(outside.connections).toBe(0);
});

test("a shared link's text stays text", async ({ page }) => {
  const markup = '<img src=x onerror="document.title=1">';
  const quoted = JSON.stringify(markup);
  await openShared(
    page,
    `print(${quoted})\ndb.exec("create table t (a text)")\ndb.exec("insert into t values (?)", ${quoted})\n/// ${markup}\nfn mcp f() = 1`,
  );
  await press(page, "Run");
  await expect(logOf(page)).toContainText(markup);
  for (const name of ["AI client", "Database"]) {
    await page.getByRole("tab", { name }).click();
    await expect(page.getByRole("tabpanel", { name })).toContainText(markup);
  }
  await expect(page.locator(".playground img")).toHaveCount(0);
});

test("a post runs no script and loads nothing", async ({ page, outside }) => {
  await page.goto("/reference/lower/");
  const title = await page.title();
  const post = `<script>document.title = "ran"</script> <img src=x onerror="document.title = 'ran'">

![a picture](${outside.url}/a.png) [a link](javascript:document.title='ran')

\`\`\`quillo
print("<img src='${outside.url}/b'>", is_err(http.get("${outside.url}/c")))
\`\`\``;
  await page.getByLabel("Your post").fill(post);
  await press(page, "Post");
  await signUp(page, "careless");
  await press(page.locator(".post"), "Run");
  await expect(page.locator(".post [data-role=output]")).toContainText(`<img src='${outside.url}/b'> true`);
  await expect(page.getByRole("link", { name: "a link" })).toHaveAttribute("href", "about:blank#blocked");
  await expect(page.locator(".post :is(img, script)")).toHaveCount(0);
  await expect(page).toHaveTitle(title);
  expect(outside.connections).toBe(0);
});
