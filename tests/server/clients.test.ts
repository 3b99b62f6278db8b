import { once } from "node:events";
import { connect } from "node:net";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { budget } from "../../runtime/hosts/node/http/budget.ts";
import { startNginx } from "../support/nginx.ts";
import { freePort } from "../support/postgres.ts";
import { send } from "../support/quillo.ts";
import { exchange, listening, wire } from "../web/support.ts";
import { PATIENCE } from "./support.ts";

const MB = 1024 * 1024;

const SOURCE = `let runs = 0
  route GET /big { runs += 1; repeat("x", 8000000) }
  route POST /big = repeat("x", 100000)
  route GET /runs = runs
  route GET /turn/:n(int) { sleep(n % 2 * 5); \`[\${n}]\` }
  route POST /take = len(request.body)`;

/** Leaves only so many bytes of the process's budget, so that a test need not send hundreds of megabytes. */
const leaveRoomFor = (bytes: number) => onTestFinished(budget.hold(128 * MB - bytes));

async function deafClient(port: number, text: string) {
  const socket = connect(port, "127.0.0.1").on("error", () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, "connect");
  socket.write(text);
  return socket;
}

const get = (path: string) => `GET ${path} HTTP/1.1\r\nHost: a\r\n\r\n`;
const postHead = (path: string, length: number, more = "") =>
  `POST ${path} HTTP/1.1\r\nHost: a\r\nContent-Length: ${length}\r\n${more}\r\n`;

test("pipelined requests run only as fast as their answers are read", async () => {
  const { port } = await listening(SOURCE);
  const runs = async () => Number((await send(port, { send: "GET /runs" })).body);
  await deafClient(port, get("/big").repeat(150));
  await expect.poll(runs, PATIENCE).toBeGreaterThan(0);
  expect(await runs()).toBeLessThan(4);
});

test("pipelined requests are all answered, in order", async () => {
  const { port } = await listening(SOURCE);
  const numbers = Array.from({ length: 20 }, (_, index) => index);
  const last = `${postHead("/take", 3, "Connection: close\r\n")}abc`;
  const received = await exchange(port, numbers.map((n) => get(`/turn/${n}`)).join("") + last);
  expect(received.match(/\[\d+\]/g)).toEqual(numbers.map((n) => `[${n}]`));
  expect(received).toMatch(/\r\n\r\n3$/);
});

test("a client that has closed its half of the connection gets every answer", async () => {
  const { port } = await listening(SOURCE);
  const { socket, closed } = await wire(port);
  socket.end(get("/turn/1") + get("/turn/3"));
  expect((await closed).match(/\[\d+\]/g)).toEqual(["[1]", "[3]"]);
});

test("a small body that comes in several chunks is read whole", async () => {
  const { port } = await listening(SOURCE);
  const head = "POST /take HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n";
  expect(await exchange(port, `${head}2\r\nab\r\n3\r\ncde\r\n0\r\n\r\n`)).toMatch(/\r\n\r\n5$/);
});

test("a body that no route wants is neither waited for nor unpacked", async () => {
  const { port } = await listening(SOURCE);
  const unfinished = await wire(port);
  unfinished.socket.write(postHead("/nowhere", 9 * MB, "Expect: 100-continue\r\n"));
  await expect.poll(unfinished.received, PATIENCE).toMatch(/^HTTP\/1.1 404/);
  const head = postHead("/runs", 8, "Content-Encoding: gzip\r\nConnection: close\r\n");
  expect(await exchange(port, `${head}not gzip`)).toMatch(/^HTTP\/1.1 405/);
});

test("unfinished uploads fill the budget, small requests still pass, and leaving frees it", async () => {
  const { port } = await listening(SOURCE);
  leaveRoomFor(MB);
  const upload = () => send(port, { send: "POST /take", text: "x".repeat(200_000) });
  const hog = await deafClient(port, postHead("/take", 9 * MB) + "x".repeat(MB + 65_536));
  await expect.poll(() => budget.isFull, PATIENCE).toBe(true);
  expect(await upload()).toMatchObject({ status: 503, headers: { "retry-after": "5" } });
  expect((await send(port, { send: "POST /take", text: "small" })).body).toBe("5");
  hog.destroy();
  await expect.poll(() => budget.isFull, PATIENCE).toBe(false);
  for (let count = 0; count < 20; count++) expect((await upload()).body).toBe("200000");
});

test("a packed body counts at its unpacked size", async () => {
  const { port } = await listening(SOURCE);
  const post = async (length: number) => {
    const body = gzipSync("x".repeat(length));
    const head = postHead("/take", body.length, "Content-Encoding: gzip\r\nConnection: close\r\n");
    return (await exchange(port, head, body)).slice(9, 12);
  };
  expect(await post(9 * MB)).toBe("200");
  leaveRoomFor(0);
  expect([await post(9 * MB), await post(1000)]).toEqual(["503", "200"]);
});

test("unread answers fill the budget: a large read is then refused, and a write still gets its answer", async () => {
  const { port } = await listening(SOURCE);
  leaveRoomFor(MB);
  const hog = await deafClient(port, get("/big").repeat(5));
  await expect.poll(async () => (await send(port, { send: "GET /big" })).status, PATIENCE).toBe(503);
  expect((await send(port, { send: "POST /big" })).status).toBe(200);
  hog.destroy();
  await expect.poll(async () => (await send(port, { send: "GET /big" })).status, PATIENCE).toBe(200);
});

test("the guide's nginx block passes the largest cookies, both ways", async () => {
  const { port } =
    await listening(`route GET /set { for n in 0..4 { set_cookie(\`c\${n}\`, repeat("x", 3800)) }; "set" }
    route GET /get = len(cookie("c3"))`);
  const outer = await freePort();
  await startNginx(outer, port);
  const set = await fetch(`http://127.0.0.1:${outer}/set`);
  const cookies = set.headers.getSetCookie().map((line) => line.split(";")[0]);
  expect([set.status, cookies.length]).toEqual([200, 4]);
  const got = await fetch(`http://127.0.0.1:${outer}/get`, { headers: { cookie: cookies.join("; ") } });
  expect(await got.text()).toBe("3800");
});

test("behind a proxy that is not trusted, each visitor has live sockets of their own", async () => {
  const { port } = await listening(`server fn count() = 1
    component Count() { state n = live(count); <p>{n}</p> }
    route GET / = <Count />`);
  const opens = (visitor: string) =>
    new Promise<boolean>((resolve) => {
      const socket = new WebSocket(`ws://127.0.0.1:${port}/_quillo/live`, { headers: { "x-forwarded-for": visitor } });
      onTestFinished(() => socket.terminate());
      socket.on("open", () => resolve(true)).on("error", () => resolve(false));
    });
  expect(await Promise.all(Array.from({ length: 256 }, () => opens("192.0.2.1")))).not.toContain(false);
  expect([await opens("192.0.2.1"), await opens("192.0.2.2")]).toEqual([false, true]);
});
