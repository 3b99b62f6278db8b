import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "../support/postgres.ts";
import { programFolder, quillo, send, serve } from "../support/quillo.ts";
import { openSqlite } from "../support/sqlite.ts";

const SLOT = "<!--server--><!--/server-->";
const ACCOUNT = { name: "ada", password: "a long enough password" };

/** A copy of the server, with a site of one page. */
function serverFolder() {
  const folder = programFolder({
    "data/.gitignore": "",
    "public/pages.json": JSON.stringify([{ id: "reference/about", title: "about", description: "", signature: "()" }]),
    "public/reference/about/index.html": SLOT,
    "public/reference/about.md": "# about",
    "public/account/index.html": SLOT,
  });
  for (const name of readdirSync("site/server").filter((each) => /\.(qwe|mjs)$|^migrations$/.test(each))) {
    cpSync(join("site/server", name), join(folder, name), { recursive: true });
  }
  return folder;
}

async function start(folder: string, env: Record<string, string> = {}) {
  const server = await serve(folder, { DATABASE_URL: "", ...env });
  onTestFinished(async () => void (await server.stop()));
  return server;
}

const threadOn = async (port: number) => (await send(port, { send: "GET /reference/about/" })).body;

test("the server's own tests pass", () => {
  const { status, stdout } = quillo(serverFolder(), "test");
  expect(stdout).toMatch(/\d+ passed, 0 failed/);
  expect(status).toBe(0);
});

test("they pass on PostgreSQL too", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const [folder, url] = [serverFolder(), await postgres.newDatabase()];
  writeFileSync(join(folder, ".env"), `DATABASE_URL=${url}`);
  expect(quillo(folder, "test", "--postgres", url).stdout).toMatch(/\d+ passed, 0 failed/);
});

const starters = readdirSync("site/playground/starters").map((name) => `site/playground/starters/${name}`);

test.each(["site/server", ...starters])("the checker has nothing to say of %s", (folder) => {
  expect(quillo(folder, "check")).toMatchObject({ status: 0, stderr: "" });
});

test("on PostgreSQL, posts outlast a restart, and the moderator can delete one", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const folder = serverFolder();
  const DATABASE_URL = await postgres.newDatabase();
  const [ada, mo] = [new Map(), new Map()];

  const first = await start(folder, { DATABASE_URL });
  const signUp = (name: string, jar?: Map<string, string>) =>
    send(first.port, { send: "POST /account/sign-in", form: { ...ACCOUNT, name, new: "true" } }, jar);
  expect([(await signUp("ada", ada)).status, (await signUp("mo", mo)).status, (await signUp("ada")).status]).toEqual([
    303, 303, 409,
  ]);
  const post = { send: "POST /threads/reference/about", form: { body: "first", idempotency_key: "one" } };
  const clicks = await Promise.all(
    [1, 2].map(() => send(first.port, { ...post, headers: { accept: "text/html" } }, ada)),
  );
  expect(clicks.map(({ status }) => status)).toEqual([303, 303]);
  await send(first.port, { send: "POST /posts/1/edit", form: { body: "kept ✓" } }, ada);
  await first.stop();

  const { port } = await start(folder, { DATABASE_URL, SITE_MODERATOR: "Mo" });
  expect(await threadOn(port)).toMatch(/1 post<.*edited.*kept ✓/s);
  await send(port, { send: "POST /posts/1/delete" }, mo);
  expect(await threadOn(port)).toContain("0 posts");
});

test("on PostgreSQL, people who sign up, post and make tokens at the same moment all succeed", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const { port } = await start(serverFolder(), { DATABASE_URL: await postgres.newDatabase() });
  const jars = Array.from({ length: 8 }, () => new Map());
  const everyone = (path: string, fields: (name: string) => Record<string, string>) =>
    Promise.all(
      jars.map(async (jar, index) => {
        const form = { ...fields(`user${index}`), idempotency_key: `key${index}` };
        return (await send(port, { send: `POST ${path}`, form }, jar)).status;
      }),
    );
  expect(await everyone("/account/sign-in", (name) => ({ ...ACCOUNT, name, new: "true" }))).toEqual(
    jars.map(() => 303),
  );
  expect(await everyone("/threads/reference/about", (body) => ({ body }))).toEqual(jars.map(() => 303));
  expect(await everyone("/account/tokens", () => ({}))).toEqual(jars.map(() => 200));
  expect(await threadOn(port)).toContain("8 posts");
});

test("threads stored by the first release still open", async () => {
  const folder = serverFolder();
  const stored = openSqlite(join(folder, "data/threads.db"));
  stored.exec(readFileSync("tests/site/fixtures/threads-1.sql", "utf8")).close();
  const { port, log } = await start(folder);
  expect(await threadOn(port)).toMatch(/<b>ada<\/b>.*<em>Still<\/em> here/s);
  const form = { ...ACCOUNT, page: "reference/about", body: "And another" };
  expect((await send(port, { send: "POST /account/sign-in", form })).headers.location).toBe("/reference/about/#post-2");
  expect(log()).not.toContain("001-threads");
});

test("the official MCP client reads a page, and posts after a yes", async () => {
  const { port, url } = await start(serverFolder(), { SITE_URL: "https://example.com" });
  const jar = new Map();
  await send(port, { send: "POST /account/sign-in", form: { ...ACCOUNT, new: "true" } }, jar);
  const token = /qmcp_[\w-]+/.exec((await send(port, { send: "POST /account/tokens" }, jar)).body)?.[0];

  const options = { capabilities: { elicitation: {} }, versionNegotiation: { mode: { pin: "2026-07-28" } } };
  const client = new Client({ name: "test", version: "1" }, options);
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { ok: true } }));
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/_quillo/mcp`), { requestInit }));
  onTestFinished(() => client.close());

  const { tools } = await client.listTools();
  expect(tools.map((tool) => [tool.name, tool.annotations?.readOnlyHint])).toEqual([
    ["search_docs", true],
    ["read_page", true],
    ["post_to_thread", false],
  ]);
  expect((await client.callTool({ name: "read_page", arguments: { page: "about" } })).content).toMatchObject([
    { text: "# about" },
  ]);
  await client.callTool({ name: "post_to_thread", arguments: { page: "about", text: "From a client." } });
  expect(await threadOn(port)).toContain("From a client.");
});
