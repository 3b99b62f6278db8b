import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { type Postgres, startPostgres } from "../support/postgres.ts";
import { openSqlite } from "../support/sqlite.ts";
import { folderWith, site } from "./support.ts";

const DAY = 86_400;

const ROUTES = `
  tenant_from("app.localhost")
  route POST /in/:who = set_session({ user: who, note: request.query.note })
  route POST /brief = set_session({ user: "mia" }, { max_age: "10m" })
  route POST /rich = set_session({ user: 9007199254740993, f: 3.0, d: 1.50m, m: { "$dec": "1" }, "10": ["é🐟", null] })
  route GET /who = session().user ?? "nobody"
  route GET /data = str(session())
  route POST /out = end_session()
  route POST /renew = renew_session()
  route POST /end/:who = [end_sessions(who, { keep_current: request.query.keep == "1" })]
  route POST /reset/:who { end_sessions(who); set_session({ user: who }) }
  route POST /end-one = [end_sessions(session().user, { id: request.query.id })]
  route GET /devices = user_sessions(session().user)`;

const RICH = '{ user: 9007199254740993, f: 3.0, d: 1.50m, m: { "$dec": "1" }, "10": ["é🐟", null] }';

const who = async (browser) => (await browser("GET /who")).body;

describe("cookies", () => {
  test("attributes, the last call for a name, path and domain, and their fate when a request ends early", async () => {
    const { ask } = await site(`route GET /:how {
      set_cookie("a", 1); set_cookie("a", "é; x")
      set_cookie("a", 2, { path: "/p", domain: "a.example", http_only: false, same_site: "None", max_age: 1.5 })
      set_cookie("__Host-b")
      match how { "reply" => reply 401, "error" => err("no"), _ => how + [][0].x() }
    }`);
    const cookies = [
      "a=%C3%A9%3B%20x; Path=/; HttpOnly; SameSite=Lax",
      "a=2; Max-Age=2; Domain=a.example; Path=/p; Secure; SameSite=None",
      "__Host-b=; Path=/; HttpOnly; Secure; SameSite=Lax",
    ];
    expect([
      (await ask("GET /reply")).cookies,
      (await ask("GET /error")).cookies,
      (await ask("GET /fail")).cookies,
    ]).toEqual([cookies, cookies, []]);
  });

  test.each([
    '"a b"',
    '"a", repeat("x", 3900)',
    '"a", 1, { path: "/;x" }',
    '"a", 1, { domain: "a;b" }',
    '"a", 1, { ttl: 1 }',
    '"__Host-a", 1, { path: "/p" }',
  ])("set_cookie(%s) is a failure", async (args) => {
    const { ask, logs } = await site(`route GET / = set_cookie(${args})`);
    expect([(await ask("GET /")).status, logs.join().includes("set_cookie")]).toEqual([500, true]);
  });

  test.each([
    [{ host: "a.localhost:3000" }, {}, false],
    [{ host: "127.0.0.2" }, {}, false],
    [{ host: "[::1]:80" }, {}, false],
    [{ host: "localhost.example" }, {}, true],
    [{ host: "127.0.0.1.example" }, {}, true],
    [{ forwarded: "for=1.2.3.4" }, {}, true],
    [{ host: "a.example" }, { plainHttp: true }, false],
    [{ host: "a.example" }, { watch: true }, false],
  ])("with %j and %j, Secure is %s", async (headers, settings, secure) => {
    const { ask } = await site('route GET / = set_cookie("a", 1)', { settings });
    expect((await ask("GET /", { headers })).cookies[0].includes("Secure")).toBe(secure);
  });

  test.each([
    ["pass(request)", undefined],
    ["request.headers.host", undefined],
    ["read(request)", "private"],
    ["request.headers.cookie", "private"],
    ['cookie("none")', "private"],
    ['respond(200, "", { "set-cookie": "a=1" })', "private"],
    ['respond(200, session(), { "cache-control": "max-age=5" })', "max-age=5"],
    ['{ session(); file("a.txt", { cache: 60 }) }', "private, max-age=60, immutable"],
  ])("after %s, cache-control is %s", async (code, caching) => {
    const { ask } = await site(`fn pass(r) = r.path\nfn read(r) = r.cookies.a\nroute GET / = ${code}`, {
      files: { "a.txt": "" },
    });
    const { headers } = await ask("GET /", { headers: { cookie: "a=1" } });
    expect([headers["cache-control"], headers.vary]).toEqual([caching, caching && "cookie"]);
  });
});

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
  return () => postgres.close();
});

