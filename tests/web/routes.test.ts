import fc from "fast-check";
import { expect, test } from "vitest";
import { parsePairs, percentDecode } from "../../runtime/web/request/url-text.ts";
import { site } from "./support.ts";

test("source order decides between routes of different shapes", async () => {
  const { ask } = await site(`
    route GET /a/:n(int) = "int"
    route GET /:x/b = "second piece"
    route GET /a/b = "never"
    route GET /a/*more = "rest " + more
    route GET /a/c = "never"`);
  const bodies = await Promise.all(["/a/1", "/a/b", "/a/c", "/a", "/a/1/2"].map((path) => ask(`GET ${path}`)));
  expect(bodies.map(({ body }) => body)).toEqual(["int", "second piece", "rest c", "rest ", "rest 1/2"]);
});

test("each of 500 routes answers its own path, and without a promise", async () => {
  const numbers = Array.from({ length: 500 }, (_, n) => n);
  const { app } = await site(numbers.map((n) => `route GET /r${n}/:id(int) = ${n} + id`).join("\n"));
  const bodyOf = (n) => app.handle({ method: "GET", target: `/r${n}/1`, headers: {}, ip: "", body: "" }).body;
  expect(numbers.map(bodyOf)).toEqual(numbers.map((n) => `${n + 1}`));
});

test("path pieces keep all 64 bits, and one that overflows does not fit", async () => {
  const { ask } = await site("route GET /i/:n(int) = n\nroute GET /d/:n(dec) = n\nroute GET /n/:n(num) = type_of(n)");
  expect((await ask("GET /i/9223372036854775807")).body).toBe("9223372036854775807");
  expect((await ask("GET /i/9223372036854775808")).status).toBe(404);
  expect((await ask("GET /d/4.20")).body).toBe('"4.20"');
  expect([(await ask("GET /n/4")).body, (await ask("GET /n/4.5")).body]).toEqual(["int", "float"]);
});

test("405 lists only the methods whose path really fits", async () => {
  const { ask } = await site("route PUT /a/:n(int) = 1\nroute POST /a/:s = 1");
  expect((await ask("GET /a/x")).headers.allow).toBe("OPTIONS, POST");
  expect((await ask("GET /a/1")).headers.allow).toBe("OPTIONS, POST, PUT");
});

test.each(["/_quillo", "/_quillo/x", "//_quillo/x", "/%5Fquillo/x", "/_%71uillo/x"])(
  "%s reaches no route",
  async (path) => {
    const { ask } = await site('route ANY /*all = "mine"');
    expect((await ask(`GET ${path}`)).status).toBe(404);
  },
);

test("what no mount takes under /.well-known/ is the program's", async () => {
  const { ask } = await site('route GET /.well-known/security.txt = "mine"');
  expect((await ask("GET /.well-known/security.txt")).body).toBe("mine");
});

test("health turns 503 when stopping begins", async () => {
  const { ask, program } = await site("route GET / = 1");
  expect((await ask("GET /_quillo/health")).body).toBe("ok");
  program.beginStopping();
  expect((await ask("GET /_quillo/health")).status).toBe(503);
});

test("a route that waits before it refuses lets the next one try", async () => {
  const { ask } = await site(`fn slow() { sleep(1); 1 }
    route GET / ? { a: int = slow(), b: int } = "first"
    route GET / = "second"`);
  expect((await ask("GET /")).body).toBe("second");
});

test("a 400 names its fields, and says why JSON could not be read", async () => {
  const { ask } = await site("route POST /f { form: { qty: int } } = qty\nroute POST /j { json: { qty: int } } = qty");
  expect((await ask("POST /f", { form: { qty: "x" } })).body).toMatch(/^bad request\n.*qty/);
  expect((await ask("POST /j", { body: '{"qty": 1,}' })).body).toMatch(/^bad request\njson: .+/);
});

test("request.json goes by the content type", async () => {
  const { ask } = await site("route POST / = [request.json]");
  const read = async (body, type?) => (await ask("POST /", { body, headers: type && { "content-type": type } })).body;
  expect(await read(" [1]")).toBe("[[1]]");
  expect(await read("1")).toBe("[null]");
  expect(await read("1.0", "Application/JSON; charset=utf-8")).toBe("[1.0]");
  expect(await read("{}", "application/ld+json")).toBe("[{}]");
  expect(await read("{}", "text/plain")).toBe("[null]");
});

