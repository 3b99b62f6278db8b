import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { CALLBACK, encode, FORM, ISSUER, sentBack, server } from "./oauth-server.ts";
import { ACCOUNTS, DAY, MINUTE, SECOND, start } from "./running.ts";

const INVALID_GRANT = { status: 400, error: "invalid_grant" };

describe.each([
  ["memory", ""],
  ["SQLite", 'db.open("app.db")'],
])("grants in %s", (_store, top) => {
  test("are tokens of the session, listed with the client once the code is exchanged", async () => {
    const { ada, code, exchange, bearer } = await server({ top });
    const given = await code({ resource: `${ISSUER}/_quillo/mcp` });
    expect(await ada.tokens()).toEqual([]);
    const tokens = await exchange(given, { resource: `${ISSUER}/_quillo/mcp` });
    expect(tokens).toMatchObject({ token_type: "Bearer", expires_in: 3600 });
    expect((await bearer(tokens.access_token).call("whoami")).text).toContain('"ada"');
    expect(await ada.tokens()).toMatchObject([{ client: "Chat", user: "ada" }]);
    for (const wrong of [given, tokens.refresh_token]) expect((await bearer(wrong).call("whoami")).status).toBe(401);
  });

  test("a code needs its verifier, redirect, client and resource, and is no refresh token", async () => {
    const { ada, code, exchange, refresh, register } = await server({ top });
    const given = await code();
    const wrongs = [
      { code_verifier: "w".repeat(43) },
      { redirect_uri: `${CALLBACK}2` },
      { client_id: (await register()).client_id },
    ];
    for (const wrong of [...wrongs, { code: given.replace("_0_", "_1_") }, { code: `${given.slice(0, -2)}__` }]) {
      expect(await exchange(given, wrong)).toMatchObject(INVALID_GRANT);
    }
    expect((await exchange(given, { code_verifier: undefined })).error).toBe("invalid_request");
    expect((await exchange(given, { resource: "https://other.example/_quillo/mcp" })).error).toBe("invalid_target");
    expect((await exchange(given, { grant_type: "password" })).error).toBe("unsupported_grant_type");
    expect(await refresh({ refresh_token: given })).toMatchObject(INVALID_GRANT);
    expect(await ada.tokens()).toEqual([]);
  });

  test("a code works once, for 60 seconds, and its second use ends the grant", async () => {
    const { code, exchange, status, clock } = await server({ top });
    const [early, late] = [await code(), await code()];
    clock.now += 59 * SECOND;
    const tokens = await exchange(early);
    expect(await status(tokens)).toBe(200);
    expect(await exchange(early)).toMatchObject(INVALID_GRANT);
    clock.now += SECOND;
    expect(await exchange(late)).toMatchObject(INVALID_GRANT);
    expect(await status(tokens)).toBe(401);
  });

  test("access lasts an hour, refresh tokens rotate, and an old one ends the grant", async () => {
    const { connect, refresh, status, clock } = await server({ top });
    const first = await connect();
    clock.now += 60 * MINUTE;
    expect(await status(first)).toBe(401);
    const second = await refresh(first);
    expect(await status(second)).toBe(200);
    clock.now += 2 * MINUTE;
    expect(await refresh(first)).toMatchObject(INVALID_GRANT);
    expect([await status(second), await refresh(second)]).toMatchObject([401, INVALID_GRANT]);
  });

  test("end as other tokens do, and at the revocation endpoint", async () => {
    const { ada, connect, code, exchange, refresh, status, json, clock } = await server({ top });
    const revoke = (token: string) => json("POST", "/_quillo/oauth/revoke", FORM, encode({ token }));
    const endings = [
      async () => ada.post(`/revoke/${(await ada.tokens())[0].id}`),
      (tokens: any) => revoke(tokens.access_token),
      (tokens: any) => revoke(tokens.refresh_token),
      () => ada.post("/logout"),
      () => (clock.now += 30 * DAY),
    ];
    for (const end of endings) {
      await ada.post("/login", { user: "ada" });
      const tokens = await connect();
      await end(tokens);
      expect([await status(tokens), await refresh(tokens)]).toMatchObject([401, INVALID_GRANT]);
    }
    await ada.post("/login", { user: "ada" });
    const given = await code();
    await ada.post("/logout");
    expect(await exchange(given)).toMatchObject(INVALID_GRANT);
  });
});