describe.each([
  ["cookie", "SQLite"],
  ["db", "SQLite"],
  ["cookie", "PostgreSQL"],
  ["db", "PostgreSQL"],
])("the %s store on %s", (store, engine) => {
  let source: string;
  beforeEach(async () => {
    const database = engine === "SQLite" ? "app.db" : await postgres.newDatabase();
    source = `db.open("${database}")?; sessions({ store: "${store}" })${ROUTES}`;
  });

  test("changes inside parallel apply in argument order", async () => {
    const { browser } = await site(`${source}
      fn mark(n) { set_cookie("a", n); set_session({ user: "mia", n }) }
      route POST /race {
        let done = false
        parallel(() => { while !done { sleep(1) }; mark(1) }, () => { mark(2); done = true })
        session().n
      }`);
    const mia = browser();
    await mia("POST /in/mia");
    expect([(await mia("POST /race")).body, mia.jar.get("a"), (await mia("GET /data")).body]).toEqual([
      "2",
      "2",
      '{ user: "mia", n: 2 }',
    ]);
  });

  test("among hundreds of requests at once, each gets its own session or its own end", async () => {
    const names = Array.from({ length: 120 }, (_, n) => `user${n}`);
    const { browsers } = await signedIn(...names);
    await Promise.all(browsers.map((one, n) => n % 3 === 0 && one.copy()("POST /out")));
    const wanted = names.map((name, n) => (n % 3 === 0 ? "nobody" : name));
    expect(await Promise.all([...browsers, ...browsers].map(who))).toEqual([...wanted, ...wanted]);
  });

  async function signedIn(...names: string[]) {
    const running = await site(source);
    const browsers = names.map(() => running.browser());
    for (const [index, name] of names.entries()) await browsers[index](`POST /in/${name}`);
    return { ...running, browsers };
  }

  test("values come back with their kind and digits", async () => {
    const visitor = (await site(source)).browser();
    await visitor("POST /rich");
    expect((await visitor("GET /data")).body).toBe(RICH);
  });

  test("reading never extends it", async () => {
    const { browser, advance } = await site(source);
    const mia = browser();
    expect((await mia("POST /brief")).cookies[0]).toMatch(
      /^quillo_session=.*; Max-Age=600; Path=\/; HttpOnly; SameSite=Lax$/,
    );
    advance(599);
    expect(await mia("GET /who")).toMatchObject({ body: "mia", cookies: [] });
    advance(1);
    expect(await mia("GET /who")).toMatchObject({ body: "nobody", cookies: [] });
  });

  test.each([
    ["POST /out", "nobody", "nobody"],
    ["POST /renew", "mia", "nobody"],
    ["POST /in/ravi", "ravi", "nobody"],
    ["POST /in/mia?note=1", "mia", "mia"],
    ["POST /reset/mia", "mia", "nobody"],
  ])(
    "after %s the browser is %s, and an old copy is %s here, elsewhere and after a restart",
    async (line, own, copied) => {
      const { browsers, folder, clock } = await signedIn("mia");
      const [mia, copy] = [browsers[0], browsers[0].copy()];
      const elsewhere = (await site(source, { folder, clock })).browser({}, copy.jar);
      expect([await who(copy), await who(elsewhere)]).toEqual(["mia", "mia"]);
      await mia(line);
      const restarted = (await site(source, { folder, clock })).browser({}, copy.jar);
      expect([await who(mia), await who(copy), await who(elsewhere), await who(restarted)]).toEqual([
        own,
        copied,
        copied,
        copied,
      ]);
    },
  );

  test("end_sessions spares other users, other tenants, later sign-ins and, if asked, this session", async () => {
    const { browsers, browser } = await signedIn("mia", "mia", "ravi");
    const north = browser({ host: "north.app.localhost" });
    await north("POST /in/mia");
    expect((await browsers[0]("POST /end/mia?keep=1")).json).toEqual([store === "db" ? 1 : null]);
    await browsers[0]("POST /renew");
    expect(await Promise.all([...browsers, north].map(who))).toEqual(["mia", "nobody", "ravi", "mia"]);
    await browsers[1]("POST /in/mia");
    expect(await who(browsers[1])).toBe("mia");
    await browsers[2]("POST /end/mia?keep=1");
    expect(await Promise.all(browsers.map(who))).toEqual(["nobody", "nobody", "ravi"]);
  });

  test("an altered cookie, another tenant's, the other name and two at once are no session", async () => {
    const { browsers, ask } = await signedIn("mia", "ravi");
    const [mia, ravi] = browsers.map((one) => one.cookie());
    const as = async (cookie, host = "localhost") => (await ask("GET /who", { headers: { cookie, host } })).body;
    for (let at = "quillo_session=".length; at < mia.length; at++) {
      expect(await as(mia.slice(0, at) + (mia[at] === "1" ? "2" : "1") + mia.slice(at + 1))).toBe("nobody");
    }
    expect([await as(mia), await as(`quillo_session=stale; ${mia}`), await as(`__Host-${mia}`, "a.example")]).toEqual([
      "mia",
      "mia",
      "mia",
    ]);
    const refused = [as(mia, "north.app.localhost"), as(mia, "a.example"), as(`__Host-${mia}`), as(`${mia}; ${ravi}`)];
    expect(await Promise.all(refused)).toEqual(Array(4).fill("nobody"));
  });

  test("a request that read the session before it ended cannot bring it back", async () => {
    const { browser } = await site(`${source}
      let open = false
      route POST /slow { let s = session(); while !open { sleep(1) }; set_session(s); renew_session() }
      route POST /go { open = true }`);
    const mia = browser();
    await mia("POST /in/mia");
    const copy = mia.copy();
    const slow = copy("POST /slow");
    await mia("POST /out");
    await mia("POST /go");
    await slow;
    expect(await who(copy)).toBe("nobody");
  });
});

