// What real clients do that the specification does not foresee.

import { describe, expect, test } from "vitest";
import { CALLBACK, encode, FORM, ISSUER, sentBack, server, VERIFIER } from "./oauth-server.ts";
import { DAY, MINUTE, SECOND } from "./running.ts";

const TOP = `
let notes = 0
/// Adds a note.
fn mcp add_note() { notes = notes + 1 }
route POST /everywhere = end_sessions(session().user)
`;

describe.each([
  ["memory", ""],
  ["SQLite", 'db.open("app.db")'],
])("parallel refreshes, in %s", (_, top) => {
  test("all get a pair that works, and the grant goes on from any of them", async () => {
    const { connect, refresh, status, clock } = await server({ top });
    const first = await connect();
    clock.now += 60 * MINUTE;
    const pairs = await Promise.all([refresh(first), refresh(first), refresh(first)]);
    expect(await Promise.all(pairs.map(status))).toEqual([200, 200, 200]);
    clock.now += 60 * MINUTE;
    expect(await status(await refresh(pairs[1]))).toBe(200);
  });

  test("an old access token runs to its own expiry", async () => {
    const { connect, refresh, status, clock } = await server({ top });
    const first = await connect();
    clock.now += 30 * MINUTE;
    const second = await refresh(first);
    expect(await status(first)).toBe(200);
    clock.now += 30 * MINUTE;
    expect([await status(first), await status(second)]).toEqual([401, 200]);
  });

  test("each replaced refresh token has two minutes of its own, after which it ends the grant", async () => {
    const { connect, refresh, status, clock } = await server({ top });
    const first = await connect();
    const second = await refresh(first);
    clock.now += MINUTE;
    const third = await refresh(second);
    clock.now += MINUTE - SECOND;
    expect((await refresh(first)).refresh_token).toBe(third.refresh_token);
    clock.now += SECOND;
    expect((await refresh(second)).status).toBe(200);
    expect((await refresh(first)).error).toBe("invalid_grant");
    expect([await status(first), await status(third)]).toEqual([401, 401]);
  });
});

test("an access token whose expiry or scope was edited is no token", async () => {
  const { code, exchange, status } = await server();
  const { access_token } = await exchange(await code({ scope: "read" }));
  for (const edited of [access_token.replace("_r1_", "_w1_"), access_token.replace("_r1_1", "_r1_9")]) {
    expect(edited).not.toBe(access_token);
    expect(await status({ access_token: edited })).toBe(401);
  }
});

test("a client may list an address of its own scheme, and is sent back to it", async () => {
  const { register, authorize, decide } = await server();
  const own = "cursor://anysphere.cursor-mcp/oauth/callback";
  const { status, client_id } = await register({
    redirect_uris: [own, "com.example.app:/done", "http://localhost:8787/callback"],
  });
  expect(status).toBe(201);
  const page = await authorize({ client_id, redirect_uri: own });
  expect(page.body).toContain("opens <strong>cursor:</strong> links");
  expect((await decide(page)).headers.location).toMatch(`${own}?code=`);
});

test.each([
  "javascript://x/%0aalert(1)",
  "JavaScript:/x",
  "data:/text/html,x",
  "file:///tmp/x",
  "blob:/x",
  "ms-msdt:/id",
  "http://app.example/",
  "app://x#y",
])("%s is no address to return to", async (uri) => {
  const { register } = await server();
  expect((await register({ redirect_uris: [CALLBACK, uri] })).error).toBe("invalid_redirect_uri");
});

test("a client's id and secret come by HTTP Basic or in the form", async () => {
  const { register, code, json, exchange } = await server();
  const byBasic = async (client_id: string, secret: string) => {
    const authorization = `Basic ${btoa(`${client_id}:${secret}`)}`;
    const form = { grant_type: "authorization_code", code: await code({ client_id }), code_verifier: VERIFIER };
    return (await json("POST", "/_quillo/oauth/token", { ...FORM, authorization }, encode(form))).status;
  };
  const open = await register({ token_endpoint_auth_method: "none" });
  expect([open.client_secret, await byBasic(open.client_id, "")]).toEqual([undefined, 200]);

  const { client_id, client_secret } = await register({ token_endpoint_auth_method: "client_secret_post" });
  expect([await byBasic(client_id, client_secret), await byBasic(client_id, "wrong")]).toEqual([200, 401]);
  expect((await exchange(await code({ client_id }), { client_id, client_secret })).status).toBe(200);
  expect((await exchange(await code({ client_id }), { client_id })).error).toBe("invalid_client");
});

test("the resource may be the bare origin", async () => {
  const { code, exchange } = await server();
  expect((await exchange(await code({ resource: ISSUER }), { resource: `${ISSUER}/` })).status).toBe(200);
});

