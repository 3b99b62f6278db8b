import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { Agent, get as httpGet } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { quillo, send } from "../support/quillo.ts";
import { folderWith, running, wire } from "../web/support.ts";
import { PATIENCE } from "./support.ts";

const childrenOf = (pid: number) =>
  execFileSync("pgrep", ["-P", `${pid}`], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map(Number);

test("the health check is answered during a long computation, and other requests after it", async () => {
  const folder = folderWith({
    "main.qwe": `route GET /spin { print("began"); while is_err(read_file("go")) {}; "done" }
      route POST /echo = \`\${request.ip} \${len(request.body)}\``,
  });
  const { port, log } = await running(folder);
  const spinning = send(port, { send: "GET /spin" });
  await expect.poll(log, PATIENCE).toContain("began");
  const waiting = [5, 300_000].map((length) => send(port, { send: "POST /echo", text: "x".repeat(length) }));
  expect(await send(port, { send: "GET /_quillo/health" })).toMatchObject({ status: 200, body: "ok" });
  writeFileSync(join(folder, "go"), "");
  const answers = await Promise.all([spinning, ...waiting]);
  expect(answers.map(({ body }) => body)).toEqual(["done", "127.0.0.1 5", "127.0.0.1 300000"]);
});

const WRITER = `db.open("a.db")?
  db.exec("create table if not exists t (n integer)")?
  fn write() = db.exec("insert into t values (1)")?
  fn spin() { print("began"); while is_err(read_file("go")) {} }`;

test("a long computation does not keep another process from writing", async () => {
  const folder = folderWith({
    "main.qwe": `${WRITER}
      route GET /both { parallel([write, spin]); "done" }
      route GET /write { write(); db.one("select count(*) as n from t")?.n }`,
  });
  const [busy, other] = [await running(folder, "--no-check"), await running(folder, "--no-check")];
  const spinning = send(busy.port, { send: "GET /both" });
  await expect.poll(busy.log, PATIENCE).toContain("began");
  expect((await send(other.port, { send: "GET /write" })).body).toBe("2");
  writeFileSync(join(folder, "go"), "");
  expect((await spinning).body).toBe("done");
});

test("a server that is killed while its stand-in starts leaves the port free", async () => {
  const server = await running(folderWith({ "main.qwe": "route GET / { while true {} }" }));
  const spinning = send(server.port, { send: "GET /" }).catch(() => "cut");
  await expect.poll(() => childrenOf(server.pid), { ...PATIENCE, interval: 1 }).toHaveLength(1);
  await server.stop();
  expect(await spinning).toBe("cut");
  const connects = () =>
    wire(server.port).then(
      () => true,
      () => false,
    );
  await expect.poll(connects, PATIENCE).toBe(false);
});

test("any instance may die, the first too, and is started again", async () => {
  const server = await running(folderWith({ "main.qwe": 'route GET / = "up"' }), "--instances=2");
  const first = childrenOf(server.pid);
  expect(first).toHaveLength(2);
  for (const pid of first) process.kill(pid, "SIGKILL");
  await expect.poll(server.log, PATIENCE).toMatch(/instance 1 ended \(SIGKILL\)/);
  expect((await send(server.port, { send: "GET /" })).body).toBe("up");
  expect(await server.stop("SIGTERM")).toBe(0);
});

test.each([[[]], [["--instances=2"]]])("SIGHUP loads the new version and drops no request %j", async (flags) => {
  const version = (name: string) => `route GET / { sleep(2); "${name}" }`;
  const folder = folderWith({ "main.qwe": version("one") });
  const server = await running(folder, "--log=off", ...flags);
  const kept = new Agent({ keepAlive: true });
  const seen = new Set<string>();
  let asking = true;
  const ask = (agent: Agent | false) =>
    new Promise<string>((resolve) => {
      httpGet(server.url, { agent }, async (answer) => resolve(`${await answer.toArray()}`)).on("error", (error) =>
        resolve(error.message),
      );
    });
  const clients = [kept, kept, kept, false as const].map(async (agent) => {
    while (asking) seen.add(await ask(agent));
  });
  const restart = async (source: string, said: string) => {
    writeFileSync(join(folder, "main.qwe"), source);
    process.kill(server.pid, "SIGHUP");
    await expect.poll(server.log, PATIENCE).toContain(said);
  };
  await restart("route GET / = (", "still serving");
  await restart(version("two"), "reloaded");
  await expect.poll(() => seen.has("two"), PATIENCE).toBe(true);
  if (flags.length > 0) await expect.poll(() => childrenOf(server.pid).length, PATIENCE).toBe(2);
  asking = false;
  await Promise.all(clients);
  expect([...seen].sort()).toEqual(["one", "two"]);
  expect(await ask(false)).toBe("two");
});

test("under --instances a script runs once, and a broken program says so once", () => {
  const run = (source: string) => quillo(folderWith({ "main.qwe": source }), "run", "--port=0", "--instances=auto");
  expect(run('print("once")')).toMatchObject({ status: 0, stdout: "once\n" });
  const broken = run("route GET / = nope");
  expect([broken.status, broken.stderr.match(/1 error/g)?.length]).toEqual([1, 1]);
});
