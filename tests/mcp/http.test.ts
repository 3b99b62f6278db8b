import { describe, expect, test, vi } from "vitest";
import { ACCOUNTS, start } from "./running.ts";
import { expectValidResponse, headersFor, initialize, MODERN, message, meta, YES } from "./wire.ts";

const APP = `${ACCOUNTS}
let count = 0
fn mcp theme() = set_cookie("theme", "dark")
fn mcp broken(n: int = 0) { set_cookie("theme", "dark"); 1 / n }
fn mcp slow() { sleep(5); count += 1; print("changed") }
fn mcp asks() { if confirm("Sure?") { print("done") }; "ok" }
fn mcp become() = set_session({ user: "root" })
fn mcp leave() = end_session()
fn mcp ask_and_leave() { let _ = confirm("Sure?"); end_session(); "left" }
fn mcp ask_and_set() { let _ = confirm("Sure?"); set_cookie("a", 1); set_session({ user: "root" }); session().user }
`;

async function signedIn(options = {}, source = APP) {
  const running = await start(source, options);
  const ada = await running.signIn("ada");
  return { ...running, ada, auth: { authorization: `Bearer ${await ada.token()}` } };
}

const call = message("tools/call", { name: "whoami" });
const versioned = (version: string) =>
  message("tools/list", { _meta: { ...meta(), "io.modelcontextprotocol/protocolVersion": version } });

test.each<[string, unknown, object, number, number?]>([
  ["broken JSON", "{", {}, 400, -32700],
  ["no object", 7, {}, 400, -32600],
  ["a batch", [call], {}, 400, -32600],
  ["a null id", { ...call, id: null }, {}, 400, -32600],
  ["no jsonrpc", { ...call, jsonrpc: undefined }, {}, 400, -32600],
  ["no _meta", { ...call, params: { name: "whoami" } }, {}, 400, -32602],
  [
    "no capabilities",
    message("tools/list", { _meta: { "io.modelcontextprotocol/protocolVersion": MODERN } }),
    {},
    400,
    -32602,
  ],
  ["no version header", call, { "mcp-protocol-version": undefined }, 400, -32020],
  ["another version header", call, { "mcp-protocol-version": "2025-11-25" }, 400, -32020],
  ["another method header", call, { "mcp-method": "Tools/Call" }, 400, -32020],
  ["another name header", call, { "mcp-name": "theme" }, 400, -32020],
  ["an encoded name header", call, { "mcp-name": "=?base64?d2hvYW1p?=" }, 200],
  ["a version that is not served", versioned("2031-01-01"), { "mcp-protocol-version": "2031-01-01" }, 400, -32022],
  ["an unknown version, with no _meta", { ...call, params: {} }, { "mcp-protocol-version": "1" }, 400, -32022],
  ["an unknown method", message("ping"), {}, 404, -32601],
  ["an unknown tool", message("tools/call", { name: "constructor" }), {}, 200, -32602],
  ["arguments that are a list", message("tools/call", { name: "whoami", arguments: [] }), {}, 200, -32602],
  ["a cursor", message("tools/list", { cursor: "" }), {}, 200, -32602],
  [
    "a byte order mark, and a charset",
    `\ufeff${JSON.stringify(call)}`,
    { ...headersFor(call), "content-type": "Application/JSON; charset=utf-8" },
    200,
  ],
  ["another content type", call, { "content-type": "text/plain" }, 415, -31000],
  ["its own origin", call, { origin: "http://localhost" }, 200],
])("%s", async (_name, sent, headers, status, code) => {
  const { endpoint, auth } = await signedIn();
  const answer = await endpoint(
    { ...headersFor(sent), ...auth, ...headers } as any,
    typeof sent === "string" ? sent : JSON.stringify(sent),
  );
  const response = JSON.parse(answer.body);
  expect([answer.status, response.error?.code]).toEqual([status, code]);
  expect(response.id).toBe(status === 415 ? undefined : ((sent as any).id ?? (code ? undefined : 1)));
  expect(Object.keys(answer.headers).join()).not.toContain("access-control");
  expectValidResponse("tools/call", response);
});

