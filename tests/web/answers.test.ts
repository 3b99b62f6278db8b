import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseUrl } from "../../runtime/hosts/common/parse-url.ts";
import { localPath } from "../../runtime/web/responses/local-path.ts";
import { redirect } from "../../runtime/web/responses/respond.ts";
import { site } from "./support.ts";

const HTML = { headers: { accept: "text/html,*/*" } };

test("a failure is logged with its place and request id, and shown only under --watch", async () => {
  const source = "route GET /:n(int) = 1 / n";
  const { ask, logs } = await site(source);
  expect((await ask("GET /0", { headers: { "x-request-id": "r7" } })).body).toBe("internal error");
  expect(logs).toEqual([expect.stringMatching(/main\.qwe:1: .*zero.*r7/)]);
  expect((await (await site(source, { settings: { watch: true } })).ask("GET /0")).body).toMatch(
    /^main\.qwe:1: .*zero/,
  );
});

test.each([
  "e",
  "[e]",
  "{ a: e }",
  "<p>{e}</p>",
  "`${e}`",
  "respond(400, e)",
  'respond(200, "", { a: e })',
  "reply 400 e",
])("a builtin's error stays private in %s", async (result) => {
  const { ask, logs } = await site(`route GET / { let e = read_file("ledger.txt"); ${result} }`);
  const answer = JSON.stringify(Object.entries(await ask("GET /").then(({ body, headers }) => ({ body, headers }))));
  expect([answer.includes("internal error"), answer.includes("ledger")]).toEqual([true, false]);
  expect(logs.join()).toContain("ledger.txt");
});

test.each([
  "respond(199)",
  "respond(600)",
  'respond(200, "", { "a b": 1 })',
  'respond(200, "", { a: "x\\ty" })',
  'redirect("/", 200)',
  'redirect("/a\\nb")',
  'redirect("  DaTa:text/html,x")',
  'redirect("vbscript:x")',
  "() => 1",
  "[respond(200)]",
  "stream((send) => 1, { status: 99 })",
  'events((send) => 1, { type: "x" })',
  'security_headers({ frame: "ALLOW" })',
  "security_headers(true)",
  'csp({ img_src: "a; script-src *" })',
  'site_headers({ a: "b" })',
  'allow_cross_site("/")',
  "error_page((s, r) => 1)",
])("%s is a failure", async (code) => {
  const { ask, logs } = await site(`route GET / = ${code}`);
  expect(await ask("GET /")).toMatchObject({ status: 500, body: "internal error" });
  expect(logs.join()).not.toContain("fault in Quillo");
});

test("204, 205 and 304 carry no body, and the connection's headers are ignored", async () => {
  const { ask } = await site(
    'route GET /:s(int) = respond(s, "x", { "Content-Length": 9, Connection: "x", Date: "x" })',
  );
  for (const status of [204, 205, 304]) expect((await ask(`GET /${status}`)).body).toBeNull();
  expect(Object.keys((await ask("GET /200")).headers).join()).not.toMatch(/length|connection|date/);
});

test("an etag gives 304 to GET alone", async () => {
  const { ask } = await site(`route ANY / = respond(200, "x", { etag: '"a,b"' })`);
  const status = async (method, tag) => (await ask(`${method} /`, { headers: { "if-none-match": tag } })).status;
  expect([await status("GET", '"z", W/"a,b"'), await status("GET", '"a"'), await status("POST", '"a,b"')]).toEqual([
    304, 200, 200,
  ]);
});

