import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { type Postgres, postgresRows, startPostgres } from "../support/postgres.ts";
import { ACCOUNTS, DAY, MINUTE, SECOND, start } from "./running.ts";
import { answering, YES } from "./wire.ts";

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.close());

const APP = `${ACCOUNTS}
tenant_from("app.test")
let count = 0
route POST /renew = renew_session()
route POST /session = set_session(request.json)
route POST /me = session()
route POST /end-all { json: { user: str, options: map? } } = end_sessions(user, options)
route POST /rich = set_session({ user: 9007199254740993, price: 4.20m, ratio: 2.0 })
route POST /plain = set_session({ user: session().user })
route POST /undone-token = db.transaction(() => { print(mcp_token()); err("undone") })
route POST /undone-logout = db.transaction(() => { end_session(); err("undone") })
fn mcp bump() { count += 1 }
fn mcp asks() = confirm("Sure?")
fn mcp show() = str(session())
fn mcp become(user: str) { set_cookie("a", "b"); set_session({ user }); renew_session(); session().user }
fn mcp leave() = end_session()
fn mcp mint() = mcp_token()
`;

const ENVIRONMENTS: Record<string, () => Promise<Record<string, string>>> = {
  memory: async () => ({}),
  SQLite: async () => ({ QUILLO_DB: "app.db" }),
  PostgreSQL: async () => ({ QUILLO_DB: await postgres.newDatabase() }),
};

async function serving(store: string, source = APP, settings = {}) {
  const env = await ENVIRONMENTS[store]();
  const running = await start(source, { env, settings });
  const status = async (token: string) => (await running.bearer(token).send("tools/list")).status;
  const another = () => start(source, { env, settings, beside: running });
  return { ...running, env, status, another, ada: await running.signIn("ada") };
}

