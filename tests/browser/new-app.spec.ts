// The app that `quillo new` makes, on a phone with a slow connection.

import { createHash } from "node:crypto";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { test as base, expect, type Page } from "@playwright/test";
import { addLatency, clickTwice, expectFinished, PHONE } from "../support/pages.ts";
import { programFolder, quillo, send, serve } from "../support/quillo.ts";

const PASSWORD = "correct horse";
const DANGER = "rgb(179, 38, 30)";

const test = base.extend<object, { app: { url: string; port: number } }>({
  app: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const parent = programFolder({});
      quillo(parent, "new", "house-jobs");
      const server = await serve(join(parent, "house-jobs"), { DATABASE_URL: "" });
      await use(server);
      await server.stop();
    },
    { scope: "worker" },
  ],
  baseURL: ({ app }, use) => use(app.url),
  viewport: PHONE,
});

test.beforeEach(({ page }) => addLatency(page));

async function openAs(page: Page, name: string, path: string) {
  await page.request.post("/sign-up", { form: { name, password: PASSWORD } });
  await page.goto(path);
}

async function callTool(address: string, token: string, name: string, args: Record<string, unknown>) {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(address), { requestInit }));
  return client.callTool({ name, arguments: args }).finally(() => client.close());
}

test("tasks are added, ticked, renamed and deleted by keyboard, and a failure is shown", async ({ page }) => {
  const { keyboard } = page;
  const titles = page.locator("li label");
  const long = "w".repeat(120);
  await openAs(page, "ada", "/");
  await expect(page).toHaveTitle("Tasks for ada · House jobs");
  await expect(page.getByText("Nothing to do yet")).toBeVisible();

  await page.getByLabel("New task").focus();
  await keyboard.type("Ferns\n");
  await keyboard.type("Ladder\n");
  await expect(titles).toHaveCount(2);
  // Those may have come before the page's scripts. Here one is typed while the other is being saved.
  await keyboard.type("Hedge\nRoof\n");
  await expect(titles).toHaveCount(4);
  await page.getByLabel("New task").fill(long);
  await page.getByRole("button", { name: "Add", exact: true }).dblclick();
  await expect(titles).toHaveCount(5);
  expect((await titles.allInnerTexts()).sort()).toEqual(["Ferns", "Hedge", "Ladder", "Roof", long]);

  const scripts = await page.evaluate(() =>
    Promise.all([...document.scripts].map(async ({ src, text }) => (src ? (await fetch(src)).text() : text))),
  );
  // A name that hosts/browser/standard.ts lacks would add 8 KB.
  expect(scripts.reduce((size, text) => size + gzipSync(text).length, 0)).toBeLessThan(33_000);

  await page.getByRole("checkbox", { name: "Ferns" }).press("Space");
  await expect(page.locator(".done")).toHaveText("Ferns");
  await keyboard.press("Tab");
  await keyboard.press("Enter");
  await expect(page.getByLabel("Title")).toBeFocused();
  await keyboard.press("Escape");
  await expect(page.getByLabel("Rename Ferns")).toBeFocused();
  await keyboard.press("Enter");
  await keyboard.type("Palms\n");
  await expect(page.getByLabel("Rename Palms")).toBeFocused();
  await expectFinished(page, "tasks");

  await keyboard.press("Tab");
  await keyboard.press("Enter");
  await expect(page.getByRole("dialog").getByRole("button", { name: "Delete" })).toHaveCSS("background-color", DANGER);
  await page.getByRole("button", { name: "Delete", exact: true }).press("Enter");
  await expect(titles).toHaveCount(4);
  await expect(page.getByRole("list", { name: "Tasks" })).toBeFocused();

  await page.route("**/_quillo/rpc/*", (route) => route.abort());
  await page.getByRole("checkbox", { name: "Ladder" }).press("Space");
  await expect(page.getByText('"Ladder" was not changed')).toBeVisible();
  await expect(page.getByRole("checkbox", { name: "Ladder" })).not.toBeChecked();
  await page.getByLabel("New task").pressSequentially("Gate\n");
  await expect(page.getByText('"Gate" was not added')).toBeVisible();
  await expect(page.getByLabel("New task")).toHaveValue("Gate");
});

test("a client connects by OAuth from a signed-out browser, through a failed sign-up", async ({ page, app }) => {
  const callback = `${app.url}/back`;
  const json = { client_name: "Chatty", redirect_uris: [callback], token_endpoint_auth_method: "none" };
  const { client_id } = JSON.parse((await send(app.port, { send: "POST /_quillo/oauth/register", json })).body);
  const code_verifier = "v".repeat(43);
  const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
  const query = new URLSearchParams({
    client_id,
    code_challenge,
    code_challenge_method: "S256",
    response_type: "code",
  });
  await page.goto(`/_quillo/oauth/authorize?${query}`);

  await page.getByRole("link", { name: "Create an account" }).press("Enter");
  await page.waitForURL("**/sign-up?*");
  await page.getByLabel("Name").fill("Bo");
  await page.getByLabel("Password").pressSequentially("short\n");
  await expect(page.getByLabel("Password")).toHaveAccessibleDescription("A password has 8 to 200 characters.");
  await expect(page.getByLabel("Password")).toBeFocused();
  await expect(page.getByLabel("Name")).toHaveValue("Bo");
  expect((await page.request.get(page.url())).status()).toBe(200);
  await expectFinished(page, "sign-up");
  await page.getByLabel("Password").fill(PASSWORD);
  await clickTwice(page, "Create an account");
  await page.getByRole("button", { name: "Allow" }).press("Enter");
  await page.waitForURL(`${callback}?*`);

  const code = new URL(page.url()).searchParams.get("code") as string;
  const form = { grant_type: "authorization_code", client_id, code, code_verifier };
  const { access_token } = JSON.parse((await send(app.port, { send: "POST /_quillo/oauth/token", form })).body);
  await page.goto("/");
  await callTool(`${app.url}/_quillo/mcp`, access_token, "add_task", { title: "From Chatty" });
  await expect(page.locator("li label")).toHaveText("From Chatty");
  await page.getByRole("link", { name: "AI clients" }).click();
  await expect(page.getByRole("listitem")).toContainText("Chatty");
  await expectFinished(page, "clients");
});

test("a token's line works, and a reload makes no second token", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await openAs(page, "cy", "/tokens");
  await page.getByLabel("Client").fill("laptop");
  await clickTwice(page, "Make a token");
  await page.reload();
  await page.getByRole("button", { name: "Copy" }).press("Enter");
  await expect(page.getByText("Copied.")).toBeVisible();
  const line = await page.evaluate<string>("navigator.clipboard.readText()");
  const [, address, token] = /(http:\S+) --header "Authorization: Bearer (.+)"/.exec(line);
  expect((await callTool(address, token, "list_tasks", {})).structuredContent).toEqual({ result: [] });
  await page.goto("/tokens");
  await expect(page.getByRole("listitem")).toHaveCount(1);
});
