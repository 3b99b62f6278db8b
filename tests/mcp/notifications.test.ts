import { describe, expect, test, vi } from "vitest";
import { createNodeHost } from "../../runtime/hosts/node/host.ts";
import { ACCOUNTS, start } from "./running.ts";
import { headersFor, initialize, message, YES } from "./wire.ts";

const SOURCE = `${ACCOUNTS}
db.open("app.db")
db.exec("create table if not exists notes (owner text, body text)")?
let motto = "Onward"

fn mcp resource "notes://mine" mine() with db = db.query("select body from notes where owner = ?", session().user)?
fn mcp resource "site://motto" site_motto() = motto
route POST /note { json: { body: str } } = db.exec("insert into notes values (?, ?)", session().user, body)?
fn mcp set_motto(text: str) { motto = text }

fn mcp count_to(n: int) { for i in 0..n { progress(i + 1, n, "counting") } }
fn mcp slow() with time { sleep(300) }
fn mcp careful() = confirm("Sure?")
`;

type Running = Awaited<ReturnType<typeof start>>;

/** Reads an event stream in the background. */
function follow({ body }: any) {
  const messages: any[] = [];
  const write = (text: string) =>
    void (text.startsWith("event:") && messages.push(JSON.parse(text.split("data: ")[1])));
  const ended = body.run({ write, closed: false });
  const updates = () =>
    messages.filter(({ method }) => method === "notifications/resources/updated").map(({ params }) => params.uri);
  return { messages, ended, updates };
}

async function handshake(running: Running, token: string) {
  const headers: Record<string, string> = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const post = (sent: object, to = running) =>
    to.http("POST", "/_quillo/mcp", headers, JSON.stringify({ jsonrpc: "2.0", id: 1, ...sent }));
  headers["mcp-session-id"] = (await post(initialize("2025-11-25"))).headers["mcp-session-id"];
  headers["mcp-protocol-version"] = "2025-11-25";
  return { post, get: (to = running) => to.http("GET", "/_quillo/mcp", headers) };
}

const eventually = (read: () => unknown, wanted: unknown) => vi.waitFor(() => expect(read()).toEqual(wanted), 20_000);

describe("progress", () => {
  const _meta = { progressToken: "p" };
  const { setTimer } = createNodeHost({ folder: "." });
  /** The heartbeat's ten seconds pass in 20 ms. */
  const host = {
    setTimer: (ms: number, run: () => void, background?: boolean) => setTimer(ms === 10_000 ? 20 : ms, run, background),
  };

  test("is sent only when asked for, and a busy loop's is thinned out", async () => {
    const ai = (await start(SOURCE)).stdio();
    await ai.call("count_to", { n: 2 });
    expect(ai.lines).toEqual([]);
    await ai.call("count_to", { n: 2 }, { _meta });
    expect(ai.lines.map((line) => JSON.parse(line).params)).toEqual(
      [1, 2].map((progress) => ({ progressToken: "p", progress, total: 2, message: "counting" })),
    );
    await ai.call("count_to", { n: 100_000 }, { _meta });
    expect(ai.lines.length).toBeLessThan(1000);
  });

  test("a slow tool has a rising heartbeat on stdio, which ends with it", async () => {
    const ai = (await start(SOURCE, { host })).stdio();
    await ai.call("slow", {}, { _meta });
    const values = ai.lines.map((line) => JSON.parse(line).params.progress);
    expect(values.length).toBeGreaterThan(0);
    expect(values).toEqual([...new Set(values)].sort((a, b) => a - b));
    await ai.call("slow");
    expect(ai.lines).toHaveLength(values.length);
  });

  test("over HTTP the heartbeat goes on while a question waits, and a quick call stays plain JSON", async () => {
    const running = await start(SOURCE, { host });
    const { post } = await handshake(running, await (await running.signIn("ada")).token());
    expect((await post({ method: "ping", params: { _meta } })).headers["content-type"]).toBe("application/json");
    const { messages, ended } = follow(await post({ method: "tools/call", params: { name: "careful", _meta } }));
    await eventually(() => messages.filter(({ method }) => method === "notifications/progress").length > 1, true);
    await post({ id: messages.find(({ method }) => method === "elicitation/create").id, result: YES });
    await ended;
    expect(messages.at(-1).result.content[0].text).toBe("true");
  });
});