describe.each(Object.keys(ENVIRONMENTS))("tokens in %s", (store) => {
  test("of a session that tenants share keep their tenant, and end from any of them", async () => {
    const source = APP.replace('"app.test"', '(request) => request.headers["x-firm"], { shared_session: true }');
    const { signIn, bearer, status } = await serving(store, source);
    const [ada, phone, bo] = [await signIn("ada"), await signIn("ada"), await signIn("bo")];
    const at = (tenant: string, browser = ada) => {
      browser.headers["x-firm"] = tenant;
      return browser;
    };
    const tokens = [await at("north").token(), await at("south").token(), await at("south").token()];
    tokens.push(await at("north", phone).token({ outlive_session: true }), await at("north", bo).token());
    const statuses = () => Promise.all(tokens.map(status));
    expect((await bearer(tokens[1]).call("whoami")).text).toBe('{"user":"ada","tenant":"south"}');
    const [{ id }] = await at("south").tokens();
    expect((await at("north").post(`/revoke/${id}`)).body).toBe("false");
    await at("south").post(`/revoke/${id}`);
    expect(await statuses()).toEqual([200, 401, 200, 200, 200]);
    await bearer(tokens[2]).call("leave");
    expect(await statuses()).toEqual([401, 401, 401, 200, 200]);
    expect((await at("north").post("/me")).body).toBe("{}");
    await at("south", bo).post("/end-all", { user: "ada" });
    expect(await statuses()).toEqual([401, 401, 401, 401, 200]);
    await at("south", bo).post("/logout");
    expect(await status(tokens[4])).toBe(401);
  });

  test("stand for the session and tenant as they were, on any host", async () => {
    const { signIn, bearer } = await serving(store);
    const browser = await signIn("ada", { host: "north.app.test" });
    const token = await browser.token();
    expect(token).toMatch(/^qmcp_[\w-]{43}$/);
    expect((await bearer(token, { host: "south.app.test" }).call("whoami")).text).toBe(
      '{"user":"ada","tenant":"north"}',
    );
    await browser.post("/rich");
    const ai = bearer(await browser.token());
    await browser.post("/plain");
    expect((await ai.call("show")).text).toBe("{ user: 9007199254740993, price: 4.20m, ratio: 2.0 }");
  });

  test("are listed oldest first, for one user of one tenant, and revoked by id", async () => {
    const { ada, signIn, bearer, clock, status } = await serving(store);
    const made = clock.now;
    const tokens = [];
    for (const label of ["a", "b", "c\0"]) tokens.push(await ada.token({ label, max_age: 600 }));
    const strangers = [await signIn("Ada"), await signIn("ada "), await signIn("ada", { host: "north.app.test" })];
    await bearer(tokens[1]).call("whoami");
    const listed = await ada.tokens();
    const common = { id: expect.any(String), user: "ada", made, expires: made + 10 * MINUTE, last_used: null };
    expect(listed).toEqual([
      { ...common, label: "a" },
      { ...common, label: "b", last_used: made - 30 * SECOND },
      { ...common, label: "c\0" },
    ]);
    const { id } = listed[1];
    expect(tokens[1]).not.toContain(id);
    for (const stranger of strangers) {
      expect(await stranger.tokens()).toEqual([]);
      expect((await stranger.post(`/revoke/${id}`)).body).toBe("false");
    }
    expect([await status(tokens[1]), (await ada.post(`/revoke/${id}`)).body]).toEqual([200, "true"]);
    expect([await status(tokens[1]), await status(tokens[0]), (await ada.post(`/revoke/${id}`)).body]).toEqual([
      401,
      200,
      "false",
    ]);
    clock.now += 10 * MINUTE;
    expect([await status(tokens[0]), await ada.tokens()]).toEqual([401, []]);
  });

  test("last 30 days, or what the session has left, or max_age up to 366 days", async () => {
    const { ada, signIn, clock } = await serving(store);
    const short = await signIn("bo", {}, { max_age: "3d" });
    clock.now += DAY;
    for (const options of [undefined, { max_age: "7d" }, { max_age: "9y" }])
      for (const one of [ada, short]) await one.token(options);
    const days = async (one: any) => (await one.tokens()).map(({ made, expires }: any) => (expires - made) / DAY);
    expect([await days(ada), await days(short)]).toEqual([
      [30, 7, 366],
      [2, 7, 366],
    ]);
  });

  test("outlast renew_session, and end with the session or another sign-in", async () => {
    const { ada, signIn, status } = await serving(store);
    const [phone, shared] = [await signIn("ada"), await signIn("ada")];
    const tokens = [await ada.token(), await phone.token(), await shared.token()];
    const statuses = () => Promise.all(tokens.map(status));
    await ada.post("/renew");
    await ada.post("/session", { user: "ada", theme: "dark" });
    expect(await statuses()).toEqual([200, 200, 200]);
    await ada.post("/logout");
    await shared.post("/login", { user: "bo" });
    expect(await statuses()).toEqual([401, 200, 401]);
  });

  test("end_sessions ends those of expired sessions and { user }, but for the spared", async () => {
    const { ada, signIn, status, clock } = await serving(store);
    const [brief, admin, north] = [
      await signIn("ada", {}, { max_age: 5 }),
      await signIn("root"),
      await signIn("ada", { host: "north.app.test" }),
    ];
    const tokens = [
      await ada.token(),
      await brief.token({ max_age: "1d" }),
      await admin.token({ user: "ada" }),
      await admin.token(),
      await north.token(),
    ];
    tokens.push(await brief.token({ user: "cy", max_age: "1d" }));
    clock.now += MINUTE;
    await ada.post("/end-all", { user: "ada", options: { keep_current: true } });
    expect(await Promise.all(tokens.map(status))).toEqual([200, 401, 401, 200, 200, 401]);
  });

  test("a tool's cookies and session changes stay in its call, but end_session is real", async () => {
    const { ada, bearer, status } = await serving(store);
    const token = await ada.token();
    const { text, headers } = await bearer(token).call("become", { user: "root" });
    expect([text, headers["set-cookie"]]).toEqual(["root", undefined]);
    expect((await bearer(token).call("whoami")).text).toContain('"ada"');
    await bearer(token).call("leave");
    expect([await status(token), (await ada.post("/me")).body]).toEqual([401, "{}"]);
  });

  test("can be narrowed to reading, or to some tools", async () => {
    const { ada, bearer } = await serving(store);
    const [reader, some] = [
      bearer(await ada.token({ read_only: true })),
      bearer(await ada.token({ tools: ["bump", "show"], read_only: true })),
    ];
    expect(await reader.names()).not.toContain("bump");
    expect(await some.names()).toEqual(["show"]);
    for (const ai of [reader, some]) expect((await ai.call("bump")).status).toBe(403);
    expect([(await reader.call("whoami")).status, (await some.call("whoami")).status]).toEqual([200, 403]);
  });

  test("share their user's 60 calls a minute with the cookie; listing and answers are free", async () => {
    const { ada, bearer, signIn, clock } = await serving(store);
    const ai = bearer(await ada.token());
    const asked = await ai.call("asks");
    for (let call = 1; call < 60; call++) expect((await (call % 2 ? ai : ada.ai).call("whoami")).status).toBe(200);
    clock.now += 20 * SECOND;
    const refused = await ai.call("whoami");
    expect(refused).toMatchObject({ status: 429, id: expect.any(Number) });
    expect((await ai.call("asks", {}, { requestState: asked.result.requestState })).status).toBe(429);
    expect((await ai.call("asks", {}, answering(asked, YES))).text).toBe("true");
    expect((await ai.send("tools/list")).status).toBe(200);
    for (const other of [await signIn("bo"), await signIn("ada", { host: "north.app.test" })])
      expect((await other.ai.call("whoami")).status).toBe(200);
    const wait = Number(refused.headers["retry-after"]);
    expect([40, 41]).toContain(wait);
    clock.now += 39 * SECOND;
    expect((await ai.call("whoami")).status).toBe(429);
    clock.now += (wait - 39) * SECOND;
    expect((await ai.call("whoami")).status).toBe(200);
  });
});

