import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import { WebSocket } from "ws";
import { addressRanges } from "../../runtime/hosts/node/http/address-ranges.ts";
import { send } from "../support/quillo.ts";
import { exchange, listening, wire } from "./support.ts";

const ECHO = `route ANY /size = len(request.body)
  route ANY / = { json: request.json, form: request.form, query: request.query }
  route POST /save = [request.files.f, save_upload(request.files.f, "kept.bin")]`;

const FORM = "application/x-www-form-urlencoded";

const post = (url: string, type: string, body, headers = {}) =>
  fetch(url, { method: "POST", body, headers: { "content-type": type, ...headers } });

describe("what is refused before any route", () => {
  test.each(
    [
      ["nonsense\r\n\r\n", 400],
      ["GET / HTTP/1.1\r\n\r\n", 400],
      ["GET /é HTTP/1.1\r\nHost: a\r\n\r\n", 400],
      ["GET / HTTP/1.1\r\nHost: a/b\r\n\r\n", 400],
      ["GET / HTTP/1.1\r\nHost: a\r\nhost: b\r\n\r\n", 400],
      ["POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", 400],
      ["POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n", 400],
      [`GET / HTTP/1.1\r\nHost: a\r\nX: ${"x".repeat(66_000)}\r\n\r\n`, 431],
      ["POST / HTTP/1.1\r\nHost: a\r\nContent-Encoding: br\r\nContent-Length: 1\r\n\r\nx", 415],
      ["POST / HTTP/1.1\r\nHost: a\r\nContent-Encoding: gzip\r\nContent-Length: 1\r\n\r\nx", 400],
      ["GET / HTTP/1.1\r\nHost: a\r\n", 408],
      ["POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nhalf", 408],
    ].map(([text, status], index) => ({ text, status, index })),
  )("request $index gets $status", async ({ text, status }) => {
    const { port, url } = await listening(ECHO, { stallMs: status === 408 ? 100 : 30_000 });
    expect(await exchange(port, text)).toMatch(new RegExp(`^HTTP/1.1 ${status} [^]*x-content-type-options: nosniff`));
    expect((await fetch(`${url}/_quillo/health`)).status).toBe(200);
  });

  test("a body over the limit, by its head, by its chunks or once unpacked", async () => {
    const { port, url } = await listening(ECHO, { settings: { maxBodyBytes: 100_000 } });
    const size = async (body, headers = {}) => {
      const answer = await fetch(`${url}/size`, { method: "POST", body, headers, duplex: "half" });
      return answer.ok ? answer.json() : -answer.status;
    };
    const gzip = { "content-encoding": "gzip" };
    expect([await size("x".repeat(100_000)), await size("x".repeat(100_001)), await size("x".repeat(20e6))]).toEqual([
      100_000, -413, -413,
    ]);
    expect(await size(new Blob(["x".repeat(100_001)]).stream())).toBe(-413);
    expect([await size(gzipSync("x".repeat(100_000)), gzip), await size(gzipSync(Buffer.alloc(50e6)), gzip)]).toEqual([
      100_000, -413,
    ]);

    const asking = await wire(port);
    asking.socket.write("POST / HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 999999999\r\n\r\n");
    await vi.waitFor(() => expect(asking.received()).toMatch(/^HTTP\/1.1 413/));
  });

  test("a multipart body that is malformed, cut short or of over 1,000 parts", async () => {
    const { url } = await listening(ECHO);
    const part = '--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n';
    const status = async (body, type = "multipart/form-data; boundary=b") => (await post(url, type, body)).status;
    expect([
      await status(`${part.repeat(1000)}--b--`),
      await status(`${part.repeat(1001)}--b--`),
      await status(`${part.repeat(9000)}--b--`),
    ]).toEqual([200, 413, 413]);
    const cutFile = '--b\r\nContent-Disposition: form-data; name="f"; filename="a"\r\n\r\nhalf';
    expect([
      await status(part),
      await status(cutFile),
      await status("--b\r\n no header\r\n\r\n"),
      await status(part, "multipart/form-data"),
    ]).toEqual([400, 400, 400, 400]);
  });
});