describe("asking for consent", () => {
  test("a stranger goes to sign in, and can come back", async () => {
    const { authorize, browser } = await server({ settings: { base: "/p" } });
    const visitor = browser();
    const { headers } = await authorize({}, visitor);
    expect(headers.location).toMatch(/^\/p\/login\?via=ai&next=/);
    await visitor.post("/login", { user: "bo" });
    const page = await visitor.request("GET", new URL(headers.location, ISSUER).searchParams.get("next") as string);
    expect(page.body).toContain('action="/p/_quillo/oauth/authorize"');
  });

  test("the page shows the name as text, the host and the person's tools, and cannot be framed", async () => {
    const { authorize, register } = await server();
    const { client_id } = await register({ client_name: '<script>"x"\u202e</script>' });
    const { body, headers } = await authorize({ client_id });
    expect(body).toMatch(/&lt;script&gt;&quot;x&quot;&lt;\/script&gt;.*chat\.example.*whoami/s);
    expect(body).not.toMatch(/<script|<code>hidden/);
    expect(headers).toMatchObject({
      "x-frame-options": "DENY",
      "content-security-policy": expect.stringContaining("frame-ancestors 'none'"),
    });
  });

  test("only that session's own form can allow, and every way back has state and iss", async () => {
    const { authorize, decide, signIn, ada, clock } = await server();
    const page = await authorize();
    const forged = [
      decide(page, "allow", await signIn("ada")),
      decide({ body: "" }),
      decide(page, "allow", ada, { origin: "https://chat.example" }),
    ];
    for (const answer of await Promise.all(forged))
      expect([answer.status, answer.headers.location]).toEqual([403, undefined]);
    const back = { app: "1", state: "a b&c", iss: ISSUER };
    expect(sentBack(await decide(page, "deny"))).toEqual({ ...back, error: "access_denied" });
    expect(sentBack(await decide(page))).toEqual({ ...back, code: expect.any(String) });
    clock.now += 30 * MINUTE;
    expect((await decide(page)).status).toBe(403);
  });

  test.each([
    [{ code_challenge_method: "plain" }, "invalid_request"],
    [{ code_challenge_method: undefined }, "invalid_request"],
    [{ code_challenge: undefined }, "invalid_request"],
    [{ response_type: "token" }, "unsupported_response_type"],
    [{ resource: "https://other.example/_quillo/mcp" }, "invalid_target"],
  ])("%j goes back as an error", async (query, error) => {
    expect(sentBack(await (await server()).authorize(query))).toMatchObject({ error, iss: ISSUER, state: "a b&c" });
  });

  test("the redirect matches exactly, but for a loopback port", async () => {
    const { authorize, register } = await server();
    const { client_id } = await register({
      redirect_uris: [CALLBACK, "http://127.0.0.1/cb", "http://localhost:3000/cb", "http://[::1]:1"],
    });
    const statuses = (uris: string[]) =>
      Promise.all(uris.map(async (redirect_uri) => (await authorize({ client_id, redirect_uri })).status));
    expect(await statuses(["http://127.0.0.1:51234/cb", "http://localhost/cb", "http://[::1]:2"])).toEqual([
      200, 200, 200,
    ]);
    const wrong = [
      `${CALLBACK}&x`,
      "https://chat.example:8443/back?app=1",
      "http://127.0.0.1:1/cb/",
      "http://localhost:1@a.example/cb",
      "http://127.0.0.1:99999/cb",
      "",
    ];
    expect(await statuses(wrong)).toEqual(wrong.map(() => 400));
  });
});

