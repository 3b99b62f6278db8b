import { createHmac } from "node:crypto";
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, type Page, test } from "@playwright/test";
import { exportJWK, generateKeyPair } from "jose";
import { type ParsedMail, simpleParser } from "mailparser";
import Provider from "oidc-provider";
import sharp from "sharp";
import { SMTPServer } from "smtp-server";
import { listenOnLoopback } from "../outside/loopback.ts";
import { freePort, startPostgres } from "../support/postgres.ts";
import { programFolder, quillo, serve } from "../support/quillo.ts";

const PASSWORD = "a long enough password";
const WEBHOOK_KEY = "only for tests";

const folder = programFolder({});
cpSync(new URL("../apps/invoicing", import.meta.url), folder, { recursive: true });
symlinkSync(fileURLToPath(new URL("../../node_modules", import.meta.url)), join(folder, "node_modules"), "junction");

const inbox: ParsedMail[] = [];
const mailServer = { isDown: false, refusals: 0 };
const smtp = new SMTPServer({
  authOptional: true,
  hideSTARTTLS: true,
  onMailFrom(_address, _session, done) {
    if (mailServer.isDown) mailServer.refusals++;
    done(mailServer.isDown ? Object.assign(new Error("try later"), { responseCode: 451 }) : undefined);
  },
  async onData(stream, _session, done) {
    inbox.push(await simpleParser(stream));
    done();
  },
});

/** The model holds its last words back until the test calls `finish`. */
const model = { prompt: "", finish() {} };

let postgres;
let databaseUrl: string;
let server;
let services: { close(): void }[];

