// Four clients that people use, each through nginx and OAuth to the real command.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { auth, createMCPClient } from "@ai-sdk/mcp";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema, ResourceUpdatedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { startNginx } from "../support/nginx.ts";
import { freePort } from "../support/postgres.ts";
import { programFolder, send } from "../support/quillo.ts";
import { officialClient, served, signedIn } from "./shop.ts";
import { accept, MODERN } from "./wire.ts";

const SOURCE = `
db.open("app.db")
db.exec("create table notes (owner text, body text)")?
mcp_oauth({ sign_in: "/login", url: env("PUBLIC_URL") })
route POST /login { form: { name: str } } = set_session({ user: name })

type Note = { body: str }

/// Says who is calling.
fn mcp whoami(id: int | str = 1) -> str = session().user

/// Asks for a note, and keeps it.
fn mcp add_note() with db, time {
  let note = ask_for("What is the note?", Note)
  progress(1, 2)
  sleep(50)
  db.exec("insert into notes values (?, ?)", session().user, note.body)?
  [mcp_link("notes://mine"), base64.decode("iVBORw0KGgoAAAANSUhEUg==")]
}

/// The caller's notes.
fn mcp resource "notes://mine" mine() with db = db.query("select body from notes where owner = ?", session().user)?

/// Asks for a summary.
fn mcp prompt sum_up(lines: int) = \`Sum up my notes in \${lines} lines.\`
`;

const MINE = { uri: "notes://mine" };
const NOTE = accept({ body: "Tea" });
const EXPIRED = "one that has expired";
const PATIENCE_MS = 30_000;

async function behindNginx() {
  const port = await freePort();
  const PUBLIC_URL = `http://127.0.0.1:${port}`;
  const server = await served(programFolder({ "main.qwe": SOURCE }), "--trust-proxy", "127.0.0.1", { PUBLIC_URL });
  await startNginx(port, server.port);
  /** The person signs in and presses Allow. Gives the address that they are sent back to. */
  async function allow({ pathname, search }: URL) {
    const jar = await signedIn(port);
    const page = await send(port, { send: `GET ${pathname}${search}` }, jar);
    const form = { request: /name="request" value="(.*?)"/.exec(page.body)?.[1] as string, decision: "allow" };
    return new URL((await send(port, { send: `POST ${pathname}`, form }, jar)).headers.location);
  }
  return { url: new URL(`${PUBLIC_URL}/_quillo/mcp`), allow };
}

/** What each library wants of its host: somewhere to keep things. */
function oauthProvider(authMethod: string) {
  const kept: any = {};
  const keep = (name: string) => (value: unknown) => void Object.assign(kept, { [name]: value });
  const redirectUrl = "http://127.0.0.1:53682/callback";
  const authProvider = {
    redirectUrl,
    clientMetadata: { client_name: "Tester", redirect_uris: [redirectUrl], token_endpoint_auth_method: authMethod },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    redirectToAuthorization: keep("url"),
  };
  const expire = () => Object.assign(kept.tokens, { access_token: EXPIRED });
  return { authProvider, kept, expire };
}

async function expectParallelRefreshes(expire: () => unknown, whoami: () => Promise<any>) {
  expire();
  const results = [...(await Promise.all([whoami(), whoami(), whoami()])), await whoami()];
  expect(results.map((result) => result.structuredContent)).toEqual(Array(4).fill({ result: "ada" }));
}

/** SDK 1.x gives up on a 401 that comes after a refresh has finished, so under load the three must come together. */
function fetchThatGathersRefusals(): typeof fetch {
  let refusals = 0;
  return async (...args) => {
    const response = await fetch(...args);
    if (response.status === 401 && ++refusals < 3)
      await vi.waitUntil(() => refusals >= 3, { timeout: PATIENCE_MS, interval: 1 });
    return response;
  };
}

/** Both major versions of the SDK name these methods alike. */
async function expectEveryPrimitive(client: any, addNote: (options: object) => Promise<any>, updates: unknown[]) {
  const progress: unknown[] = [];
  const { content } = await addNote({ onprogress: (report: unknown) => progress.push(report) });
  expect(content.map(({ type }: any) => type)).toEqual(["resource_link", "image"]);
  expect(progress).toContainEqual({ progress: 1, total: 2 });
  await vi.waitFor(() => expect(updates).toContain(MINE.uri), PATIENCE_MS);
  expect((await client.readResource(MINE)).contents[0].text).toBe('[{"body":"Tea"}]');
  const { messages } = await client.getPrompt({ name: "sum_up", arguments: { lines: "3" } });
  expect(messages[0].content.text).toBe("Sum up my notes in 3 lines.");
}