test("a slow but steady upload is not cut", async () => {
  const { port } = await listening(ECHO, { stallMs: 1000 });
  const { socket, closed } = await wire(port);
  socket.write("POST /size HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: 50\r\n\r\n");
  for (let sent = 0; sent < 50; sent++) socket.write(await sleep(50, "x"));
  expect(await closed).toMatch(/^HTTP\/1.1 200 [\s\S]*\r\n50$/);
});

test("a body in one-byte chunks arrives in order", async () => {
  const { port } = await listening("route POST / = request.body");
  const text = randomBytes(2000).toString("hex");
  const head = "POST / HTTP/1.1\r\nHost: a\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n";
  expect(await exchange(port, `${head}${text.replace(/./g, "1\r\n$&\r\n")}0\r\n\r\n`)).toContain(`\r\n\r\n${text}`);
});

test("a request that came while the server was busy is not taken for a stalled one", async () => {
  const { port, server } = await listening('route GET / = "heard"', { stallMs: 500 });
  const [, { socket, closed }] = await Promise.all([once(server.listener, "connection"), wire(port)]);
  socket.write("GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n");
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
  expect(await closed).toMatch(/heard$/);
});

test("a stream may be silent for longer than a client may stall", async () => {
  const { url } = await listening('route GET / = stream((send) => { sleep(1100); send("late") })', { stallMs: 400 });
  expect(await (await fetch(url)).text()).toBe("late");
});

test("heads that are unusual but sound", async () => {
  const { port } = await listening("route ANY /*p = `${request.headers.host} ${p} ${request.body}`");
  const body = async (head: string, content = "") =>
    Buffer.from(
      (await exchange(port, `${head}\r\nConnection: close\r\n\r\n${content}`)).split("\r\n\r\n").at(-1),
      "latin1",
    ).toString();
  expect(await body("GET /a HTTP/1.0")).toBe("null a ");
  expect(await body("GET http://b.example/%C3%A9 HTTP/1.1\r\nHost: a")).toBe("b.example é ");
  expect(await body(`GET /a HTTP/1.1\r\nHost: a\r\nX: ${"x".repeat(60_000)}`)).toBe("a a ");
  expect(
    await body("POST /a HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: h2c\r\nContent-Length: 2", "hi"),
  ).toBe("a a hi");
  expect(await body("GET /a HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket")).toBe("a a ");
});