test.beforeAll(async () => {
  postgres = await startPostgres();
  databaseUrl = await postgres.newDatabase();
  const listening = smtp.listen(0, "127.0.0.1");
  await once(listening, "listening");
  const issuer = await listenOnLoopback();
  const modelServer = await listenOnLoopback(async (request, response) => {
    model.prompt = JSON.parse(await text(request)).prompt;
    response.writeHead(200, { "content-type": "text/event-stream" }).write('data: {"text":"One invoice "}\n\n');
    model.finish = () => response.end('data: {"text":"is late."}\n\ndata: [DONE]\n\n');
  });
  services = [smtp, issuer, modelServer];

  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  const provider = new Provider(issuer.url, {
    clients: [{ client_id: "invoices", client_secret: "s3cret", redirect_uris: [`${url}/openid/callback`] }],
    jwks: { keys: [await exportJWK(privateKey)] },
    cookies: { keys: ["only for tests"] },
    claims: { email: ["email", "email_verified"] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@example.com`, email_verified: true }),
    }),
  });
  issuer.server.on("request", provider.callback());

  server = await serve(folder, "--port", String(port), {
    DATABASE_URL: databaseUrl,
    QUILLO_URL: url,
    SMTP_URL: `smtp://127.0.0.1:${(listening.address() as { port: number }).port}`,
    MAIL_FROM: "Invoices <invoices@example.com>",
    OPENID_ISSUER: issuer.url,
    OPENID_ID: "invoices",
    OPENID_SECRET: "s3cret",
    WEBHOOK_KEY,
    MODEL_URL: modelServer.url,
  });
});

test.afterAll(async () => {
  await server?.stop("SIGTERM");
  for (const service of services ?? []) service.close();
  await postgres?.close();
});

async function newPage(browser): Promise<Page> {
  const context = await browser.newContext({ baseURL: server.url });
  // The provider's own pages link to a web font.
  await context.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  const page = await context.newPage();
  page.on("pageerror", (error) => expect.soft(error).toBeNull());
  await page.goto("/");
  return page;
}

async function submit(within, button: string, fields: Record<string, string> = {}) {
  for (const [label, value] of Object.entries(fields)) await within.getByLabel(label).fill(value);
  await within.getByRole("button", { name: button, exact: true }).click();
}

async function startFirm(browser, owner: string): Promise<Page> {
  const page = await newPage(browser);
  const fields = {
    Firm: `${owner} & Co`,
    "Time zone": "Europe/Lisbon",
    Email: `${owner}@example.com`,
    Password: PASSWORD,
  };
  await submit(page.getByRole("form", { name: "Start a firm" }), "Start a firm", fields);
  await page.waitForURL("/invoices");
  return page;
}

async function mailTo(address: string, subject: RegExp): Promise<ParsedMail> {
  const find = () => inbox.find((mail: any) => mail.to.value[0].address === address && subject.test(mail.subject));
  await expect.poll(find, { timeout: 40_000 }).toBeDefined();
  return find() as ParsedMail;
}

const linkIn = (mail: ParsedMail) => /http\S+/.exec(mail.text as string)?.[0] as string;
const rows = (page: Page) => page.locator("tbody tr");
const upload = (page: Page, label: string, name: string, buffer: Buffer) =>
  page.getByLabel(label).setInputFiles({ name, mimeType: "application/octet-stream", buffer });

test("the app checks clean, and its own tests pass on PostgreSQL", () => {
  expect(quillo(folder, "check")).toMatchObject({ stdout: "main.qwe: ok\n", stderr: "" });
  expect(quillo(folder, "test", "--postgres", databaseUrl).stdout).toContain("2 passed, 0 failed");
});

test("a colleague is invited, resets a password, and signs in with a provider", async ({ browser }) => {
  const ana = await startFirm(browser, "ana");
  await submit(ana, "Add", { Customer: "Kit", Email: "kit@example.com", Amount: "40", Due: "2099-01-01" });
  await ana.goto("/settings");
  await submit(ana, "Invite", { Colleague: "Ben@example.com" });

  const ben = await newPage(browser);
  const invitation = linkIn(await mailTo("ben@example.com", /invites you/));
  await ben.goto(invitation);
  await submit(ben, "Save", { Password: PASSWORD });
  await expect(rows(ben)).toHaveText([/Kit/]);
  expect((await ben.request.post(invitation, { form: { password: PASSWORD } })).status()).toBe(410);
  expect(server.log()).not.toContain(invitation.split("/").at(-1));

  const phone = await newPage(browser);
  await submit(phone.getByRole("form", { name: "Sign in" }), "Mail me a link", { Email: "ben@example.com" });
  await phone.goto(linkIn(await mailTo("ben@example.com", /new password/)));
  await submit(phone, "Save", { Password: "another long password" });
  await expect(rows(phone)).toHaveCount(1);
  await ben.waitForURL("/");

  async function throughProvider(page: Page, login: string) {
    await page.getByRole("link", { name: "Use my work account" }).click();
    await page.locator("[name=login]").fill(login);
    await page.locator("[name=password]").fill("any");
    await submit(page, "Sign-in");
    await submit(page, "Continue");
  }
  await throughProvider(ben, "ben");
  await expect(rows(ben)).toHaveText([/Kit/]);
  const stranger = await newPage(browser);
  await throughProvider(stranger, "eve");
  await expect(stranger.locator("body")).toContainText("Ask your firm for an invitation.");
});

test("a spreadsheet is imported, exported and summed up", async ({ browser }) => {
  const page = await startFirm(browser, "cleo");
  await submit(page, "Add", { Customer: "Kit", Email: "kit@example.com", Amount: "0", Due: "2099-01-01" });
  await expect(page.getByText("must be at least 0.01")).toBeVisible();
  await expect(page.getByLabel("Customer")).toHaveValue("Kit");

  const sheet = "\uFEFFMarch\r\n\r\nCustomer;E-mail;Amount;Due\r\nMüller;m@example.com;1.200,50;31.03.2099\r\n";
  await upload(page, "Spreadsheet", "march.csv", Buffer.from(`${sheet}=1+1;x@example.com;soon;01.04.2099\r\n`));
  await submit(page, "Import");
  await expect(page.getByText('row 5, column "Amount": "soon" is not a number')).toBeVisible();
  await expect(rows(page)).toHaveCount(0);
  await upload(page, "Spreadsheet", "march.csv", Buffer.from(`${sheet}=1+1;x@example.com;9,90;01.04.2099\r\n`));
  await submit(page, "Import");
  await expect(rows(page)).toHaveCount(2);

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export").click()]);
  expect(readFileSync(await download.path(), "utf8")).toBe(
    "\uFEFFcustomer,email,amount,due\r\nMüller,m@example.com,1200.50,2099-03-31\r\n'=1+1,x@example.com,9.90,2099-04-01\r\n",
  );

  await submit(page, "Sum up");
  await expect(page.locator("output")).toHaveText("One invoice");
  model.finish();
  await expect(page.locator("output")).toHaveText("One invoice is late.");
  expect(model.prompt).toContain("Müller");
  expect(model.prompt).not.toContain("Kit");
});

test("a tool sends an invoice through a mail outage, and its payment counts once", async ({ browser }) => {
  const page = await startFirm(browser, "dora");
  await page.goto("/settings");
  const photo = sharp({ create: { width: 900, height: 300, channels: 3, background: "teal" } });
  await upload(page, "Logo", "logo.jpg", await photo.jpeg().toBuffer());
  await submit(page, "Upload");
  await expect(page.getByAltText("Your logo")).toHaveJSProperty("naturalHeight", 40);

  await submit(page, "Make a token for an AI client");
  const headers = { authorization: `Bearer ${await page.locator("code").textContent()}` };
  const client = new Client({ name: "invoicing-test", version: "1" }, {
    capabilities: { elicitation: { form: {} } },
    versionNegotiation: { mode: { pin: "2026-07-28" } },
  } as any);
  const questions: string[] = [];
  client.setRequestHandler("elicitation/create", async ({ params }) => {
    questions.push(params.message);
    return { action: "accept", content: { ok: true } } as any;
  });
  await client.connect(
    new StreamableHTTPClientTransport(new URL("/_quillo/mcp", server.url), { requestInit: { headers } }),
  );
  const call = (name: string, args = {}): Promise<any> => client.callTool({ name, arguments: args });

  await page.goto("/invoices");
  const draft = { customer: "Zoë", email: "zoe@example.com", amount: "250.00", due: "2020-01-01" };
  expect((await call("draft_invoice", { draft: { ...draft, email: "zoe" } })).isError).toBe(true);
  const id = (await call("draft_invoice", { draft })).structuredContent.result;
  await expect(rows(page)).toHaveText([/Zoë.*Send/]);

  mailServer.isDown = true;
  expect((await call("send_invoice", { id })).structuredContent).toEqual({ result: "Sent." });
  expect(questions).toEqual(["Send Zoë an invoice for €250.00?"]);
  await expect(rows(page)).toHaveText([/Sent/]);
  await expect.poll(() => mailServer.refusals).toBeGreaterThanOrEqual(2);
  mailServer.isDown = false;
  const [pdf] = (await mailTo("zoe@example.com", /from dora & Co/)).attachments;
  expect([pdf.filename, pdf.contentType]).toEqual([`invoice-${id}.pdf`, "application/pdf"]);
  expect(pdf.content.toString("latin1")).toMatch(/^%PDF-[\s\S]*\/Width 120[\s\S]*%%EOF\n$/);
  expect((await mailTo("zoe@example.com", /overdue/)).text).toContain("€250.00");

  const body = JSON.stringify({ event: "evt_1", invoice: id, amount: "100.10" });
  const pay = (key: string) =>
    fetch(`${server.url}/payments`, {
      method: "POST",
      body,
      headers: {
        "content-type": "application/json",
        "x-signature": createHmac("sha256", key).update(body).digest("hex"),
      },
    });
  expect((await pay("another key")).status).toBe(403);
  const statuses = (await Promise.all([1, 2, 3, 4].map(() => pay(WEBHOOK_KEY)))).map(({ status }) => status);
  expect(statuses).toContain(200);
  expect(statuses.filter((status) => status !== 200 && status !== 409)).toEqual([]);
  expect((await pay(WEBHOOK_KEY)).headers.get("idempotent-replayed")).toBe("true");
  await expect(rows(page)).toHaveText([/250\.00100\.10/]);
  expect((await call("list_invoices")).structuredContent.result).toEqual([
    { ...draft, id, paid: "100.10", sent: true },
  ]);
  await client.close();
});
