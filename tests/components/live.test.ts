import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "../support/postgres.ts";
import { ENV, QUILLO } from "../support/quillo.ts";
import { site } from "./support.ts";

const LOADERS = ["notes", "tea", "topic", "deaf", "logging", "fragile", "many", "pulse", "whoami"];

const program = (opening: string) => `
  ${opening}
  db.exec("create table if not exists notes (body text)")
  db.exec("create table if not exists reads (n integer)")
  let stock = { tea: 1, rum: 1 }
  let beat = 0
  let ME = uuid()
  tenant_from((request) => request.headers["x-tenant"])

  server fn notes() = db.one("select count(*) as n from notes").n
  server fn tea() = stock.tea
  server fn topic(name) { watch(name); name }
  server fn deaf() = unwatched(notes)
  server fn logging() { db.exec("insert into reads values (1)"); db.one("select count(*) as n from reads").n }
  server fn fragile() = notes() == 1 ? unwrap(err("one")) : notes()
  server fn many() { for n in 0..257 { watch(n) } }
  server fn pulse() = beat
  server fn whoami() = ME

  server fn add() { db.exec("insert into notes values ('x')"); ME }
  server fn add_and_undo() { let _ = db.transaction(() => { add(); publish("a:b"); stock = { ...stock, tea: 9 }; err("undo") }) }
  server fn restock(key) { stock = set(stock, key, 5) }
  server fn announce(name) { publish(name) }
  server fn burst() { for _ in 0..50 { add() } }
  server fn tick() { beat += 1 }
  /// Adds a note.
  fn mcp jot() = add()
  ${LOADERS.map((name) => `component Follows_${name}() { state n = live(${name}); <p>{n}</p> }`).join("\n")}
  component Changes() = <p onclick={() => [add, add_and_undo, restock, announce, burst, tick]}/>
  route GET / = <main><Changes/>${LOADERS.map((name) => `<Follows_${name}/>`).join("")}</main>
`;

const ALONE = program('db.open(":memory:")');
const PATIENCE = { timeout: 15_000 };

/** What a page hears after `act`. The pulse is announced last, so once that is heard, all else has been. */
async function watching(app: Awaited<ReturnType<typeof site>>, loaders: unknown[][], headers = {}) {
  const { heard, follow } = await app.socket(headers);
  for (const [index, [name, ...args]] of [["pulse"], ...loaders].entries()) follow(index, name as string, ...args);
  await expect.poll(() => heard.length, PATIENCE).toBe(loaders.length + 1);
  return async (act: () => Promise<unknown>) => {
    heard.length = 0;
    await act();
    await app.call("tick", []);
    await expect.poll(() => heard.some((line) => line.startsWith("0:")), PATIENCE).toBe(true);
    return heard.filter((line) => !line.startsWith("0:")).sort();
  };
}

test("a change wakes just the loaders that read it", async () => {
  const app = await site(ALONE);
  const after = await watching(app, [["notes"], ["tea"], ["topic", "a:b"], ["topic", "a:*"], ["deaf"], ["logging"]]);
  expect(await after(() => app.call("add", []))).toEqual(["1: 1"]);
  expect(await after(() => app.call("restock", ["rum"]))).toEqual([]);
  expect(await after(() => app.call("restock", ["tea"]))).toEqual(["2: 5"]);
  expect(await after(() => app.call("announce", ["a:c"]))).toEqual(['4: "a:*"']);
  expect(await after(() => app.call("announce", ["a:*"]))).toEqual(['3: "a:b"', '4: "a:*"']);
  expect(await after(() => app.call("add_and_undo", []))).toEqual(["2: 9"]);
});

test("a burst of changes causes one run", async () => {
  const app = await site(ALONE);
  const after = await watching(app, [["notes"]]);
  expect(await after(() => app.call("burst", []))).toEqual(["1: 50"]);
});

test("a loader that failed is still woken", async () => {
  const app = await site(ALONE);
  const after = await watching(app, [["fragile"]]);
  expect(await after(() => app.call("add", []))).toEqual(["1: internal error"]);
  expect(await after(() => app.call("add", []))).toEqual(["1: 2"]);
});