describe("bodies as clients really send them", () => {
  const utf16be = (text: string) => Buffer.from(text, "utf16le").swap16();

  test.each([
    ["application/json", '\ufeff{\r\n"n": "Zoë"\r\n}\r\n'],
    ['application/json;charset="UTF-8"', '{"n":"Zo\\u00eb"}'],
    ["application/json; charset=ISO-8859-1", Buffer.from('{"n":"Zoë"}', "latin1")],
    ["application/json; charset=utf-16", Buffer.from('\ufeff{"n":"Zoë"}', "utf16le")],
    ["application/json; charset=UTF-16", utf16be('\ufeff{"n":"Zoë"}')],
    [`${FORM}; charset=UTF-8`, "\ufeffn=Zo%c3%ab\r\n"],
    [FORM, "n=Zoë"],
    [`${FORM}; charset=ISO-8859-1`, "n=Zo%EB"],
    [
      'multipart/form-data; charset=utf-8; boundary="a b"',
      "--a b\r\ncontent-disposition: form-data; name=n\r\n\r\nZoë\r\n--a b--",
    ],
  ])("%s", async (type, body) => {
    const { json, form } = await (await post((await listening(ECHO)).url, type, body)).json();
    expect(json ?? form).toEqual({ n: "Zoë" });
  });

  test("other scripts in an older charset", async () => {
    const { url } = await listening(ECHO);
    expect((await (await post(url, `${FORM}; charset=Shift_JIS`, "n=%93%FA%96%7B+x")).json()).form).toEqual({
      n: "日本 x",
    });
  });

  test("text that cannot be read is refused by name, and other bytes pass", async () => {
    const { url } = await listening(`route POST /typed { json: { n: str } } = n
      route POST /form = request.form
      route POST / = [request.json, request.body ?? "not text"]`);
    const latin = Buffer.from('{"n":"Zoë"}', "latin1");
    expect(await (await post(`${url}/typed`, "application/json", latin)).text()).toContain("not UTF-8");
    expect(await (await post(`${url}/form`, "application/x-www-form-urlencoded", latin)).text()).toContain("not UTF-8");
    expect(await (await post(url, "application/json", latin)).json()).toEqual([null, "not text"]);
    expect(await (await post(url, "application/json; charset=utf8mb4", '"ë"')).json()).toEqual(["ë", '"ë"']);
    expect((await post(url, "application/octet-stream; charset=binary", latin)).status).toBe(200);
  });

  test("an upload's bytes and name, and a long field", async () => {
    const { url, folder } = await listening(ECHO);
    const bytes = randomBytes(300_000);
    const body = new FormData();
    body.set("f", new Blob([bytes], { type: "image/png" }), 'отчёт "1".png');
    body.set("long", "é".repeat(1e6));
    expect(await (await fetch(`${url}/save`, { method: "POST", body })).json()).toEqual([
      { field: "f", filename: 'отчёт "1".png', type: "image/png", size: 300_000 },
      "kept.bin",
    ]);
    expect(readFileSync(join(folder, "kept.bin")).equals(bytes)).toBe(true);
    expect((await (await fetch(url, { method: "POST", body })).json()).form.long.length).toBe(1e6);
  });
});