test.each(["cookie", "db"])(
  "with the %s store, a system database that cannot be read is a 503, which ?? does not hide",
  async (store) => {
    const source = `sessions({ store: "${store}" })${ROUTES}`;
    const mia = (await site(source)).browser();
    await mia("POST /in/mia");
    const broken = await site(source, {
      files: { "quillo-system.db": "no database, but long enough to be read as one".repeat(9) },
    });
    expect((await broken.browser({}, mia.jar)("GET /who")).status).toBe(503);
  },
);

describe("the cookie store", () => {
  test("lasts 30 days, at most 400, and refuses what would not fit", async () => {
    const { ask } = await site(`${ROUTES}\nroute POST /long = set_session({}, { max_age: "9y" })`);
    expect((await ask("POST /in/mia")).cookies[0]).toContain(`Max-Age=${30 * DAY};`);
    expect((await ask("POST /long")).cookies[0]).toContain(`Max-Age=${400 * DAY};`);
    expect(await ask(`POST /in/mia?note=${"x".repeat(3000)}`)).toMatchObject({ status: 500, cookies: [] });
    for (const line of ["GET /devices", "POST /end-one?id=x"]) expect((await ask(line)).status).toBe(500);
  });

  test("a session does not pass to another --base or key", async () => {
    const mia = (await site(ROUTES)).browser();
    await mia("POST /in/mia");
    for (const options of [{ settings: { base: "/p" } }, { env: { QUILLO_SECRET: "x".repeat(32) } }]) {
      expect(await who((await site(ROUTES, options)).browser({}, mia.jar))).toBe("nobody");
    }
  });

  test("without QUILLO_SECRET the key is kept in a private file", async () => {
    const { browser, folder, logs } = await site(ROUTES, { env: {} });
    const mia = browser();
    await mia("POST /in/mia");
    expect([statSync(join(folder, ".quillo/secret")).mode & 0o777, logs]).toEqual([0o600, []]);
    expect(await who((await site(ROUTES, { folder, env: {} })).browser({}, mia.jar))).toBe("mia");
  });

  test.each([
    [{ env: {}, files: { ".quillo": "a file where the folder should be" } }, "cannot keep a key"],
    [{ env: { QUILLO_SECRET: "short" } }, "under 32 bytes"],
  ])("with %j it works and warns", async (options, warning) => {
    const { browser, logs } = await site(ROUTES, options);
    const mia = browser();
    await mia("POST /in/mia");
    expect([await who(mia), logs]).toEqual(["mia", [expect.stringContaining(warning)]]);
  });
});

