import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Queue } from "../../runtime/web/queue/queue.ts";
import { onBothEngines } from "../db/engines.ts";
import { loaded, newClock } from "../db/loaded.ts";
import { quillo, send } from "../support/quillo.ts";
import { folderWith, running, site } from "./support.ts";

const PATIENCE = { timeout: 20_000 };

const WORK = `
  fn note(text) { db.exec("insert into notes values (?, ?)", text, tenant())? }
  fn refuse(why) = db.one("select 1 from notes where body = 'mended'")? == null ? err(why) : note("ran")
  fn table() { db.exec("create table if not exists notes (body text, tenant text)")? }
  route POST /table = table()
  route POST /add/:text = enqueue(note, [text], request.json)
  route POST /kept = db.transaction(() => { enqueue(note, ["kept"]); 1 })
  route POST /undone = db.transaction(() => { enqueue(note, ["undone"]); reply 400 })
  route POST /inner = db.transaction(() => {
    let _ = db.transaction(() => { enqueue(note, ["undone"]); err("undo") })
    enqueue(note, ["outer"])
  })
  route POST /refuse = enqueue(refuse, ["no paper"], { retries: 0 })
  fn refuse_all(reasons) = map(reasons, refuse)
  route POST /refuse-all = enqueue(refuse_all, [["no ink"]], { retries: 0 })
  route GET /notes = db.query("select * from notes order by body")
  route GET /dead = dead_jobs()
  route POST /retry/:id = retry_job(id)
  route POST /discard/:id = discard_job(id)
  tenant_from((request) => request.headers["x-tenant"] ?? "north")`;

onBothEngines(({ target, tenantTarget }) => {
  async function started(url: string) {
    const app = await site(`db.open("${url}")\n${WORK}\nwith_tenant("north", table)?\nwith_tenant("south", table)?`);
    const notes = async () => (await app.ask("GET /notes")).json.map(({ body }: any) => body);
    const queued = () => app.program.state(Queue).rows.census(app.program.newContext());
    return { ...app, notes, queued };
  }

  test.each([
    ["one database", target],
    ["a database for each tenant", tenantTarget],
  ])("a job stands or falls with its transaction, and keeps its tenant, with %s", async (_, url) => {
    const { ask, notes, queued, logs } = await started(url());
    for (const path of ["undone", "kept", "inner"]) await ask(`POST /${path}`);
    await expect.poll(notes, PATIENCE).toEqual(["kept", "outer"]);
    await expect.poll(queued, PATIENCE).toEqual([]);
    expect((await ask("GET /notes")).json).toEqual(["kept", "outer"].map((body) => ({ body, tenant: "north" })));
    expect(logs).toEqual([]);
  });

  test("a job is not done while its result lists an error that nothing has looked at", async () => {
    const { ask } = await started(target());
    await ask("POST /refuse-all");
    await expect.poll(async () => (await ask("GET /dead")).json, PATIENCE).toMatchObject([{ error: "no ink" }]);
  });

  test("after a crash, a staged job runs only if its tenant's transaction committed", async () => {
    const { ask, notes, queued, program, advance } = await started(tenantTarget());
    const { rows } = program.state(Queue);
    const { unstage } = rows;
    let lost = 0;
    rows.unstage = () => Promise.reject(new Error(`lost ${++lost}`));
    for (const path of ["undone", "kept"]) await ask(`POST /${path}`);
    await expect.poll(() => lost, PATIENCE).toBe(2);
    rows.unstage = unstage;
    advance(16);
    await ask("POST /add/later");
    await expect.poll(queued, PATIENCE).toEqual([]);
    expect(await notes()).toEqual(["kept", "later"]);
  });

  test("a key keeps a second job out until the first is done, in that tenant alone", async () => {
    const { ask, queued, advance } = await started(target());
    const add = (tenant: string, options: object) =>
      ask("POST /add/a", { body: JSON.stringify(options), headers: { "x-tenant": tenant } });
    await Promise.all(["north", "north", "north", "south"].map((tenant) => add(tenant, { key: 7, after: "1m" })));
    expect(await queued()).toMatchObject([{ state: "scheduled", count: 2 }]);
    advance(60);
    await add("north", {});
    await expect.poll(queued, PATIENCE).toEqual([]);
    await add("north", { key: 7, after: "1m" });
    expect(await queued()).toMatchObject([{ count: 1 }]);
  });

  test("a dead job is listed, retried and discarded by its own tenant alone", async () => {
    const { ask, notes } = await started(target());
    const dead = async (headers = {}) => (await ask("GET /dead", { headers })).json;
    for (const _ of [1, 2]) await ask("POST /refuse");
    await expect.poll(dead, PATIENCE).toHaveLength(2);
    const [first, second] = await dead();
    expect(first).toMatchObject({ name: "refuse", arguments: ["no paper"], tries: 1, error: "no paper" });
    const headers = { "x-tenant": "south" };
    expect([await dead(headers), (await ask(`POST /retry/${first.id}`, { headers })).json]).toEqual([[], false]);
    await ask("POST /add/mended");
    await expect.poll(notes, PATIENCE).toEqual(["mended"]);
    const results = [`retry/${first.id}`, `retry/${first.id}`, `discard/${second.id}`].map((path) => `POST /${path}`);
    for (const [index, line] of results.entries()) expect((await ask(line)).json).toBe(index !== 1);
    await expect.poll(notes, PATIENCE).toEqual(["mended", "ran"]);
    expect(await dead()).toEqual([]);
  });

  test("three processes share the jobs of a fourth that runs none, and run each once", async () => {
    const folder = folderWith({
      "main.qwe": `db.open("${target()}")?
        db.exec("create table if not exists runs (n integer)")?
        fn count(n) { sleep(5); db.exec("insert into runs values (?)", n)? }
        route POST / = db.transaction(() => { for n in 0..200 { enqueue(count, [n]) } })
        route GET / = db.one("select count(*) as runs, count(distinct n) as jobs from runs")`,
    });
    const { port } = await running(folder, "--no-jobs");
    await Promise.all([1, 2, 3].map(() => running(folder, "--log=off")));
    await send(port, { send: "POST /" });
    const counts = async () => JSON.parse((await send(port, { send: "GET /" })).body);
    await expect.poll(counts, PATIENCE).toEqual({ runs: 200, jobs: 200 });
  });

  test("a job that `kill -9` cut short runs again once its lease has lapsed, even with no retries", async () => {
    const source = `db.open("${target()}")?
      fn slow() { print("began"); if env("HANG") { sleep(100000) }; write_file("done.txt", "done")? }
      route POST / = enqueue(slow, [], { retries: 0 })`;
    const folder = folderWith({ "main.qwe": source });
    const first = await running(folder, { HANG: "1" });
    await send(first.port, { send: "POST /" });
    await expect.poll(first.log, PATIENCE).toContain("began");
    await first.stop("SIGKILL");
    await site(source, { folder, clock: { now: Date.now() + 16_000 } });
    await expect.poll(() => readFileSync(join(folder, "done.txt"), "utf8"), PATIENCE).toBe("done");
  });
});