describe("addresses", () => {
  const location = (url: string) => redirect({ program: { host: { parseUrl } } } as any, url).headers.location;

  test.each([
    ["/a b/é?x=%41#ü", "/a%20b/%C3%A9?x=%41#%C3%BC"],
    ["/\\far.example", "/%5Cfar.example"],
    ["/.//far.example", "/far.example"],
    ["/a/..//far.example", "/far.example"],
    ["/a/%2e%2E/\\far.example", "/%5Cfar.example"],
    ["/a/b/..?up=/../", "/a/?up=/../"],
    ["//far.example/x", "//far.example/x"],
    ["https://far.example/a/../b", "https://far.example/a/../b"],
    ["../up", "../up"],
    ["https://Bücher.example:8443/é", "https://xn--bcher-kva.example:8443/%C3%A9"],
    ["//zoë@bücher.example?q=ü", "//zo%C3%AB@xn--bcher-kva.example?q=%C3%BC"],
    ["https://near.example\\@far.example/", "https://near.example/@far.example/"],
    ["https:\\\\far.example\\a?b\\c", "https://far.example/a?b\\c"],
    ["\\a", "/a"],
  ])("redirect(%j) goes to %s", (url, wanted) => expect(location(url)).toBe(wanted));

  test("delete_cookie takes the options that the cookie was set with", async () => {
    const options = '{ max_age: "1d", path: "/a", same_site: "None", http_only: false }';
    const { ask } = await site(`route GET / = delete_cookie("a", ${options})`);
    expect((await ask("GET /")).cookies).toEqual(["a=; Max-Age=0; Path=/a; Secure; SameSite=None"]);
  });

  test("whatever local_path lets through stays on the site", () => {
    const piece = fc.constantFrom("/", "\\", ".", "..", "%2e", "\t", "\n", " ", "far.example", "@", ":", "?");
    const property = fc.property(fc.array(piece), (pieces) => {
      const path = localPath(`/${pieces.join("")}`);
      if (path === null) return;
      expect(new URL(path, "https://home.example").host).toBe("home.example");
      if (!/[\t\n]/.test(path)) expect(new URL(location(path), "https://home.example").host).toBe("home.example");
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
    expect(["", "a", "//a", "/\\a", "/\t/a", " /a", "http://a"].map(localPath)).toEqual(Array(7).fill(null));
  });

  test("--base joins root-relative redirects and the cookie path", async () => {
    const source = 'route GET / ? { to: str } { set_cookie("a", 1); redirect(to) }';
    const { ask } = await site(source, { settings: { base: "/shop" } });
    expect(await ask("GET /?to=/cart")).toMatchObject({
      headers: { location: "/shop/cart" },
      cookies: [expect.stringContaining("Path=/shop;")],
    });
    for (const to of ["//far.example/", "cart"]) expect((await ask(`GET /?to=${to}`)).headers.location).toBe(to);
  });
});

describe("error_page", () => {
  const source = `error_page((status, r) => <p>{status} {for p in r.problems => p.field}</p>)
    fn no(r) = false
    routes /closed | no { route GET / = 1 }
    route GET /n ? { n: int } = 1 / n
    route GET /own = respond(404, "mine")`;

  test.each([
    ["GET /n", 400, "<p>400 n</p>"],
    ["GET /closed", 403, "<p>403 </p>"],
    ["GET /gone", 404, "<p>404 </p>"],
    ["PUT /n", 405, "<p>405 </p>"],
    ["GET /n?n=0", 500, "<p>500 </p>"],
    ["GET /own", 404, "mine"],
  ])("%s", async (line, status, body) => {
    const { ask } = await site(source);
    expect(await ask(line, HTML)).toMatchObject({ status, body });
    expect((await ask(line)).body).not.toContain("<p>");
  });

  test("keeps allow, and varies by accept", async () => {
    expect((await (await site(source)).ask("PUT /n", HTML)).headers).toMatchObject({
      allow: "GET, HEAD, OPTIONS",
      vary: "accept",
    });
  });

  test("falls back to plain text when it fails", async () => {
    const { ask, logs } = await site("error_page((status, r) => status / 0)\nroute GET / = 1");
    expect(await ask("GET /gone", HTML)).toMatchObject({ status: 404, body: "not found" });
    expect(logs.join()).toContain("main.qwe:1");
  });
});

describe("protection", () => {
  test.each([
    [{ "sec-fetch-site": "same-site" }, 403],
    [{ "sec-fetch-site": "none" }, 200],
    [{ "sec-fetch-site": "same-origin", origin: "https://far.example" }, 200],
    [{ origin: "null" }, 403],
    [{ origin: "https://LOCALHOST" }, 200],
    [{ origin: "http://localhost:81" }, 403],
    [{ origin: "https://far.example", "content-type": "TEXT/plain;charset=utf-8" }, 403],
    [{ origin: "https://far.example", "content-type": "multipart/form-data; boundary=x" }, 403],
    [{ origin: "https://far.example", "content-type": "application/json" }, 200],
  ])("a DELETE with %j is %i", async (headers, status) => {
    expect((await (await site("route DELETE / = 1")).ask("DELETE /", { headers })).status).toBe(status);
  });

  test("Quillo's own answers have the protective headers too", async () => {
    const { ask } = await site("route GET / = [][0] + 1");
    for (const path of ["/", "/gone", "/_quillo/health"]) {
      expect((await ask(`GET ${path}`)).headers).toMatchObject({
        "x-content-type-options": "nosniff",
        "x-frame-options": "SAMEORIGIN",
      });
    }
  });

  test("security_headers(false) drops three headers, and --watch drops hsts", async () => {
    const https = { headers: { "x-forwarded-proto": "https" } };
    const off = await site("security_headers(false)\nroute GET / = 1");
    expect(Object.keys((await off.ask("GET /", https)).headers)).toEqual([
      "content-type",
      "x-request-id",
      "x-content-type-options",
    ]);
    const watched = await site("route GET / = 1", { settings: { watch: true } });
    expect((await watched.ask("GET /", https)).headers).not.toHaveProperty("strict-transport-security");
  });

  test("csp has a fresh nonce, and a chosen frame-ancestors replaces x-frame-options", async () => {
    const { ask } = await site(`csp()
      route GET / = csp_nonce()
      route GET /embed { csp({ script_src: "https://a.example", frame_ancestors: ["https://b.example"] }); csp_nonce() }
      route GET /trial { csp({ report_only: true, frame_ancestors: "*" }); 1 }`);
    const [first, second, embed, trial] = [
      await ask("GET /"),
      await ask("GET /"),
      await ask("GET /embed"),
      await ask("GET /trial"),
    ];
    expect(first.body).not.toBe(second.body);
    expect(first.headers).toMatchObject({
      "content-security-policy": `script-src 'self' 'nonce-${first.body}'; object-src 'none'; base-uri 'self'; frame-ancestors 'self'`,
      "x-frame-options": "SAMEORIGIN",
    });
    expect(embed.headers["content-security-policy"]).toBe(
      `script-src 'self' 'nonce-${embed.body}' https://a.example; object-src 'none'; base-uri 'self'; frame-ancestors https://b.example`,
    );
    expect(embed.headers).not.toHaveProperty("x-frame-options");
    expect(Object.keys(trial.headers).filter((name) => /policy|frame/.test(name))).toEqual([
      "x-frame-options",
      "referrer-policy",
      "content-security-policy-report-only",
    ]);
  });

  test("site_headers: the longest path wins, null removes, and a visitor's page is never public", async () => {
    const { ask } = await site(`site_headers("/a/b", { "x-one": null, "x-frame-options": null })
      site_headers({ "X-One": 1, "x-two": 2, "cache-control": "public" })
      site_headers("/a", { "x-two": "a" })
      route GET /own = respond(200, "", { "x-two": "own" })
      route GET /me = session()
      route GET /*p = 1`);
    const picked = async (path) => {
      const { headers } = await ask(`GET ${path}`);
      return [headers["x-one"], headers["x-two"], headers["x-frame-options"], headers["cache-control"]];
    };
    expect(await picked("/ab")).toEqual(["1", "2", "SAMEORIGIN", "public"]);
    expect(await picked("/a/b/c")).toEqual([undefined, "a", undefined, "public"]);
    expect(await picked("/own")).toEqual(["1", "own", "SAMEORIGIN", "public"]);
    expect(await picked("/me")).toEqual(["1", "2", "SAMEORIGIN", "private"]);
  });
});

describe("streams", () => {
  async function drain(body, most = Number.POSITIVE_INFINITY) {
    const chunks: string[] = [];
    const end = await body.run({
      write: (text) => void chunks.push(text),
      get closed() {
        return chunks.length >= most;
      },
    });
    return { text: chunks.join(""), end };
  }

  test("events writes each field in order, and a comment for null", async () => {
    const { ask } = await site(
      'route GET / = events((send) => { send("a\\nb", { retry: 5, id: 7, event: "e" }); send(null) })',
    );
    expect((await drain((await ask("GET /")).body)).text).toBe('event: e\nid: 7\nretry: 5\ndata: "a\\nb"\n\n:\n\n');
  });

  test("send ends the function once the client has gone, and ?? cannot stop that", async () => {
    const { ask, logs } = await site('route GET / = stream((send) => { while true { send("x") ?? 0 } })');
    expect([await drain((await ask("GET /")).body, 3), logs]).toEqual([{ text: "xxx", end: "done" }, []]);
  });

  test.each(["[][0] + 1", 'set_cookie("a", 1)', "set_session({})", "reply 200", 'err("late")?', 'send(1, "a\\nb")'])(
    "%s cuts it",
    async (code) => {
      const { ask, logs } = await site(`route GET / = events((send) => { send(1); ${code} })`);
      expect(await drain((await ask("GET /")).body)).toEqual({ text: "data: 1\n\n", end: "cut" });
      expect(logs).toHaveLength(1);
    },
  );

  test("one that was made at the top level runs as each request that it answers", async () => {
    const { ask } = await site(
      'let shared = stream((send) => send([cookie("a"), str(read_file("gone"))]))\nroute GET / = shared',
    );
    expect((await drain((await ask("GET /", { headers: { cookie: "a=1" } })).body)).text).toBe(
      '["1","err(\\"internal error\\")"]\n',
    );
  });

  test("it keeps the session and the tenant, and is private", async () => {
    const { browser } = await site(`tenant_from("app.test")
      route POST / = set_session({ user: "mia" })
      route GET / = events((send) => send([tenant(), session().user]))`);
    const mia = browser({ host: "north.app.test" });
    await mia("POST /");
    const { headers, body } = await mia("GET /");
    expect(headers).toMatchObject({ vary: "cookie", "cache-control": "private, no-cache" });
    expect((await drain(body)).text).toBe('data: ["north","mia"]\n\n');
  });
});

test("a private error and an answer that cannot be sent are logged with their route's line", async () => {
  const { ask, logs } = await site(
    '\nroute GET /private = read_file("absent")\nroute GET /unsendable = [respond(200)]',
  );
  for (const path of ["/private", "/unsendable"]) await ask(`GET ${path}`, { headers: { "x-request-id": "r1" } });
  expect(logs).toEqual([2, 3].map((line) => expect.stringMatching(`^quillo: main.qwe:${line}: .* \\[request r1\\]$`)));
});