describe("the db store", () => {
  const source = `sessions({ store: "db" })${ROUTES}`;

  test("ends after 30 idle minutes, or 12 hours of use", async () => {
    const { browser, advance } = await site(source);
    const [busy, idle] = [browser(), browser()];
    for (const one of [busy, idle]) await one("POST /in/mia");
    for (let step = 1; step <= 36; step++) {
      advance(1200);
      expect(await who(busy)).toBe(step < 36 ? "mia" : "nobody");
      if (step === 2) expect(await who(idle)).toBe("nobody");
    }
  });

  test("lists a user's devices, and ends one by an id that signs no one in", async () => {
    const { browser, advance, clock, ask } = await site(source);
    const [phone, laptop, ravi] = [browser({ "user-agent": "Phone" }), browser(), browser()];
    const created = clock.now / 1000;
    await phone(`POST /in/mia?note=${"x".repeat(10_000)}`);
    advance(60);
    await laptop("POST /in/mia");
    await ravi("POST /in/ravi");
    const [here, other] = (await laptop("GET /devices")).json;
    expect(here.current).toBe(true);
    expect(other).toEqual({
      id: expect.any(String),
      created,
      seen: created,
      expires: created + DAY / 2,
      ip: "127.0.0.1",
      agent: "Phone",
      current: false,
    });
    expect((await ask("GET /who", { headers: { cookie: `quillo_session=${other.id}` } })).body).toBe("nobody");
    expect([(await ravi(`POST /end-one?id=${other.id}`)).json, (await laptop("POST /end-one")).json]).toEqual([
      [0],
      [0],
    ]);
    expect((await laptop(`POST /end-one?id=${other.id}`)).json).toEqual([1]);
    expect([await who(phone), await who(laptop)]).toEqual(["nobody", "mia"]);
  });
});

test("sessions that format 1 stored still open, and those it ended stay ended", async () => {
  const fixture = JSON.parse(readFileSync(new URL("fixtures/sessions-1.json", import.meta.url), "utf8"));
  const folder = folderWith({});
  openSqlite(join(folder, "quillo-system.db")).exec(fixture.sql.join(";\n")).close();
  for (const store of ["cookie", "db"]) {
    writeFileSync(join(folder, "main.qwe"), `sessions({ store: "${store}" })${ROUTES}`);
    const { ask } = await site("", { folder });
    const data = async (cookie) => (await ask("GET /data", { headers: { cookie } })).body;
    expect(await data(fixture[store].live)).toBe(RICH);
    expect(await Promise.all(fixture[store].ended.map(data))).toEqual(["{}", "{}", "{}"]);
  }
});
