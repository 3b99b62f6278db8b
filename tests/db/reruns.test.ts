// What a transaction's function changed outside the database, when it loses a race and is run again.

import { describe, expect, test } from "vitest";
import { site } from "../web/support.ts";
import { usePostgres } from "./engines.ts";

const { target, tenantTarget } = usePostgres();

const ROUTES = `
  /// Every other call loses a race. Gives how many calls there have been.
  fn race() {
    db.exec("do $$ begin if nextval('turn') % 2 = 1 then raise sqlstate '40001'; end if; end $$")?
    db.one("select last_value from turn")?.last_value
  }
  fn raced(work) = idempotent(() => { let result = work(); race()?; result })
  fn next_run() = db.one("select nextval('run') as n")?.n
  route POST /up = raced(() => { let was = session().user; set_session({ user: \`user\${next_run()}\`, visits: 0 }); { was } })
  route POST /visit = raced(() => { set_session({ ...session(), visits: session().visits + 1 }); renew_session() })
  route POST /out = raced(() => { let was = session().user; end_session(); was })
  route POST /everywhere = raced(() => [session().user, end_sessions(session().user)])
  route POST /regret = raced(() => { if next_run() % 2 == 1 { set_cookie("a", "b"); set_session({ user: "ghost" }) }; "done" })
  route POST /limited = raced(() => [rate_limit("k", 3, "1h"), rate_limit("k", 3, "1h")])
  route POST /token = raced(() => mcp_token())
  route POST /revoke { let [token] = mcp_tokens(); raced(() => revoke_mcp_token(token.id)) }
  fn job() = null
  route POST /own-tables/:retries(int) = db.error_kind(db.transaction({ retries }, () => {
    let lost = is_err(race())
    [mcp_token(), enqueue(job, [], { after: "1h" })]
  })) ?? "done"
  route GET /me = { ...session(), tokens: len(mcp_tokens()) }
  route GET /devices/:user = len(user_sessions(user))
  /// Nothing.
  fn mcp nothing() = 1
  tenant_from((_) => "north")
  with_tenant("north", () => db.exec("create sequence turn; create sequence run"))?`;

describe.each([
  ["cookie", target],
  ["db", tenantTarget],
])("with the %s store", (store, url) => {
  async function started() {
    const { browser } = await site(`db.open("${url()}")?; sessions({ store: "${store}" })${ROUTES}`);
    return browser();
  }

  test("each run finds the session as the request had it, and the last run's changes are kept", async () => {
    const ada = await started();
    expect((await ada("POST /up")).json).toEqual({ was: null });
    const early = ada.copy();
    await ada("POST /visit");
    expect((await ada("GET /me")).json).toEqual({ user: "user2", visits: 1, tokens: 0 });
    expect((await early("GET /me")).json).toEqual({ tokens: 0 });
    if (store === "db")
      expect([(await ada("GET /devices/user1")).json, (await ada("GET /devices/user2")).json]).toEqual([0, 1]);
    expect((await ada.copy()("POST /out")).body).toBe("user2");
    expect((await ada("GET /me")).json).toEqual({ tokens: 0 });
    await ada("POST /up");
    expect((await ada("POST /everywhere")).json).toEqual(["user4", store === "db" ? 1 : null]);
  });

  test("cookies that only the abandoned run set are not sent", async () => {
    expect(await (await started())("POST /regret")).toMatchObject({ status: 200, cookies: [] });
  });

  test("a rate limit counts each call once", async () => {
    const ada = await started();
    expect((await ada("POST /limited")).json).toEqual([true, true]);
    expect((await ada("POST /limited")).json).toEqual([true, false]);
  });

  test("a race that is lost in one of Quillo's own tables is a conflict like any other", async () => {
    const ada = await started();
    await ada("POST /up");
    expect([(await ada("POST /own-tables/1")).body, (await ada("POST /own-tables/0")).body]).toEqual([
      "done",
      "conflict",
    ]);
  });

  test("one token is made, and revoking it says so", async () => {
    const ada = await started();
    await ada("POST /up");
    expect((await ada("POST /token")).body).toMatch(/^qmcp_/);
    expect((await ada("GET /me")).json.tokens).toBe(1);
    expect((await ada("POST /revoke")).json).toBe(true);
    expect((await ada("GET /me")).json.tokens).toBe(0);
  });
});