test("past the call limit a handshake client gets what the model can read, with status 200", async () => {
  const running = await start(SOURCE, { settings: { maxToolCalls: 1 } });
  const { post } = await handshake(running, await (await running.signIn("ada")).token());
  const call = () => post({ method: "tools/call", params: { name: "whoami" } });
  await call();
  const [refused, read] = [await call(), await post({ method: "resources/read", params: { uri: "site://motto" } })];
  expect([refused.status, read.status]).toEqual([200, 200]);
  expect(JSON.parse(refused.body).result).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("Try again in") }],
  });
  expect(JSON.parse(read.body).error.message).toContain("too many");
});

describe("subscriptions", () => {
  const listen = (...uris: string[]) =>
    message("subscriptions/listen", { notifications: { resourceSubscriptions: uris, toolsListChanged: true } });

  test("a listener hears of its own changes alone, until its token ends", async () => {
    const running = await start(SOURCE);
    const [ada, bo] = [await running.signIn("ada"), await running.signIn("bo")];
    const token = await ada.token();
    const sent = listen("notes://mine", "site://motto", "none://such");
    const headers = { ...headersFor(sent), authorization: `Bearer ${token}` };
    const { messages, updates, ended } = follow(
      await running.http("POST", "/_quillo/mcp", headers, JSON.stringify(sent)),
    );
    const _meta = { "io.modelcontextprotocol/subscriptionId": 1 };
    await eventually(() => messages[0]?.params, {
      _meta,
      notifications: { resourceSubscriptions: ["notes://mine", "site://motto"] },
    });

    await bo.post("/note", { body: "not hers" });
    await running.bearer(token).call("set_motto", { text: "Upward" });
    await eventually(updates, ["site://motto"]);
    await ada.post("/note", { body: "hers" });
    await eventually(updates, ["site://motto", "notes://mine"]);

    await ada.post("/logout");
    await bo.ai.call("set_motto", { text: "Sideways" });
    await ended;
    expect([updates().length, messages.at(-1).result._meta]).toMatchObject([2, _meta]);
  });

  test("on stdio both eras subscribe, and stop", async () => {
    const ai = (await start(SOURCE)).stdio();
    const updates = () => ai.lines.filter((line) => line.includes("/updated")).length;
    const listening = ai.write(listen("site://motto"));
    await ai.write(initialize("2025-06-18"));
    await ai.write({ jsonrpc: "2.0", id: 2, method: "resources/subscribe", params: { uri: "site://motto" } });
    const setMotto = (text: string) =>
      ai.write({ ...message("tools/call", { name: "set_motto", arguments: { text } }), id: 3 });
    await setMotto("One");
    await eventually(updates, 2);
    await ai.write({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } });
    await listening;
    await setMotto("Two");
    await eventually(updates, 3);
  });

  test("a handshake session's subscriptions reach its stream, whichever server has that", async () => {
    // Only a process that expects others looks for their messages.
    const settings = { isBesideServer: true };
    const one = await start(SOURCE, { settings });
    const other = await start(SOURCE, { settings, beside: one });
    const ada = await other.signIn("ada");
    const token = await ada.token();
    const { post, get } = await handshake(one, token);
    const change = (method: string, uri: string) => post({ method: `resources/${method}`, params: { uri } });
    await change("subscribe", "notes://mine");
    await ada.post("/note", { body: "before the stream" });
    const { updates } = follow(await get(other));
    await eventually(updates, ["notes://mine"]);

    await change("unsubscribe", "notes://mine");
    await change("subscribe", "site://motto");
    await other.bearer(token).call("set_motto", { text: "Upward" });
    await eventually(updates, ["notes://mine", "site://motto"]);
    await ada.post("/note", { body: "after leaving" });
    await other.bearer(token).call("set_motto", { text: "Sideways" });
    await eventually(updates, ["notes://mine", "site://motto", "site://motto"]);
    expect(JSON.parse((await change("subscribe", "none://such")).body).error.code).toBe(-32002);
  });
});
