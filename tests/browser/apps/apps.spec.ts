import { fileURLToPath } from "node:url";
import type { Page } from "@playwright/test";
import { buildSync } from "esbuild";
import { expect, test } from "../components/fixtures.ts";
import type {} from "./host.ts";

const entryPoints = [fileURLToPath(new URL("host.ts", import.meta.url))];
const [{ text: HOST }] = buildSync({ entryPoints, bundle: true, write: false }).outputFiles;

const PROGRAM = `
let notes = ["milk"]
let locked = false
server fn load() = notes
server fn add(text: str) {
  if text == "" { return err("write something") }
  notes = notes + [\`\${text} for \${session().user}\`]
}
server fn echo(value: any) = value
component Board(title) {
  style "h2 { color: rgb(0, 128, 0) } h2::after { content: '</style>' }"
  state rows = live(load)
  state text = ""
  state said = ""
  state clicks = 0
  <section>
    <h2>{title}</h2>
    {if is_err(rows) { <i>closed</i> } else { <ul>{for row in rows => <li>{row}</li>}</ul> }}
    <form onsubmit={() => { let added = add(text)
      said = is_err(added) ? str(added.error) : "added" }}><input value={text}/><button>Add</button></form>
    <button onclick={() => clicks += 1}>{"</script><!--"} {clicks}</button>
    <button onclick={() => said = str(echo([1.0, 9007199254740993, dec("4.20")]))}>Echo</button>
    <button onclick={() => said = str(markdown("*hi*"))}>Markdown</button>
    <output>{said}</output><a href="/notes?all">All</a>
  </section>
}
component Search() {
  <form onsubmit={(event) => if ask(\`Look for \${event.form.q}?\`, { title: "Search" }) { notify("Found") }}><input name="q" required/></form>
}
/// Shows one line.
fn mcp search() = <Search/>
/// Shows the board.
fn mcp board() = <Board title="Notes"/>
/// Shows nothing.
fn mcp missing() = len(notes) > 9 ? <Board title="Many"/> : err("too <few> notes")
mcp_guard(tool => !locked)
route POST /note { notes = notes + ["eggs"]\n"" }
route POST /lock { locked = true\n"" }
route POST /token { set_session({ user: "ann" })\nmcp_token(request.json) }
`;

async function showIn(page: Page, url: string, { tool = "board", token = {}, isModern = true } = {}) {
  const text = await (await page.request.post(`${url}/token`, { data: token })).text();
  await page.route("**/host", (route) => route.fulfill({ contentType: "text/html", body: "<!doctype html><body>" }));
  await page.goto(`${url}/host`);
  await page.evaluate(HOST);
  await page.evaluate((args) => show(...args), [tool, text, isModern] as [string, string, boolean]);
  return page.frameLocator("iframe");
}

for (const isModern of [true, false]) {
  test(`a component works through the host bridge, ${isModern ? "statelessly" : "after a handshake"}`, async ({
    page,
    start,
    errors,
  }) => {
    const { url } = await start(PROGRAM);
    const frame = await showIn(page, url, { isModern });
    await expect(frame.locator("h2")).toHaveCSS("color", "rgb(0, 128, 0)");
    expect(await page.evaluate(() => shown.forModel)).toEqual(["search", "board", "missing"]);

    await frame.getByText("</script><!-- 0").click();
    await expect(frame.getByText("</script><!-- 1")).toBeVisible();
    const says = async (button: string, text: string | RegExp) => {
      await frame.getByRole("button", { name: button }).click();
      await expect(frame.locator("output")).toHaveText(text);
    };
    const height = Number(await page.locator("iframe").getAttribute("height"));
    await says("Add", "write something");
    await says("Echo", "[1.0, 9007199254740993, 4.20m]");
    await says("Markdown", /<em>hi<\/em>/);
    await frame.locator("input").fill("tea");
    await says("Add", "added");
    await expect(frame.locator("li")).toHaveText(["milk", "tea for ann"], { timeout: 4000 });
    await expect.poll(async () => Number(await page.locator("iframe").getAttribute("height"))).toBeGreaterThan(height);

    await frame.getByRole("link").click();
    await expect.poll(() => page.evaluate(() => shown.opened)).toEqual([`${url}/notes?all`]);
    await page.evaluate(() => shown.bridge.setHostContext({ theme: "dark" }));
    await expect(frame.locator("html")).toHaveCSS("color-scheme", "dark");
    expect(await page.evaluate(() => shown.bridge.teardownResource({}))).toEqual({});
    // The test's policy allows no `<base>`, and a handshake client tries a GET that the server has no use for.
    errors.splice(0, Infinity, ...errors.filter((error) => !/base-uri|status of 405/.test(error)));
  });
}

test("live data follows changes from elsewhere, and goes when a guard refuses", async ({ page, start, errors }) => {
  const { url } = await start(PROGRAM);
  await page.clock.install();
  const frame = await showIn(page, url);
  const afterPolling = (selector: string) =>
    expect.poll(async () => {
      await page.clock.fastForward(30_000);
      return frame.locator(selector).allTextContents();
    });
  await expect(frame.locator("li")).toHaveText(["milk"]);
  await page.request.post(`${url}/note`);
  await afterPolling("li").toEqual(["milk", "eggs"]);
  await page.request.post(`${url}/lock`);
  await afterPolling("i").toEqual(["closed"]);
  errors.splice(0, Infinity, ...errors.filter((error) => !/status of 400/.test(error)));
});

test("a read-only token shows the component, which can change nothing", async ({ page, start, errors }) => {
  const frame = await showIn(page, (await start(PROGRAM)).url, { token: { read_only: true } });
  await frame.locator("input").fill("tea");
  await frame.getByRole("button", { name: "Add" }).click();
  await expect(frame.locator("output")).toContainText("add: the server answered");
  await expect(frame.locator("li")).toHaveText(["milk"]);
  expect(errors.splice(0)).toEqual([expect.stringContaining("403")]);
});

test("Enter submits where the host allows no forms, and the frame grows for a question and a toast", async ({
  page,
  start,
}) => {
  const frame = await showIn(page, (await start(PROGRAM)).url, { tool: "search" });
  await frame.locator("input").press("Enter");
  await frame.locator("input").fill("tea");
  await frame.locator("input").press("Enter");
  await expect(frame.locator(".q-dialog")).toContainText("Look for tea?");
  await expect(frame.locator(".q-dialog")).toBeInViewport({ ratio: 1 });
  await frame.getByRole("button", { name: "OK" }).click();
  await expect(frame.locator(".q-toast")).toBeInViewport({ ratio: 1 });
});

test("a tool's error is shown as text", async ({ page, start }) => {
  const frame = await showIn(page, (await start(PROGRAM)).url, { tool: "missing" });
  await expect(frame.locator("body")).toHaveText("too <few> notes");
});
