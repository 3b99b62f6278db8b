import { cpSync, readFileSync } from "node:fs";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, type Page, test } from "@playwright/test";
import { startPostgres } from "../support/postgres.ts";
import { programFolder, quillo, serve } from "../support/quillo.ts";

const folder = programFolder({});
cpSync(new URL("../apps/help-desk", import.meta.url), folder, { recursive: true });

let postgres;
let server;
const desk = (company = "") => `http://${company && `${company}.`}desk.localhost:${server.port}`;

test.beforeAll(async () => {
  postgres = await startPostgres();
  server = await serve(folder, "--instances", "2", { DATABASE_URL: await postgres.newDatabase() });
});

test.afterAll(async () => {
  await server?.stop("SIGTERM");
  await postgres?.close();
});

async function submitCredentials(page: Page, name: string, button: string) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill("a long enough password");
  await page.getByRole("button", { name: button }).click();
}

async function createDesk(page: Page, company: string, admin: string) {
  await page.goto(desk());
  await page.getByLabel("Company").fill(company);
  await submitCredentials(page, admin, "Create it");
  await page.waitForURL(desk(company));
  await submitCredentials(page, admin, "Sign in");
  await page.waitForURL("**/tickets");
}

/** An MCP client with a token made on the page. The person gives `answers` in turn. */
async function clientOf(page: Page, answers: object[] = []) {
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("button", { name: "Make a token" }).click();
  const headers = { authorization: `Bearer ${await page.locator("code").textContent()}` };
  const options = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: { pin: "2026-07-28" } } };
  const client = new Client({ name: "desk-test", version: "1" }, options as any);
  client.setRequestHandler("elicitation/create", async () => ({ action: "accept", content: answers.shift() }) as any);
  await client.connect(
    new StreamableHTTPClientTransport(new URL("/_quillo/mcp", server.url), { requestInit: { headers } }),
  );
  await page.getByRole("link", { name: "Tickets" }).click();
  return (name: string, args = {}): Promise<any> => client.callTool({ name, arguments: args });
}

test("the help desk checks clean", () => {
  expect(quillo(folder, "check")).toMatchObject({ stdout: "main.qwe: ok\n", stderr: "" });
});

test("a ticket goes from a customer to an agent, by page and by tool, and no further", async ({ browser }) => {
  const problems: string[] = [];
  const [admin, customer, rival] = await Promise.all([0, 1, 2].map(async () => (await browser.newContext()).newPage()));
  for (const page of [admin, customer, rival]) page.on("pageerror", ({ message }) => problems.push(message));
  const queue = (page: Page) => page.getByRole("list", { name: "Queue" }).getByRole("listitem");

  await createDesk(admin, "acme", "Ada");
  await createDesk(rival, "globex", "Ada");
  const adminCalls = await clientOf(admin, [{ ok: true }, { choice: "solved" }, { ok: true }]);
  const rivalCalls = await clientOf(rival);

  await customer.goto(desk("acme"));
  await submitCredentials(customer, "Kit", "Make an account");
  await customer.getByLabel("Subject").fill("Printer </script> jams");
  await customer.getByLabel("Message").fill("It says **E42**.");
  await customer
    .getByLabel("Attachment")
    .setInputFiles({ name: "журнал.txt", mimeType: "text/plain", buffer: Buffer.from("E42 at 09:00") });
  await customer.getByRole("button", { name: "Open it" }).click();
  await expect(customer.locator("article strong")).toHaveText("E42");
  const [download] = await Promise.all([
    customer.waitForEvent("download"),
    customer.getByRole("link", { name: "журнал.txt" }).click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toBe("E42 at 09:00");
  await customer.getByLabel("Message").fill("No file this time.");
  await customer.getByRole("button", { name: "Send" }).click();
  await expect(customer.locator("article")).toHaveCount(2);
  await expect(customer.locator("article a")).toHaveCount(1);

  const customerCalls = await clientOf(customer, [{ choice: "urgent" }]);
  expect((await customerCalls("open_ticket", { subject: "No network", text: "At all." })).structuredContent).toEqual({
    result: 2,
  });
  await expect(queue(admin)).toHaveText([/^No network from Kit/, /^Printer <\/script> jams from Kit/]);

  await queue(admin).first().getByRole("button").click();
  await admin.getByRole("button", { name: "Take it" }).click();
  await expect(queue(customer).first()).toContainText("with Ada");

  expect(await customerCalls("close_ticket", { id: 2 })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("Only agents") }],
  });
  expect(await rivalCalls("read_ticket", { id: 2 })).toMatchObject({ isError: true });
  await adminCalls("answer_ticket", { id: 2, text: "Plug it in." });
  expect((await adminCalls("close_ticket", { id: 2 })).structuredContent).toMatchObject({ status: "solved" });
  expect((await customerCalls("read_ticket", { id: 2 })).structuredContent.messages).toEqual([
    { id: 3, author: "Kit", text: "At all." },
    { id: 4, author: "Ada", text: "Plug it in." },
  ]);
  await expect(queue(customer)).toHaveText([/^Printer/]);
  await customer.getByLabel("Show").selectOption("solved");
  await expect(queue(customer)).toHaveText([/^No network/]);

  expect((await rivalCalls("list_tickets")).structuredContent).toEqual({ result: [] });
  await expect(queue(rival)).toHaveCount(0);
  expect((await rival.goto(`${desk("globex")}/tickets/1/files/1`))?.status()).toBe(404);

  await customer.getByRole("button", { name: "Sign out" }).click();
  await customer.waitForURL(desk("acme"));
  await expect(customerCalls("list_tickets")).rejects.toThrow();
  expect(problems).toEqual([]);
  expect(server.log()).not.toContain("-> 500");
});