function sdk1Client() {
  const client = new Client1({ name: "sdk-1", version: "1" }, { capabilities: { elicitation: {} } });
  const updates: string[] = [];
  client.setRequestHandler(ElicitRequestSchema, async () => NOTE as any);
  client.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) => void updates.push(params.uri));
  onTestFinished(() => client.close());
  async function expectAll(expire: () => unknown) {
    expect((await client.listTools()).tools).toHaveLength(2);
    await client.subscribeResource(MINE);
    await expectEveryPrimitive(client, (options) => client.callTool({ name: "add_note" }, undefined, options), updates);
    await expectParallelRefreshes(expire, () => client.callTool({ name: "whoami" }));
  }
  return { client, expectAll };
}

test("the official client 2.x", async () => {
  const { url, allow } = await behindNginx();
  const { authProvider, kept, expire } = oauthProvider("none");
  const first = new StreamableHTTPClientTransport(url, { authProvider });
  await expect(officialClient(MODERN).client.connect(first)).rejects.toThrow();
  await first.finishAuth((await allow(kept.url)).searchParams);

  const { client } = officialClient(MODERN, [NOTE]);
  const updates: string[] = [];
  client.setNotificationHandler("notifications/resources/updated", ({ params }) => void updates.push(params.uri));
  await client.connect(new StreamableHTTPClientTransport(url, { authProvider }));
  await client.listen({ resourceSubscriptions: [MINE.uri] });
  await expectEveryPrimitive(client, (options) => client.callTool({ name: "add_note" }, options), updates);
  await expectParallelRefreshes(expire, () => client.callTool({ name: "whoami" }));
});

test("the official SDK 1.x, with a client secret", async () => {
  const { url, allow } = await behindNginx();
  const { authProvider, kept, expire } = oauthProvider("client_secret_basic");
  const first = new Http1(url, { authProvider });
  await expect(sdk1Client().client.connect(first)).rejects.toThrow("Unauthorized");
  await first.finishAuth((await allow(kept.url)).searchParams.get("code") as string);

  const { client, expectAll } = sdk1Client();
  await client.connect(new Http1(url, { authProvider, fetch: fetchThatGathersRefusals() }));
  await expectAll(expire);
});

test("mcp-remote", async () => {
  const { url, allow } = await behindNginx();
  const folder = programFolder({});
  const proxy = fileURLToPath(new URL("../../node_modules/mcp-remote/dist/proxy.js", import.meta.url));
  const transport = new Stdio1({
    command: process.execPath,
    args: [proxy, url.href, `${await freePort()}`, "--host", "127.0.0.1", "--allow-http"],
    // The test is the person, so the browser is a command that does nothing.
    env: { MCP_REMOTE_CONFIG_DIR: folder, BROWSER: "true" },
    stderr: "pipe",
  });
  let log = "";
  transport.stderr?.on("data", (chunk) => {
    log += chunk;
  });
  const { client, expectAll } = sdk1Client();
  const connected = client.connect(transport);
  const visit = await vi.waitUntil(() => /(http:\S+\/oauth\/authorize\S+)\s/.exec(log)?.[1], PATIENCE_MS);
  const back = await allow(new URL(visit));
  await vi.waitFor(() => fetch(back), PATIENCE_MS);
  await connected;

  await expectAll(() => {
    const name = readdirSync(folder, { recursive: true }).find((path) => `${path}`.endsWith("tokens.json"));
    const file = join(folder, `${name}`);
    writeFileSync(
      file,
      JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), access_token: EXPIRED, expires_at: 1 }),
    );
  });
});

test("@ai-sdk/mcp", async () => {
  const { url, allow } = await behindNginx();
  const { authProvider, kept, expire } = oauthProvider("client_secret_post");
  const connect = () => createMCPClient({ transport: { type: "http", url: url.href, authProvider } });
  await expect(connect()).rejects.toThrow("Unauthorized");
  const { code, iss } = Object.fromEntries((await allow(kept.url)).searchParams);
  await auth(authProvider, { serverUrl: url, authorizationCode: code, callbackIssuer: iss } as any);

  const client = await connect();
  onTestFinished(() => client.close());
  const { whoami }: any = await client.tools();
  await expectParallelRefreshes(expire, () => whoami.execute({}, { toolCallId: "1", messages: [] }));
  expect((await client.readResource(MINE)).contents).toMatchObject([{ text: "[]" }]);
  expect((await client.experimental_getPrompt({ name: "sum_up", arguments: { lines: "3" } })).messages).toHaveLength(1);
});