test("notifications get 202, other methods 405, and a program with no tools has no MCP endpoint", async () => {
  const { endpoint, http, auth } = await signedIn();
  const notice = { jsonrpc: "2.0", method: "notifications/anything" };
  expect(await endpoint({ ...headersFor(notice), ...auth }, JSON.stringify(notice))).toMatchObject({
    status: 202,
    body: "",
  });
  for (const method of ["GET", "DELETE"]) expect((await http(method, "/_quillo/mcp", auth)).status).toBe(405);
  expect((await (await start("route GET / = 1")).endpoint({}, "{}")).status).toBe(404);
});

test("everyone else gets 401, for listing too, and a bad token does beside a good cookie", async () => {
  const { ada, browser, signIn, bearer, withHeaders } = await signedIn();
  const strangers = [
    browser().ai,
    (await signIn(null)).ai,
    bearer("", ada.headers),
    bearer(`qmcp_${"a".repeat(43)}`, ada.headers),
  ];
  for (const stranger of strangers) {
    expect(await stranger.send("tools/list")).toMatchObject({
      status: 401,
      headers: { "www-authenticate": expect.stringMatching(/^Bearer /) },
    });
  }
  expect((await withHeaders({ authorization: `bearer  ${await ada.token()}` }).call("whoami")).status).toBe(200);
});

test("a cookie caller keeps a tool's cookies unless it fails, and is refused from another site", async () => {
  const { ada, withHeaders } = await signedIn();
  expect((await ada.ai.call("theme")).headers["set-cookie"]).toContain("theme=dark");
  expect((await ada.ai.call("broken")).headers["set-cookie"]).toBeUndefined();
  expect((await withHeaders({ ...ada.headers, "sec-fetch-site": "same-site" }).call("whoami")).status).toBe(403);
});

test("the --watch token signs no one in, and needs a local Host", async () => {
  const { ada, bearer } = await signedIn({ settings: { watch: true, watchToken: "local" } });
  expect((await bearer("local", ada.headers).call("whoami")).text).toBe('{"user":null,"tenant":null}');
  for (const headers of [{ host: "rebound.example" }, { "x-forwarded-for": "203.0.113.5" }]) {
    expect((await bearer("local", headers).call("whoami")).status).toBe(401);
    expect((await bearer(await ada.token(), headers).call("whoami")).status).toBe(200);
  }
});

test("a closed connection cancels a modern call, but not a handshake one", async () => {
  const { http, auth, printed } = await signedIn();
  const hangUp = { onGone: (listener: () => void) => listener() };
  const slow = message("tools/call", { name: "slow" });
  await http("POST", "/_quillo/mcp", { ...headersFor(slow), ...auth }, JSON.stringify(slow), hangUp);
  expect(printed).toEqual([]);
  await http(
    "POST",
    "/_quillo/mcp",
    { "content-type": "application/json", ...auth },
    JSON.stringify({ ...slow, params: { name: "slow" } }),
    hangUp,
  );
  expect(printed).toEqual(["changed"]);
});