describe("answers on the wire", () => {
  test("gzip is for a 200 of text of 1 KiB or more, to a client that takes it", async () => {
    const { url } = await listening(
      'route GET /:n(int) ? { s: int = 200, t: str = "text/plain" } = respond(s, repeat("x", n), { "content-type": t })',
    );
    const coding = async (path, accepted = "gzip, br") => {
      const answer = await fetch(url + path, { headers: { "accept-encoding": accepted } });
      expect((await answer.text()).length).toBe(Number.parseInt(path.slice(1), 10));
      return [answer.headers.get("content-encoding"), answer.headers.get("vary")];
    };
    for (const args of [["/1024"], ["/99999"], ["/1024", "*"], ["/1024", "br, GZIP;q=0.5"]])
      expect(await coding(...args)).toEqual(["gzip", "accept-encoding"]);
    for (const accepted of ["identity", "gzip;q=0, *"])
      expect(await coding("/1024", accepted)).toEqual([null, "accept-encoding"]);
    for (const path of ["/1023", "/1024?s=201", "/1024?t=image/png"]) expect(await coding(path)).toEqual([null, null]);
  });

  test("files arrive whole and in ranges, and HEAD has their length", async () => {
    const files = { "big.bin": randomBytes(1e6), "empty.bin": "", "site.css": "a{}".repeat(999) };
    const { url } = await listening("route GET /:name = file(name)", { files });
    const get = async (name, headers = {}) =>
      Buffer.from(await (await fetch(`${url}/${name}`, { headers })).arrayBuffer());
    for (const [name, content] of Object.entries(files))
      expect((await get(name)).equals(Buffer.from(content))).toBe(true);
    expect((await get("big.bin", { range: "bytes=5-500004" })).equals(files["big.bin"].subarray(5, 500_005))).toBe(
      true,
    );
    expect((await fetch(`${url}/big.bin`, { method: "HEAD" })).headers.get("content-length")).toBe("1000000");
    const { headers } = await fetch(`${url}/site.css`);
    expect(headers.get("content-encoding")).toBe("gzip");
    expect((await fetch(`${url}/site.css`, { headers: { "if-none-match": headers.get("etag") } })).status).toBe(304);
  });

  test("a header in another script is sent as UTF-8, whatever the body", async () => {
    const { port } = await listening(`let h = { "x-name": "Зоя" }
      route GET /s = stream((send) => send("é"), { headers: h })
      route GET /:body = respond(200, body, h)`);
    for (const path of ["/a", "/%C3%A9", "/s"]) {
      expect(Buffer.from((await send(port, { send: `GET ${path}` })).headers["x-name"], "latin1").toString()).toBe(
        "Зоя",
      );
    }
  });

  test("a stream waits for a client that does not read, and ends when it goes", async () => {
    const { port, ask, server } = await listening(`let sent = 0
      route GET /sent = sent
      route GET / = stream((send) => { while true { send(repeat("x", 100000)); sent += 1 } })`);
    const { socket } = await wire(port);
    socket.pause().write("GET / HTTP/1.1\r\nHost: a\r\n\r\n");
    await vi.waitFor(async () => {
      const before = (await ask("GET /sent")).json;
      await sleep(100);
      expect([before > 0, (await ask("GET /sent")).json]).toEqual([true, before]);
    }, 10_000);
    expect((await ask("GET /sent")).json).toBeLessThan(500);
    socket.destroy();
    await server.close();
  });

  test("a client that stops reading is dropped", async () => {
    const { port, server } = await listening('route GET / = repeat("x", 30000000)', { stallMs: 100 });
    const connected = once(server.listener, "connection");
    (await wire(port)).socket.pause().write("GET / HTTP/1.1\r\nHost: a\r\n\r\n");
    const [socket] = await connected;
    await vi.waitFor(() => expect(socket.destroyed).toBe(true), 10_000);
  });

  test("a failure in a stream cuts the connection after what was sent", async () => {
    const { port } = await listening('route GET / = stream((send) => { send("first"); [][0] + 1 })');
    expect(await exchange(port, "GET / HTTP/1.1\r\nHost: a\r\n\r\n")).toMatch(/\r\n\r\n5\r\nfirst\r\n$/);
  });

  test("under --watch a page is told the version by a socket, which closes when that version stops", async () => {
    const { url, program } = await listening("route GET / = <p>hi</p>", { settings: { watch: true } });
    const [, version] = /^<p>hi<\/p><script src="\/_quillo\/watch.js\?(\w+)"/.exec(await (await fetch(url)).text());
    expect((await fetch(`${url}/_quillo/watch`)).status).toBe(426);
    const socket = new WebSocket(`${url}/_quillo/watch`);
    expect(String((await once(socket, "message"))[0])).toBe(version);
    program.beginStopping();
    expect((await once(socket, "close"))[0]).toBe(1001);
  });
});

test.each([
  [null, "203.0.113.9", "127.0.0.1"],
  [["10.0.0.0/8"], "203.0.113.9", "127.0.0.1"],
  [["127.0.0.1"], "198.51.100.1, 203.0.113.9", "203.0.113.9"],
  [["127.0.0.0/8", "10.0.0.0/8"], "198.51.100.1, 203.0.113.9:4711, 10.1.1.1", "203.0.113.9"],
  [["127.0.0.1"], "[2001:db8::1]:80", "2001:db8::1"],
  [["127.0.0.1"], "203.0.113.9, <script>", "127.0.0.1"],
])("trusting %j, a request forwarded for %s is from %s", async (ranges, forwarded, ip) => {
  const { port } = await listening("route GET / = request.ip", { trustedProxies: ranges && addressRanges(ranges) });
  expect((await send(port, { send: "GET /", headers: { "x-forwarded-for": forwarded } })).body).toBe(ip);
});