test("retries come at growing pauses, the first within 30 s, and an idle queue sets no timer", async () => {
  const clock = newClock();
  const source = `fn flaky(n: dec) { print(date.now(), n); 1 / 0 }
    enqueue(flaky, [4.20m], { retries: 3 })`;
  const { printed, logged } = await loaded(source, { clock });
  await clock.advance(3_600_000);
  const times = printed.map((line) => Date.parse(line.split(" ")[0]) / 1000);
  const pauses = times.slice(1).map((time, index) => time - times[index]);
  expect(pauses.map((pause, index) => Math.floor(pause / (5 * 2 ** index)))).toEqual([1, 1, 1]);
  expect(printed[3]).toContain("4.20");
  expect(logged.at(-1)).toContain("[job flaky, try 4 of 4, now dead]");
  expect(clock.nextIn).toBeNull();
});

test("a long job keeps its lease, so a second server leaves it alone", async () => {
  const clock = newClock();
  const source = `db.open("app.db"); fn slow() { print("began"); sleep(100000) }
    enqueue(slow, [], { key: "one" })`;
  const first = await loaded(source, { clock });
  await clock.advance(1000);
  const second = await loaded(source, { clock, folder: first.folder });
  await clock.advance(200_000);
  expect([...first.printed, ...second.printed]).toEqual(["began"]);
});

test("a script runs what is due as it ends, in order, and leaves the rest saved", () => {
  const folder = folderWith({
    "main.qwe": `fn say(n) { print(n); if n == 2 { enqueue(say, [3]) } }
      for n in 0..3 { enqueue(say, [n]) }
      enqueue(say, [9], { after: "1h" })`,
  });
  expect(quillo(folder, "run", "main.qwe", "--log=off")).toMatchObject({ status: 0, stdout: "0\n1\n2\n3\n" });
});

test.each([
  ["enqueue(() => 1)", "declared with `fn`"],
  ["enqueue(pair, [1])", "takes 2 arguments, but the list has 1"],
  ["enqueue(pair, [1, pair])", "must be data"],
  ['enqueue(pair, [1, err("no")])', "argument is an error"],
  ['enqueue(pair, [1, 2], { after: 1, at: "2030-01-01T00:00:00Z" })', "not both"],
  ['enqueue(pair, [1, 2], { at: "soon" })', "soon"],
])("%s is refused", async (call, message) => {
  await expect(loaded(`fn pair(a, b) = 1\n${call}`)).rejects.toMatchObject({
    message: expect.stringContaining(message),
  });
});