test("no name in a query, form, cookie or header is special", async () => {
  const { ask } = await site(
    "route POST / = [request.query, request.form, request.cookies, request.headers.constructor]",
  );
  const body = "__proto__=1&10=a&2=b&constructor=c";
  const headers = { "content-type": "application/x-www-form-urlencoded", cookie: "__proto__=1; a=x; a=y" };
  const map = '{"__proto__":"1","10":"a","2":"b","constructor":"c"}';
  expect((await ask(`POST /?${body}`, { body, headers })).body).toBe(`[${map},${map},{"__proto__":"1","a":"x"},null]`);
});

test("a form in another charset that does not say so is refused, but only when it is read", async () => {
  const { ask } = await site("route POST /form = request.form\nroute POST /raw = request.body");
  const sent = { body: "name=Ren%E9e", headers: { "content-type": "application/x-www-form-urlencoded" } };
  expect(await ask("POST /form", sent)).toMatchObject({ status: 400, body: expect.stringContaining("UTF-8") });
  expect((await ask("POST /raw", sent)).body).toBe("name=Ren%E9e");
  expect((await ask("POST /form", { ...sent, body: "off=50%&n=1\r\n  \r\n" })).json).toEqual({ off: "50%", n: "1" });
  expect((await ask("POST /form", { ...sent, body: "a&".repeat(100_001) })).status).toBe(413);
});

test("a query is read as URLSearchParams reads it", () => {
  const piece = fc.constantFrom(
    "a",
    "b",
    "=",
    "&",
    "+",
    "%",
    "%2",
    "%20",
    "%26",
    "%3D",
    "%2B",
    "%C3%A9",
    "%F0%9F%90%9F",
    "%FF",
    "%C3",
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    expect(parsePairs(pieces.join(""))).toEqual([...new URLSearchParams(pieces.join(""))]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
  expect(percentDecode("%41%e9%c3%a9%ED%A0%80")).toBe("A\ufffdé\ufffd");
});

test("an x-request-id that is unfit to echo is replaced", async () => {
  const { ask } = await site("route GET / = request.id");
  const answers = [await ask("GET /"), await ask("GET /", { headers: { "x-request-id": "x".repeat(201) } })];
  for (const { body, headers } of answers) expect([body.length, headers["x-request-id"]]).toEqual([12, body]);
  expect(answers[0].body).not.toBe(answers[1].body);
});

test("the log masks secrets and cannot be forged", async () => {
  const text = await site("route GET / = 1", { settings: { log: "text" } });
  await text.ask("GET /a\x1b/qmcp_abc?b=1&API_Key=s1&%74oken=s2");
  expect(text.logs[0]).toMatch(
    /^GET \/a\\u\{1b\}\/qmcp_\*\*\*\?b=1&API_Key=\*\*\*&%74oken=\*\*\* -> 404 \(\d+\.\dms\)$/,
  );

  const json = await site('tenant_from("app.test")\nroute GET / = 1', { settings: { log: "json" } });
  await json.ask("GET /?code=9", { headers: { host: "north.app.test", "x-request-id": "r1" } });
  expect(JSON.parse(json.logs[0])).toEqual({
    time: "2027-01-15T00:00:00.000Z",
    level: "info",
    method: "GET",
    path: "/?code=***",
    status: 200,
    ms: expect.any(Number),
    ip: "127.0.0.1",
    rid: "r1",
    tenant: "north",
  });
});

test("a loop of slow builtins meets the compute limit within a few dozen calls", async () => {
  const { ask, program } = await site(
    `let calls = 0
    route GET /loop { while true { calls += 1; let _ = random() } }
    route GET /calls = calls`,
  );
  let elapsed = 0;
  program.host.monotonic = () => elapsed;
  program.host.random = () => {
    elapsed += 10_000;
    return 0.5;
  };
  expect((await ask("GET /loop")).status).toBe(500);
  expect((await ask("GET /calls")).json).toBeLessThan(40);
});