describe("clients", () => {
  test.each([
    "http://a.example/cb",
    "javascript:alert(1)",
    "https://a.example/#x",
    "https://me@a.example/",
    "http://localhost.a.example/",
    "https://a.example/\r\nx",
    7,
  ])("cannot register %j", async (uri) =>
    expect((await (await server()).register({ redirect_uris: [uri] })).error).toBe("invalid_redirect_uri"),
  );

  test("registering is limited, and an unused client expires", async () => {
    const { register, authorize, connect, clock } = await server();
    const { client_id } = await register();
    for (let count = 2; count < 20; count++) expect((await register()).status).toBe(201);
    expect((await register()).status).toBe(429);
    await connect();
    clock.now += 2 * DAY;
    expect([(await authorize({ client_id })).status, (await authorize()).status]).toEqual([400, 200]);
  });

  test("a metadata document is fetched only for a person, from a public address, within limits", async () => {
    const client_id = "https://chat.example/client.json";
    const document = { client_id, client_name: "Documented", redirect_uris: [CALLBACK] };
    const fetched: any[] = [];
    let answer: object = { status: 200, headers: [], body: JSON.stringify(document) };
    const sendHttp = (request: object) => fetched.push(request) && answer;
    const { authorize, code, exchange, browser } = await server({ host: { sendHttp } });
    await authorize({ client_id }, browser());
    for (const odd of [
      "http://chat.example/a",
      "https://chat.example",
      "https://chat.example/a/../b",
      "https://me@chat.example/a",
    ]) {
      expect((await authorize({ client_id: odd })).status).toBe(400);
    }
    expect(fetched).toEqual([]);
    expect((await exchange(await code({ client_id }), { client_id })).status).toBe(200);
    expect(fetched).toMatchObject([{ url: client_id, publicOnly: true, maxBytes: 16_384, timeoutMs: 5000 }]);

    const wrongDocuments = [
      { client_id: `${client_id}2` },
      { client_name: null },
      { redirect_uris: ["https://b.example/"] },
    ];
    const wrongs = wrongDocuments.map((change) => ({ ...answer, body: JSON.stringify({ ...document, ...change }) }));
    for (answer of [...wrongs, { ...answer, status: 302 }, { ...answer, body: "<html>" }, { problem: "refused" }]) {
      expect((await authorize({ client_id })).status).toBe(400);
    }
  });
});

test("a metadata document on this machine is refused without connecting", async () => {
  let connections = 0;
  const listener = createServer((socket) => {
    connections++;
    socket.destroy();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void listener.close());
  await once(listener, "listening");
  const client_id = `https://127.0.0.1:${(listener.address() as AddressInfo).port}/client.json`;
  expect([(await (await server()).authorize({ client_id })).status, connections]).toEqual([400, 0]);
});

describe("the server's address", () => {
  const issuerFor = async (options: object, host: string) =>
    (await (await server(options)).json("GET", "/.well-known/oauth-authorization-server", { host })).issuer;

  test("the 401 leads to the metadata", async () => {
    const { browser, json } = await server({ settings: { base: "/p" } });
    const path = "/.well-known/oauth-protected-resource/_quillo/mcp";
    expect((await browser().ai.call("whoami")).headers["www-authenticate"]).toBe(
      `Bearer resource_metadata="${ISSUER}/p${path}"`,
    );
    expect(await json("GET", path)).toMatchObject({
      resource: `${ISSUER}/p/_quillo/mcp`,
      authorization_servers: [`${ISSUER}/p`],
    });
    expect((await json("GET", "/.well-known/oauth-authorization-server/p")).issuer).toBe(`${ISSUER}/p`);
  });

  test("Host chooses among the given ones, and names none of its own", async () => {
    const list = { url: '["https://a.example", "https://b.example/"]' };
    expect([await issuerFor(list, "b.example"), await issuerFor(list, "c.example")]).toEqual([
      "https://b.example",
      "https://a.example",
    ]);
    const tenants = { top: 'tenant_from("app.example")', url: "name => name && `https://${name}.app.example`" };
    expect([await issuerFor(tenants, "north.app.example"), await issuerFor(tenants, "c.example")]).toEqual([
      "https://north.app.example",
      undefined,
    ]);
    expect([await issuerFor({ url: null }, "127.0.0.1:81"), await issuerFor({ url: null }, "c.example")]).toEqual([
      "http://127.0.0.1:81",
      undefined,
    ]);
  });

  test.each([
    '{ sign_in: "//a.example" }',
    "{}",
    '{ sign_in: "/in", url: "http://a.example" }',
    '{ sign_in: "/in", url: "https://a.example/x" }',
  ])("%s is refused", (options) => expect(start(`fn mcp t() = 1\nmcp_oauth(${options})`)).rejects.toThrow("mcp_oauth"));
});

test("no choice of Host or address lets strangers' registrations fill memory", async () => {
  const { http } = await start(`${ACCOUNTS}\ntenant_from("localhost")\nmcp_oauth({ sign_in: "/login" })`);
  const metadata = JSON.stringify({ redirect_uris: [CALLBACK] });
  const accepted = async (tries: number, ip: (n: number) => string) => {
    let count = 0;
    for (let n = 0; n < tries; n++) {
      const headers = { host: `t${n}.localhost`, "content-type": "application/json" };
      if ((await http("POST", "/_quillo/oauth/register", headers, metadata, { ip: ip(n) })).status === 201) count++;
    }
    return count;
  };
  expect(await accepted(30, () => "127.0.0.1")).toBe(20);
  expect(await accepted(2000, (n) => `127.1.${n >> 8}.${n & 255}`)).toBe(1980);
});
