import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { isPublicAddress } from "../../runtime/hosts/node/public-address.ts";
import { HttpCache } from "../../runtime/web/client/http-cache.ts";
import { failureOf, linesOf } from "../db/engines.ts";
import { loaded } from "../db/loaded.ts";

const servers: Server[] = [];
const origins: string[] = [];
let requests = 0;

beforeAll(async () => {
  const swelling = gzipSync(Buffer.alloc(65 * 1024 * 1024));
  for (let index = 0; index < 2; index++) {
    const server = createServer(async (request, response) => {
      requests++;
      const { pathname, searchParams } = new URL(request.url as string, "http://localhost");
      const body = Buffer.concat(await request.toArray()).toString();
      const { method, headers } = request;
      if (pathname === "/echo") response.end(JSON.stringify({ method, headers, body }));
      if (pathname === "/to")
        response.writeHead(Number(searchParams.get("status")), { location: `${searchParams.get("url")}` }).end();
      if (pathname === "/round") response.writeHead(302, { location: "round" }).end();
      if (pathname === "/count") response.writeHead(Number(searchParams.get("status") ?? 200)).end(`${requests}`);
      if (pathname === "/twice")
        response.writeHead(404, ["Set-Cookie", "a=1", "set-cookie", "b=2", "Age", "1", "Age", "2"]).end("no");
      if (pathname === "/zipped")
        response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync('\ufeff{"tea":"茶"}'));
      if (pathname === "/swelling") response.writeHead(200, { "content-encoding": "gzip" }).end(swelling);
      if (pathname === "/cut")
        response.writeHead(200, { "content-length": 10 }).write("half", () => response.destroy());
      if (pathname === "/latin")
        response.writeHead(200, { "content-type": "text/csv; charset=ISO-8859-1" }).end("thé", "latin1");
      if (pathname === "/stalled") response.writeHead(200).write("a");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    servers.push(server);
    origins.push(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  }
});

afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

const named = (source: string) => `let here = "${origins[0]}"; let there = "${origins[1]}"\n${source}`;
const lines = (source: string) => linesOf(named(source));

test("a body goes in the type that fits it", async () => {
  expect(
    await lines(`fn show(answer) { let sent = answer.json; print(sent.method, sent.headers["content-type"], sent.body) }
      for body in ["ž", <p>x</p>, { n: 1.0, d: 2.50m }, null] { show(http.post(here + "/echo", body)) }
      show(http.put(here + "/echo", "a=1", { "Content-Type": "text/csv", "content-length": 99 }))
      show(http.request("delete", here + "/echo", [1]))
      print(http.post(here + "/echo", err("no body")))`),
  ).toEqual([
    "POST text/plain; charset=utf-8 ž",
    "POST text/html; charset=utf-8 <p>x</p>",
    'POST application/json {"n":1.0,"d":"2.50"}',
    "POST null ",
    "PUT text/csv a=1",
    "DELETE application/json [1]",
    'err("no body")',
  ]);
});

test("any status is an answer, with repeated headers joined and the body decompressed", async () => {
  expect(
    await lines(`let r = http.get(here + "/twice")
      print(keys(r), r.status, r.ok, r.headers["set-cookie"], r.headers.age, r.body, r.json)
      print(http.get(here + "/zipped").json, http.request("HEAD", here + "/zipped").status)`),
  ).toEqual([
    '["status", "ok", "headers", "body", "json", "cookies", "bytes"] 404 false a=1, b=2 1, 2 no null',
    '{ tea: "茶" } 200',
  ]);
});

test("each cookie stands alone, and an unpacked answer does not claim to be packed", async () => {
  expect(
    await lines(`let twice = http.get(here + "/twice")
      print(twice.status, twice.cookies, http.get(here + "/echo").cookies)
      print(http.get(here + "/zipped").headers["content-encoding"])`),
  ).toEqual(['404 ["a=1", "b=2"] []', "null"]);
});

test("after a 301 or 302 only a POST becomes a GET, and after a 303 all do", async () => {
  expect(
    await lines(`for status in [301, 302, 303] {
        let url = \`\${here}/to?status=\${status}&url=/echo\`
        let sent = for method in ["POST", "PUT", "PATCH", "DELETE"] => http.request(method, url, "x").json
        print(join(for one in sent => one.method + one.body, " "))
      }`),
  ).toEqual(["GET PUTx PATCHx DELETEx", "GET PUTx PATCHx DELETEx", "GET GET GET GET"]);
});

test("text keeps its letters, in a body of any charset and in headers", async () => {
  expect(await lines('print(http.get(here + "/latin").body)')).toEqual(["thé"]);
  const [sent] = await lines('print(http.get(here + "/echo", { "x-tea": "茶" }).json.headers["x-tea"])');
  expect(Buffer.from(sent, "latin1").toString()).toBe("茶");
});

test("a redirect keeps a POST only for 307 and 308, and secrets only on its origin", async () => {
  expect(
    await lines(`for [status, url] in [[302, "/echo"], [308, "/echo"], [307, there + "/echo"], [303, there + "/to?status=303&url=" + here + "/echo"]] {
        let sent = http.post(\`\${here}/to?status=\${status}&url=\${url_encode(url)}\`, "x", { authorization: "k", accept: "a/b" }).json
        print(sent.method, len(sent.body), sent.headers.authorization, sent.headers.accept)
      }
      print(http.get(here + "/round", null, { redirects: 0 }).status, is_err(http.get(here + "/round")))
      print(is_err(http.get(here + "/to?status=302&url=mailto:someone")))`),
  ).toEqual(["GET 0 k a/b", "POST 1 k a/b", "POST 1 null a/b", "GET 0 null a/b", "302 true", "true"]);
});

test("a cut, stalled or swelling answer is an error value that shows no query", async () => {
  const problems = await lines(`print(http.get(here + "/cut?key=secret").error)
    print(http.get(here + "/stalled", null, { timeout: 0.2 }).error)
    print(http.get(here + "/swelling").error)`);
  expect(problems).toEqual(
    ["the connection was cut", "it timed out", "the answer is over 67108864 bytes"].map(
      (problem) => `the request to ${origins[0]} failed: ${problem}`,
    ),
  );
});

test("public_only does not reach a loopback server, however it is spelt or pooled", async () => {
  const { port } = new URL(origins[0]);
  await lines(`http.get("http://localhost:${port}/echo")`);
  const before = requests;
  const problems = await lines(`for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"] {
      print(http.get("http://" + host + ":${port}/echo", null, { public_only: true }).error)
    }`);
  expect(problems).toEqual(Array(4).fill(expect.stringContaining("not a public one")));
  expect(requests).toBe(before);
});

test("public_only holds for every hop", async () => {
  const asked: boolean[] = [];
  await loaded('http.get("https://first.example/", null, { public_only: true })', {
    adjust(host) {
      host.sendHttp = ({ publicOnly }) => ({
        status: asked.push(publicOnly) < 3 ? 302 : 200,
        headers: [["location", "https://next.example/"]],
        body: "",
      });
    },
  });
  expect(asked).toEqual([true, true, true]);
});

test("addresses are told apart", () => {
  const others = `0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.255.255 192.168.0.1 198.18.0.1 203.0.113.9 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 2001:db8::1 2002:a00:1:: ::ffff:10.0.0.1 ::ffff:a00:1 64:ff9b::a00:1 64:ff9b:: nonsense`;
  expect(others.split(/\s+/).filter(isPublicAddress)).toEqual([]);
  const open = "1.2.3.4 100.128.0.1 172.32.0.1 223.255.255.255 2a00:1::1 ::ffff:1.2.3.4 64:ff9b::102:304";
  expect(open.split(" ").filter((address) => !isPublicAddress(address))).toEqual([]);
});

test("the cache reuses a 2xx for the same URL and headers", async () => {
  expect(
    await lines(`fn get(path, headers = null) {
        let { status, body } = http.get(here + path, headers, { cache: 60 })
        status == 200 ? body : [status, body]
      }
      print(get("/count") == get("/count"), get("/count") == get("/count", { authorization: "other" }))
      print(get("/count?status=500") == get("/count?status=500"), get("/count") == http.get(here + "/count").body)`),
  ).toEqual(["true false", "false false"]);
});

test("the cache forgets what is old, and the least used when it is full", () => {
  const cache = new HttpCache();
  const answer = { status: 200, headers: [], body: "x".repeat(25 * 1024 * 1024) };
  const holds = (key: string, now = 0, maxAgeMs = 1000) => cache.find(key, now, maxAgeMs) !== undefined;
  for (const key of ["a", "b"]) cache.keep(key, answer, 0, 1000);
  expect(holds("a")).toBe(true);
  cache.keep("c", answer, 0, 1000);
  expect([holds("a"), holds("b"), holds("c", 500, 100), holds("c", 999), holds("c", 1000, 5000)]).toEqual([
    true,
    false,
    false,
    true,
    false,
  ]);
});

test.each([
  ['http.get(here, { a: "b\\r\\nc: d" })', "control character"],
  ['http.get(here, { "a b": 1 })', "no header's name"],
  ['http.request("GET /x", here)', "no HTTP method"],
  ["http.get(here, null, { timeout: 301 })", "300 seconds at most"],
  ["http.get(here, null, { redirects: 21 })", "0 to 20"],
  ["http.post(here, null, null, { cache: 5 })", "is for GET"],
  ["http.post(here, () => 1)", "cannot be sent"],
])("%s is refused", async (call, message) => expect(await failureOf(named(call))).toContain(message));