describe.each(["SQLite", "PostgreSQL"])("the table in %s", (store) => {
  test("holds no token, and a row edited in any column, or mixed with another, is none", async () => {
    const { ada, signIn, sql, status, log } = await serving(store);
    const token = await ada.token();
    await status(token);
    await (await signIn("bo", { host: "north.app.test" })).token({ max_age: "1y" });
    const [row, other] = await sql('select * from _quillo_mcp_tokens order by "user"');
    expect(JSON.stringify(row) + log()).not.toContain(token.slice(5));
    await sql("delete from _quillo_mcp_tokens where id = ?", other.id);
    for (const [column, value] of Object.entries<any>(row)) {
      const set = (to: unknown) => sql(`update _quillo_mcp_tokens set "${column}" = ?`, to);
      for (const edited of [typeof value === "number" ? value + 1 : `${value} `, other[column]].filter(
        (one) => one !== value,
      )) {
        expect(await set(edited)).toEqual([]);
        expect([column, await status(token), await ada.tokens()]).toEqual([column, 401, []]);
      }
      await set(value);
      expect(await status(token)).toBe(200);
    }
  });

  test("another server knows a token at once, and its revocation too", async () => {
    const { ada, another } = await serving(store);
    const second = await another();
    const ai = second.bearer(await ada.token());
    for (let call = 0; call < 3; call++) expect((await ai.call("whoami")).status).toBe(200);
    await ada.post(`/revoke/${(await ada.tokens())[0].id}`);
    expect((await ai.call("whoami")).status).toBe(401);
  });

  test.each([7, 300])("a limit of %i holds across servers", async (maxToolCalls) => {
    const { ada, another, bearer } = await serving(store, APP, { maxToolCalls });
    const token = await ada.token();
    const clients = [bearer(token), (await another()).bearer(token)];
    let allowed = 0;
    for (let pair = 0; pair < maxToolCalls / 2 + 5; pair++) {
      for (const { status } of await Promise.all(clients.map((ai) => ai.call("whoami"))))
        allowed += Number(status === 200);
    }
    expect(allowed).toBe(maxToolCalls);
  });

  test("a rollback takes a new token with it, but brings no ended one back", async () => {
    const { ada, status, printed } = await serving(store);
    const token = await ada.token();
    await ada.post("/undone-token");
    expect([await status(printed[0]), await status(token)]).toEqual([401, 200]);
    await ada.post("/undone-logout");
    expect(await status(token)).toBe(401);
  });

  test("a script with no tools ends them with end_sessions", async () => {
    const first = await serving(store);
    const token = await first.ada.token();
    writeFileSync(join(first.folder, "main.qwe"), 'end_sessions("ada")');
    await first.another();
    expect(await first.status(token)).toBe(401);
  });

  test("expired rows are removed in time", async () => {
    const { ada, clock, sql } = await serving(store);
    await ada.token({ max_age: 5 });
    clock.now += DAY;
    await ada.token();
    expect(await sql("select id from _quillo_mcp_tokens")).toHaveLength(1);
  });

  test("another QUILLO_SECRET knows none of them", async () => {
    const first = await serving(store);
    const second = await start(APP, { beside: first, env: { ...first.env, QUILLO_SECRET: "x".repeat(40) } });
    expect((await second.bearer(await first.ada.token()).call("whoami")).status).toBe(401);
  });
});

test("with a database per tenant, they are in the system database", async () => {
  const { signIn, bearer, folder } = await start(`db.open("orgs/{tenant}.db")\nwith_tenant("north", () => 1)${APP}`);
  const token = await (await signIn("ada", { host: "north.app.test" })).token();
  expect((await bearer(token).call("whoami")).text).toContain("north");
  expect(readFileSync(join(folder, "orgs/north.db"), "latin1")).not.toContain("_quillo_mcp_tokens");
});

