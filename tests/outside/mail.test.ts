import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { type ParsedMail, simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished } from "vitest";
import { runSource } from "../support/in-process.ts";
import { programFolder, serve } from "../support/quillo.ts";

let received: { recipients: string[]; mail: ParsedMail }[] = [];
let url = "";

// It takes a password only once the connection has moved to TLS.
const server = new SMTPServer({
  onAuth: ({ password }, _, done) =>
    password === "p@ss" ? done(null, { user: 1 }) : done(new Error("wrong password")),
  onRcptTo: ({ address }, _, done) => done(address.startsWith("nobody") ? new Error("no such user") : undefined),
  async onData(stream, { envelope }, done) {
    received.push({ recipients: envelope.rcptTo.map(({ address }) => address), mail: await simpleParser(stream) });
    done();
  },
});

beforeAll(async () => {
  const listening = server.listen(0, "127.0.0.1");
  await once(listening, "listening");
  url = `smtp://app:p%40ss@127.0.0.1:${(listening.address() as AddressInfo).port}`;
});
afterAll(() => server.close());
beforeEach(() => {
  received = [];
});

async function send(fields: string, address = url) {
  const env = `SMTP_URL=${address}\nMAIL_FROM="Books <books@example.com>"`;
  const { printed, logged } = await runSource(`print(mail.send({ ${fields} }))`, { ".env": env });
  return (printed + logged).trim();
}

it("delivers text, markup and attachments unchanged, and hides bcc", async () => {
  const fields = `to: "Zoë <zoe@example.com>", bcc: ["boss@example.com"], subject: "Rechnung für März", text: "a\\n.\\nb",
    html: <p>{"<b>"}</p>, attachments: [{ filename: "é.pdf", content: bytes([0, 255, 10]) }, { filename: "a.csv", content: "a\\nb" }]`;
  expect(await send(fields)).toBe("null");
  const [{ recipients, mail }] = received;
  expect(recipients).toEqual(["zoe@example.com", "boss@example.com"]);
  expect([mail.from?.value, mail.bcc, mail.subject, mail.text?.trim(), mail.html]).toEqual([
    [{ name: "Books", address: "books@example.com" }],
    undefined,
    "Rechnung für März",
    "a\n.\nb",
    "<p>&lt;b&gt;</p>",
  ]);
  expect(mail.attachments.map((file) => [file.filename, file.contentType, file.content.toString("hex")])).toEqual([
    ["é.pdf", "application/pdf", "00ff0a"],
    ["a.csv", "text/csv", "610a62"],
  ]);
});

it("lets no text add a header or a recipient", async () => {
  const text = '"x\\r\\nX-Added: 1"';
  await send(`to: { name: "a, b@example.com", address: "a@example.com" }, subject: ${text}, text: ${text},
    headers: { "X-Note": ${text} }, attachments: [{ filename: ${text}, type: ${text}, content: "" }]`);
  expect([received[0].recipients, received[0].mail.headers.has("x-added")]).toEqual([["a@example.com"], false]);
  for (const to of [
    "a@example.com, b@example.com",
    "a@example.com\\nBcc: b@example.com",
    "a@example.com <b@example.com>",
    "a",
  ]) {
    expect(await send(`to: "${to}", subject: "s", text: "t"`)).toContain("is not one email address");
  }
  expect(await send('to: "a@example.com", subject: "s", text: "t", headers: { Bcc: "b@example.com" }')).toContain(
    "cannot be set",
  );
  expect(received).toHaveLength(1);
});

const PLAIN = 'to: "a@example.com", subject: "s", text: "t"';

it("gives an error value that says what the server refused", async () => {
  expect(await send('to: "nobody@example.com", subject: "s", text: "t"')).toMatch(/^err.*no such user/);
  expect(await send(`${PLAIN}, cc: "nobody@example.com"`)).toMatch(
    /^err.*refused nobody@example.com, and took it for a@/,
  );
  expect(await send(PLAIN, url.replace("p%40ss", "secret"))).toMatch(/^err(?!.*secret).*wrong password/);
  expect(await send(PLAIN, "")).toMatch(/^err.*SMTP_URL is not set/);
});

it("gives up on a server that hangs, and closes the connection", async () => {
  let closed: Promise<unknown> | undefined;
  const silent = createServer((socket) => {
    closed = once(socket, "close");
    socket.resume().write("220 ready\r\n");
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await once(silent, "listening");
  const address = `smtp://127.0.0.1:${(silent.address() as AddressInfo).port}`;
  expect(await send(`${PLAIN}, timeout: 1`, address)).toMatch(/^err.*did not finish in time/);
  await closed;
});

it("prints a message under --watch, and sends nothing", async () => {
  const app = await serve(programFolder({ "main.qwe": `route POST / = mail.send({ ${PLAIN} })` }), "--watch", {
    SMTP_URL: url,
  });
  onTestFinished(() => void app.stop());
  expect((await fetch(app.url, { method: "POST" })).status).toBe(204);
  await expect.poll(app.log).toContain("to a@example.com: s");
  expect(received).toEqual([]);
});
