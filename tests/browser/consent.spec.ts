import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { programFolder, send, serve } from "../support/quillo.ts";

const PROGRAM = `
mcp_oauth({ sign_in: "/login" })
csp()

route GET /login ? { next: str } = <form method="post"><input type="hidden" name="next" value={next}/><button>Sign in</button></form>
route POST /login { form: { next: str } } {
  set_session({ user: "ada" })
  redirect(local_path(next) ?? "/")
}
route GET /tokens = mcp_tokens()

let notes = []

/// Your notes, <newest> first.
fn mcp my_notes() -> list = notes

/// Adds a note to your notebook.
fn mcp add_note(text: str) { notes = push(notes, text) }
`;

const VERIFIER = "v".repeat(43);
const NAME = '<img src=x onerror="document.title=1"> Chat';

/** The program, and a client on another site that shows whatever page it is given. */
const test = base.extend<{ app: any }>({
  app: async ({ page }, use) => {
    const server = await serve(programFolder({ "main.qwe": PROGRAM }));
    const client = createServer(({ url }, answer) => {
      answer
        .setHeader("content-type", "text/html")
        .end(new URL(url as string, server.url).searchParams.get("page") ?? "back");
    }).listen(0, "127.0.0.1");
    await once(client, "listening");
    const callback = `http://localhost:${(client.address() as AddressInfo).port}/back`;
    const json = { client_name: NAME, redirect_uris: [callback] };
    const { client_id } = JSON.parse((await send(server.port, { send: "POST /_quillo/oauth/register", json })).body);
    const code_challenge = createHash("sha256").update(VERIFIER).digest("base64url");
    const query = new URLSearchParams({
      client_id,
      code_challenge,
      code_challenge_method: "S256",
      response_type: "code",
      state: "s",
    });
    const authorize = `${server.url}/_quillo/oauth/authorize?${query}`;
    await page.goto(authorize);
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.getByRole("button", { name: "Allow" }).waitFor();
    await use({ ...server, callback, client_id, authorize });
    client.close();
    await server.stop();
  },
});

test("the person signs in, reads who asks for what, and allows it by keyboard", async ({ page, app }) => {
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(`Let ${NAME} act as you?`);
  await expect(page.getByRole("main")).toContainText(`sent back to ${new URL(app.callback).host}`);
  await expect(page.getByRole("listitem")).toHaveText([
    /my_notes only reads.*<newest> first/,
    /add_note may change things/,
  ]);
  // Past "Not you?" and the choice of access.
  for (let stop = 0; stop < 3; stop++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.waitForURL(`${app.callback}?*`);

  const code = new URL(page.url()).searchParams.get("code") as string;
  const form = { grant_type: "authorization_code", client_id: app.client_id, code, code_verifier: VERIFIER };
  expect((await send(app.port, { send: "POST /_quillo/oauth/token", form })).status).toBe(200);
  expect(await (await page.goto(`${app.url}/tokens`))?.json()).toMatchObject([{ client: NAME }]);
});

test("denying tells the client, and grants nothing", async ({ page, app }) => {
  await page.getByRole("button", { name: "Deny" }).click();
  await page.waitForURL(`${app.callback}?*`);
  expect(Object.fromEntries(new URL(page.url()).searchParams)).toEqual({
    error: "access_denied",
    state: "s",
    iss: app.url,
  });
});

test("the page is accessible, light and dark, and fits a phone", async ({ page, app: _ }, info) => {
  for (const [colorScheme, width] of [
    ["light", 900],
    ["dark", 320],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 700 });
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
    await page.screenshot({ path: info.outputPath(`${colorScheme}.png`), fullPage: true });
  }
});

test("another site can neither frame it nor post its form", async ({ page, app }) => {
  const request = await page.locator("#decision [name=request]").inputValue();
  const fields = `<input name="request" value="${request}"><button name="decision" value="allow">Win a prize</button>`;
  const trap = `<iframe src="${app.authorize}"></iframe><form method="post" action="${app.url}/_quillo/oauth/authorize">${fields}</form>`;
  // Another port of the same host is sent the cookie, so only the page's own defences are left.
  await page.goto(`${app.callback.replace("localhost", "127.0.0.1")}?page=${encodeURIComponent(trap)}`);
  await expect(page.frameLocator("iframe").getByRole("button", { name: "Allow" })).toHaveCount(0);
  await page.getByRole("button", { name: "Win a prize" }).click();
  await expect(page.getByRole("main")).toContainText("sent from another site");
});