test("a database user who may not create the table is told so", async () => {
  const url = new URL(await postgres.newDatabase());
  const role = `limited_${url.pathname.slice(-12)}`;
  await postgresRows(url.href, `revoke create on schema public from public; create role ${role} login password 'p'`);
  const env = {
    QUILLO_DB: Object.assign(new URL(url), { username: role, password: "p" }).href,
    QUILLO_SYSTEM_DB: "system.db",
  };
  const { signIn } = await start(APP, { env });
  await expect((await signIn("ada")).token()).rejects.toThrow(
    /cannot create the table _quillo_mcp_tokens: permission denied/,
  );
});

test("a database that will not open is an error, never memory", async () => {
  const { signIn, bearer } = await start(`let _ = db.open("no/such/folder.db")${APP}`);
  await expect((await signIn("ada")).token()).rejects.toThrow("database");
  expect((await bearer(`qmcp_${"a".repeat(43)}`).call("whoami")).status).toBe(503);
});

test("memory holds 100 for a user and 10,000 in all, and expired ones make room", async () => {
  const source = `${APP}\nroute POST /many { json: { from: int, to: int } } = len(for n in from..to => mcp_token({ user: floor(n / 100), max_age: 60 }))`;
  const { ada, clock, another } = await serving("memory", source);
  expect((await ada.post("/many", { from: 0, to: 100 })).body).toBe("100");
  await expect(ada.token({ user: 0 })).rejects.toThrow("100 tokens");
  expect((await ada.post("/many", { from: 100, to: 10_000 })).body).toBe("9900");
  await expect(ada.token()).rejects.toThrow("10,000 tokens");
  clock.now += MINUTE;
  expect((await (await another()).bearer(await ada.token()).call("whoami")).status).toBe(401);
});

test("mcp_token's refusals, to the letter", async () => {
  const { browser, ada, log, signIn } = await serving("memory");
  await expect(start("print(mcp_token())")).rejects.toThrow(
    /^`mcp_token` is made while a request is answered, where someone is signed in: the token stands for that session$/,
  );
  for (const nobody of [browser(), await signIn(null)]) {
    await expect(nobody.token()).rejects.toThrow(
      ": `mcp_token`: no one is signed in (`session().user` is null): sign in first, or say who it is for with `{ user: ... }`",
    );
  }
  await expect(browser().token({ user: "ada" })).rejects.toThrow(
    ": `mcp_token`: there is no session to tie the token to: `set_session` first",
  );
  await ada.ai.call("mint");
  expect(log()).toContain(
    ": `mcp_token` is not for a tool: a token is made where the user is signed in, on a page of the program's, and pasted into the AI client",
  );
  const toolless = await start(ACCOUNTS.replace("fn mcp", "fn"));
  await expect((await toolless.signIn("ada")).token()).rejects.toThrow(
    ": `mcp_token`: this program has no tools (`fn mcp name(...)`), so there is no door to make a token for",
  );
  for (const max_age of [0, -1, "soon", true]) await expect(ada.token({ max_age })).rejects.toThrow("max_age");
  await expect(ada.token({ lable: "x" })).rejects.toThrow("lable");
  await expect(ada.token({ tools: ["whoareyou"] })).rejects.toThrow("whoareyou");
});

test("{ user } names the caller of a program that keeps it elsewhere", async () => {
  const { browser, bearer } = await serving("memory");
  const member = browser();
  await member.post("/session", { member_id: 7 });
  expect((await bearer(await member.token({ user: 7 })).call("show")).text).toBe("{ member_id: 7 }");
  expect(await member.tokens()).toEqual([]);
  const [{ id, user }] = await member.tokens({ user: 7 });
  expect([user, (await member.post(`/revoke/${id}`, { user: 7 })).body]).toEqual([7, "true"]);
});

test("a revocation that waited for another server's lock is not outlived by a call made meanwhile", async () => {
  const source = `${ACCOUNTS}
db.open("app.db")
route POST /hold = db.transaction(() => { print("held"); while is_err(read_file("go")) { sleep(5) }; err("undone") })
route POST /release = write_file("go", "")
route POST /revoke-all = for token in mcp_tokens() { print("revoking"); revoke_mcp_token(token.id) }`;
  const one = await start(source);
  const other = await start(source, { beside: one });
  const ada = await one.signIn("ada");
  const ai = one.bearer(await ada.token());
  await ai.call("whoami");
  const held = other.http("POST", "/hold");
  await vi.waitFor(() => expect(other.printed).toEqual(["held"]));
  const revoked = ada.post("/revoke-all");
  await vi.waitFor(() => expect(one.printed).toEqual(["revoking"]));
  expect((await ai.call("whoami")).status).toBe(200);
  await other.http("POST", "/release");
  await held;
  expect((await revoked).body).toBe("[true]");
  expect((await ai.call("whoami")).status).toBe(401);
});