describe("with a handshake", () => {
  async function connected(revision = "2025-11-25", options = {}, source = APP, by = "token") {
    const running = await signedIn(options, source);
    const credentials = by === "token" ? running.auth : running.ada.headers;
    const headers: Record<string, string> = { "content-type": "application/json", ...credentials };
    const post = (sent: object, more = {}, server: any = running) =>
      server.endpoint({ ...headers, ...more }, JSON.stringify(sent));
    const hello = await post(initialize(revision));
    const agreed = JSON.parse(hello.body).result.protocolVersion;
    Object.assign(headers, { "mcp-session-id": hello.headers["mcp-session-id"], "mcp-protocol-version": agreed });
    const rpc = (method: string, params = {}) => ({ jsonrpc: "2.0", id: 5, method, params });
    async function ask(name = "asks") {
      const events: any[] = [];
      const { body } = await post(rpc("tools/call", { name }));
      const done = body.run({
        closed: false,
        write: (text: string) => void events.push(JSON.parse(text.split("data: ")[1])),
      });
      await vi.waitFor(() => expect(events).toHaveLength(1));
      return { events, done, yes: { jsonrpc: "2.0", id: events[0].id, result: YES } };
    }
    return { ...running, post, rpc, ask, agreed };
  }

  test("an unknown revision gets the newest, and an unknown method a 200", async () => {
    const { post, rpc, agreed } = await connected("2024-11-05");
    expect(agreed).toBe("2025-11-25");
    expect(JSON.parse((await post(rpc("ping"))).body).result).toEqual({});
    const unknown = await post(rpc("resources/list"));
    expect([unknown.status, JSON.parse(unknown.body).error.code]).toEqual([200, -32601]);
  });

  test("only 2025-03-26 has batches", async () => {
    const { post, rpc } = await connected("2025-03-26");
    const answer = await post([rpc("ping"), { jsonrpc: "2.0", method: "notifications/initialized" }, 7]);
    expect(JSON.parse(answer.body)).toMatchObject([{ result: {} }, { error: { code: -32600 } }]);
    for (const batch of [[], Array(101).fill(rpc("ping"))]) expect((await post(batch)).status).toBe(400);
    expect((await (await connected()).post([rpc("ping")])).status).toBe(400);
  });

  test("a call in a batch is its own: a session that is set stays in it, and one that is ended stops the next", async () => {
    const { post, rpc } = await connected("2025-03-26");
    const answer = await post(["become", "whoami", "leave", "whoami"].map((name) => rpc("tools/call", { name })));
    const [, second, , last] = JSON.parse(answer.body);
    expect(second.result.content[0].text).toContain('"user":"ada"');
    expect(last).toMatchObject({ error: { message: "the token or session has ended" } });
  });

  test.each([
    ["token", "ask_and_set", "root", 200],
    ["token", "ask_and_leave", "left", 401],
    ["cookie", "ask_and_leave", "left", 401],
    ["cookie", "ask_and_set", "internal error", 200],
  ])("after a question, a %s caller's %s gives %s", async (by, name, text, statusAfter) => {
    const { post, rpc, ask } = await connected("2025-11-25", {}, APP, by);
    const { events, done, yes } = await ask(name);
    await post(yes);
    await done;
    expect(events[1].result.content[0].text).toBe(text);
    expect((await post(rpc("ping"))).status).toBe(statusAfter);
  });

  test("a session is for its own caller, and with none the client cannot ask", async () => {
    const { post, rpc, ada } = await connected();
    expect((await post(rpc("ping"), { "mcp-session-id": "made-up" })).status).toBe(404);
    expect((await post(rpc("ping"), { authorization: `Bearer ${await ada.token()}` })).status).toBe(404);
    expect((await post(rpc("tools/call", { name: "asks" }), { "mcp-session-id": undefined })).body).toContain(
      "cannot ask",
    );
  });

  test("only the caller who was asked can answer, and only once", async () => {
    const { post, ask, signIn, printed } = await connected();
    const { events, done, yes } = await ask();
    const bo = { authorization: `Bearer ${await (await signIn("bo")).token()}`, "mcp-session-id": undefined };
    expect((await post(yes, bo)).status).toBe(202);
    expect(printed).toEqual([]);
    for (let time = 0; time < 2; time++) expect((await post(yes)).status).toBe(202);
    await done;
    expect([events[1].result.content[0].text, printed]).toEqual(["ok", ["done"]]);
  });

  test("an answer or a cancellation that reaches another server is passed on", async () => {
    const source = `db.open("app.db")${APP}`;
    const first = await connected("2025-11-25", {}, source);
    const second = await start(source, { beside: first });
    const answered = await first.ask();
    await first.post(answered.yes, {}, second);
    await answered.done;
    const cancelled = await first.ask();
    await first.post({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 5 } }, {}, second);
    await cancelled.done;
    expect([first.printed, cancelled.events[1].method, cancelled.events.length]).toEqual([
      ["done"],
      "notifications/cancelled",
      2,
    ]);
  });

  test("several instances with no database cannot pass an answer on, so they do not ask", async () => {
    const { post, rpc } = await connected("2025-11-25", { settings: { instances: 2 } });
    expect((await post(rpc("tools/call", { name: "asks" }))).body).toContain("cannot ask");
  });
});
