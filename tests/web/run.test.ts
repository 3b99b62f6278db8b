import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { quillo, send } from "../support/quillo.ts";
import { folderWith, running, wire } from "./support.ts";

const program = (source: string, files = {}) => folderWith({ "main.qwe": source, ...files });
const get = async (server, path: string, jar?) => (await send(server.port, { send: `GET ${path}` }, jar)).body;
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

test.each([
  ["--port", "99999"],
  ["--max-body", "lots"],
  ["--max-compute", "0s"],
  ["--base", "shop"],
  ["--log", "xml"],
  ["--trust-proxy", "10.0.0.0/33"],
  ["--instances=2", "--watch"],
  ["--prot", "80"],
])("%s %s is bad usage", (...flags) => {
  const { status, stderr, stdout } = quillo(program('print("ran")'), "run", ...flags);
  expect([status, stdout, stderr.includes(flags[0].split("=")[0])]).toEqual([2, "", true]);
});

test("the words after -- are the program's", () => {
  const folder = program("print(args())");
  for (const file of [[], ["."], ["main.qwe"]])
    expect(quillo(folder, "run", ...file, "--", "a", "--port", "--").stdout).toBe('["a", "--port", "--"]\n');
  expect(quillo(folder, "run", "main.qwe", "a").status).toBe(2);
});

test("a port in use and a missing file are said plainly", async () => {
  const folder = program("route GET / = 1");
  const { port } = await running(folder);
  expect(quillo(folder, "run", `--port=${port}`)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^quillo: port \d+ is in use.*\n$/),
  });
  expect(quillo(folder, "run", "gone.qwe")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^quillo: .*gone\.qwe.*\n$/),
  });
});

test("a .env as people save it supplies what the environment lacks", () => {
  const lines = [
    "\ufeffA=plain",
    "# a comment",
    "",
    'B="two words" # why',
    "C='it$'",
    "export D=Зоя",
    "E = spaced ",
    "F=a=b",
    "G=",
    "NO_COLOR=0",
  ];
  const folder = program('print(map(["A", "B", "C", "D", "E", "F", "G", "NO_COLOR"], (name) => env(name)))', {
    ".env": lines.join("\r\n"),
  });
  expect(quillo(folder, "run").stdout).toBe('["plain", "two words", "it$", "Зоя", "spaced", "a=b", "", "1"]\n');
});

test("a route that never ends gets a 500 at the compute limit, with or without SQL, and the server goes on", async () => {
  const server = await running(
    program(`db.open("app.db")
      route GET /spin { while true {} }
      route GET /hidden = { while true {} } ?? "caught"
      route GET /query { while true { db.one("select 1") } }
      route GET /recursive = db.one("with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n")
      route GET /patient { for _ in 0..8 { sleep(100) }; "done" }`),
    "--max-compute=300ms",
  );
  for (const path of ["/spin", "/hidden", "/query", "/recursive"])
    expect((await send(server.port, { send: `GET ${path}` })).status).toBe(500);
  expect(await get(server, "/patient")).toBe("done");
  expect(server.log()).toMatch(/main\.qwe:2: /);
});