test("one tenant's change never wakes another's page", async () => {
  const app = await site(ALONE);
  const after = await watching(app, [["notes"], ["topic", "t"]], { "x-tenant": "north" });
  const change = (tenant: string) => async () => {
    await app.call("add", [], { "x-tenant": tenant });
    await app.call("announce", ["t"], { "x-tenant": tenant });
  };
  expect(await after(change("south"))).toEqual([]);
  expect(await after(change("north"))).toEqual(["1: 2", '2: "t"']);
});

test("the socket refuses other sites, what no component follows, wrong arguments and too many topics", async () => {
  const app = await site(ALONE);
  await expect(app.socket({ origin: "http://other.test" })).rejects.toThrow("403");
  const { heard, follow } = await app.socket();
  follow(1, "add");
  follow(2, "topic");
  follow(3, "many");
  const wanted = ["1: no component follows such a server fn", "2: `name` is missing", "3: internal error"];
  await expect.poll(() => heard, PATIENCE).toEqual(wanted);
});

test("two instances of a loader that writes do not wake each other", async () => {
  const app = await site(ALONE);
  const after = await watching(app, [["logging"], ["logging"]]);
  expect(await after(() => app.call("add", []))).toEqual([]);
  expect(await after(() => app.call("add", []))).toEqual([]);
});

test("a page's loaders take turns, and all get their answer", async () => {
  const app = await site(`${ALONE}
    let running = 0
    server fn busy() { let seen = unwatched(() => { running += 1; running }); sleep(20); unwatched(() => running -= 1); seen }
    component Busy() { state n = live(busy); <p>{n}</p> }
    route GET / = <Busy/>`);
  const { heard, follow } = await app.socket();
  for (let id = 0; id < 300; id++) follow(id, "busy");
  await expect.poll(() => heard.length, PATIENCE).toBe(300);
  expect(Math.max(...heard.map((line) => Number(line.split(" ")[1])))).toBeLessThanOrEqual(64);
});

test("a write by `quillo mcp` reaches the pages of the server beside it", async () => {
  const app = await site(program('db.open("notes.db")'));
  const { heard, follow } = await app.socket();
  follow(1, "notes");
  await expect.poll(() => heard, PATIENCE).toEqual(["1: 0"]);
  const opening = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const input = [
    { id: 1, method: "initialize", params: opening },
    { id: 2, method: "tools/call", params: { name: "jot", arguments: {} } },
  ]
    .map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
    .join("");
  for (const count of [1, 2]) {
    execFileSync(process.execPath, [QUILLO, "mcp", "main.qwe"], { cwd: app.folder, env: ENV, input, stdio: "pipe" });
    await expect.poll(() => heard.at(-1), PATIENCE).toBe(`1: ${count}`);
  }
});

test("a client gets 256 sockets", async () => {
  const app = await site(ALONE, "--log=off");
  await Promise.all(Array.from({ length: 256 }, () => app.socket()));
  await expect(app.socket()).rejects.toThrow("503");
});

test("a write on SQLite reaches the pages of another instance", async () => {
  const app = await site(program('db.open("notes.db")'), "--instances=2");
  const { heard, follow } = await app.socket();
  follow(1, "whoami");
  follow(2, "notes");
  await expect.poll(() => heard.length, PATIENCE).toBe(2);
  // Each write is heard before the next, until one has been made by the other instance.
  for (let writes = 1, writer = heard[0].slice(3); writer.includes(heard[0].slice(3)); writes++) {
    writer = await app.call("add", []);
    await expect.poll(() => heard.at(-1), PATIENCE).toBe(`2: ${writes}`);
  }
});

test("a write on PostgreSQL reaches each tenant's pages on another machine", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const source = program(`db.open("${await postgres.newDatabase()}")`);
  const [here, there] = [await site(source), await site(source)];
  const [north, south] = [await here.socket({ "x-tenant": "north" }), await here.socket({ "x-tenant": "south" })];
  for (const { follow } of [north, south]) follow(1, "notes");
  await expect.poll(() => [...north.heard, ...south.heard], PATIENCE).toEqual(["1: 0", "1: 0"]);
  await there.call("add", [], { "x-tenant": "north" });
  await expect.poll(() => north.heard.at(-1), PATIENCE).toBe("1: 1");
  await there.call("add", [], { "x-tenant": "south" });
  await expect.poll(() => south.heard.at(-1), PATIENCE).toBe("1: 2");
});