describe("scopes", () => {
  test.each([
    ["read", "read"],
    ["mcp:read offline_access", "read"],
    ["read write", "read write"],
    ["threads", "read write"],
    [undefined, "read write"],
  ])("a request for %s gets %s", async (scope, granted) => {
    const { authorize, decide, exchange, refresh, bearer, ada } = await server({ top: TOP });
    const page = await authorize({ scope });
    expect([page.body.includes("Full access"), page.body.includes("add_note")]).toEqual(
      Array(2).fill(granted !== "read"),
    );
    const first = await exchange(sentBack(await decide(page, "allow", ada, {}, { access: "full" })).code);
    const second = await refresh(first, { scope: "read write" });
    expect([first.scope, second.scope]).toEqual([granted, granted]);
    expect((await bearer(second.access_token).call("add_note")).status).toBe(granted === "read" ? 403 : 200);
  });

  test("the person, or a refresh, can narrow it", async () => {
    const { authorize, decide, exchange, connect, refresh, bearer, ada } = await server({ top: TOP });
    const chosen = await exchange(sentBack(await decide(await authorize(), "allow", ada, {}, { access: "read" })).code);
    for (const { scope, access_token } of [chosen, await refresh(await connect(), { scope: "read" })]) {
      expect([scope, await bearer(access_token).names()]).toEqual(["read", expect.not.arrayContaining(["add_note"])]);
    }
  });
});

test('the consent page says how long access lasts, and "not you?" signs out and begins again', async () => {
  const { authorize, decide } = await server();
  const page = await authorize();
  expect(page.body).toContain("Its access lasts 30 days. Signing out in this browser ends it.");
  expect(page.body).toContain("Not you?");
  const { location } = (await decide(page, "switch_user")).headers;
  expect(location).toMatch("/login?via=ai&next=%2F_quillo%2Foauth%2Fauthorize%3F");
  expect((await authorize()).headers.location).toBe(location);
});

test("a token or a grant can outlive signing out, but not end_sessions, revocation or its age", async () => {
  const more = 'outlive_session: true, max_age: "90d"';
  const { ada, signIn, authorize, connect, refresh, status, clock } = await server({
    top: `db.open("app.db")${TOP}`,
    more,
  });
  expect((await authorize()).body).toContain("lasts 90 days. Signing out in this browser does not end it.");
  const token = async (options?: object) => ({ access_token: await ada.token(options) });
  const [grant, usual] = [await connect(), await token()];
  const [revoked, lasting] = [
    await token({ outlive_session: true, label: "x" }),
    await token({ outlive_session: true }),
  ];
  await ada.post("/logout");
  expect(await Promise.all([grant, lasting, revoked, usual].map(status))).toEqual([200, 200, 200, 401]);

  const again = await signIn("ada");
  await again.post(`/revoke/${(await again.tokens()).find(({ label }: any) => label === "x").id}`);
  expect(await status(revoked)).toBe(401);
  clock.now += 31 * DAY;
  const refreshed = await refresh(grant);
  expect([await status(refreshed), await status(lasting)]).toEqual([200, 401]);
  await (await signIn("ada")).post("/everywhere");
  expect(await status(refreshed)).toBe(401);
});

describe("a client in another site's page", () => {
  const origin = "https://inspector.example";
  const allowed = ({ headers }: any) => headers["access-control-allow-origin"];

  test.each([
    "/.well-known/oauth-authorization-server",
    "/.well-known/oauth-protected-resource/_quillo/mcp",
    "/_quillo/oauth/register",
    "/_quillo/oauth/token",
    "/_quillo/oauth/revoke",
    "/_quillo/mcp",
  ])("may read %s, without credentials", async (path) => {
    const { http } = await server();
    const wanted = {
      origin,
      "access-control-request-method": "POST",
      "access-control-request-headers": "authorization,mcp-name",
    };
    const preflight = await http("OPTIONS", path, wanted);
    expect([preflight.status, allowed(preflight), preflight.headers["access-control-allow-headers"]]).toEqual([
      204,
      "*",
      "authorization,mcp-name",
    ]);
    const answer = await http(path.includes("well-known") ? "GET" : "POST", path, { origin });
    expect([allowed(answer), answer.headers["access-control-allow-credentials"]]).toEqual(["*", undefined]);
  });

  test("calls with a token, is told where to get one, and gets nothing from a cookie", async () => {
    const { ada, bearer, withHeaders, http } = await server();
    const withToken = await bearer(await ada.token(), { origin }).call("whoami");
    expect([withToken.status, allowed(withToken)]).toEqual([200, "*"]);
    const stranger = await withHeaders({ origin }).call("whoami");
    expect([stranger.status, stranger.headers["access-control-expose-headers"]]).toEqual([
      401,
      expect.stringContaining("www-authenticate"),
    ]);
    const withCookie = await withHeaders({ ...ada.headers, origin }).call("whoami");
    expect([withCookie.status, allowed(withCookie)]).toEqual([403, undefined]);
    expect(allowed(await http("GET", "/_quillo/oauth/authorize", { origin }))).toBeUndefined();
  });
});