describe("stopping", () => {
  const source = `route GET /slow { print("began"); while is_err(read_file("go")) { sleep(10) }; "finished" }
    route GET /ticks = events((send) => { while true { send(1); sleep(10) } })`;

  async function busy(...flags: string[]) {
    const folder = program(source);
    const server = await running(folder, ...flags);
    const slow = send(server.port, { send: "GET /slow", headers: { connection: "keep-alive" } }).catch(() => "cut");
    await eventually(() => expect(server.log()).toContain("began"));
    return { server, slow, finish: () => writeFileSync(join(folder, "go"), "") };
  }

  test.each([[[]], [["--instances=2"]]])(
    "SIGTERM finishes requests, ends streams and closes idle connections %j",
    async (flags) => {
      const { server, slow, finish } = await busy(...flags);
      const [unused, idle] = [await wire(server.port), await wire(server.port)];
      idle.socket.write("GET /_quillo/health HTTP/1.1\r\nHost: a\r\n\r\n");
      await eventually(() => expect(idle.received()).toContain("ok"));
      const ticks = await fetch(`${server.url}/ticks`);
      const exited = server.stop("SIGTERM");
      await Promise.all([unused.closed, idle.closed, ticks.text()]);
      await eventually(() => expect(wire(server.port)).rejects.toThrow());
      finish();
      expect(await slow).toMatchObject({ body: "finished", headers: { connection: "close" } });
      expect(await exited).toBe(0);
    },
  );

  test("--drain caps the wait", async () => {
    const { server, slow } = await busy("--drain", "100ms");
    expect([await server.stop("SIGINT"), await slow]).toEqual([0, "cut"]);
  });

  test("--drain holds while a route computes without end", async () => {
    const server = await running(
      program('route GET / { print("began"); while true {} }'),
      "--max-compute=off",
      "--drain=100ms",
    );
    const spinning = get(server, "/").catch(() => "cut");
    await eventually(() => expect(server.log()).toContain("began"));
    expect([await server.stop("SIGTERM"), await spinning]).toEqual([0, "cut"]);
  });

  test("--drain holds inside an SQLite statement that cannot be interrupted", async () => {
    const server = await running(
      program(`db.exec("create table t as with recursive up(n) as (select 1 union all select n + 1 from up limit 3000) select n from up")
        route GET / { print("began"); db.one("select count(*) from t a, t b, t c, t d") }`),
      "--drain=100ms",
    );
    const stuck = get(server, "/").catch(() => "cut");
    await eventually(() => expect(server.log()).toContain("began"));
    await server.stop("SIGTERM");
    expect(await stuck).toBe("cut");
  });

  test("a second signal exits 130", async () => {
    const { server } = await busy();
    server.stop("SIGTERM");
    await eventually(() => expect(wire(server.port)).rejects.toThrow());
    expect(await server.stop("SIGTERM")).toBe(130);
  });
});

test("--watch reloads, keeps the last working version, and lets a running request finish on its own", async () => {
  const version = (name: string) => `use part
    let hits = 0
    route GET / { hits += 1; \`${name} \${word} \${hits}\` }
    route GET /slow { print("began"); while is_err(read_file("go")) { sleep(10) }; "${name}" }`;
  const folder = program(version("one"), { "part.qwe": 'let word = "a"' });
  const server = await running(folder, "-w");
  const save = async (name: string, text: string, said: string) => {
    const before = server.log().length;
    writeFileSync(join(folder, "draft"), text);
    renameSync(join(folder, "draft"), join(folder, name));
    await eventually(() => expect(server.log().slice(before)).toContain(said));
    return get(server, "/");
  };
  expect(await get(server, "/")).toBe("one a 1");
  const slow = get(server, "/slow");
  await eventually(() => expect(server.log()).toContain("began"));
  expect(await save("main.qwe", version("two"), "reloaded")).toBe("two a 1");
  writeFileSync(join(folder, "go"), "");
  expect(await slow).toBe("one");
  expect(await save("part.qwe", "let word = (", "still serving")).toBe("two a 2");
  expect(await save("part.qwe", 'let word = 1 / len("")', "still serving")).toBe("two a 3");
  expect(await save("part.qwe", "use later\nlet word = late", "still serving")).toBe("two a 4");
  expect(await save("later.qwe", 'let late = "b"', "reloaded")).toBe("two b 1");
});

test("--instances share a port, each with its own variables, and die with the supervisor", async () => {
  const server = await running(program("let me = uuid()\nroute GET / = me"), "--instances", "3", "--log", "off");
  const seen = new Set();
  await eventually(async () => {
    for (const id of await Promise.all(Array.from({ length: 20 }, () => get(server, "/")))) seen.add(id);
    expect(seen.size).toBe(3);
  });
  expect(server.log().match(/listening on/g)).toHaveLength(1);
  await server.stop();
  await expect(wire(server.port)).rejects.toThrow();
});

test("a session ended in one process is ended in the other", async () => {
  const folder = program(`route GET /in = set_session({ user: "mia" })
    route GET /out = end_session()
    route GET /who = session().user ?? "nobody"`);
  const [one, other] = await Promise.all([
    running(folder, { QUILLO_SECRET: "" }),
    running(folder, { QUILLO_SECRET: "" }),
  ]);
  const jar = new Map();
  await Promise.all([get(one, "/in", jar), get(other, "/in")]);
  const copy = new Map(jar);
  expect(await get(other, "/who", copy)).toBe("mia");
  await get(one, "/out", jar);
  expect(await get(other, "/who", copy)).toBe("nobody");
});
