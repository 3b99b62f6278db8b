import { exportJWK, generateKeyPair, type JWTPayload, SignJWT } from "jose";
import Provider from "oidc-provider";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { checkFolder } from "../support/in-process.ts";
import { programFolder, quillo, serve } from "../support/quillo.ts";
import { listenOnLoopback } from "./loopback.ts";

const SOURCE = `
openid_sign_in("/sign-in", { issuer: env("ISSUER"), client_id: "books", client_secret: "s3:cr+t" }, person => {
  set_session({ user: person.sub, email: person.email })
})
route GET /me = session()`;

const { privateKey } = await generateKeyPair("RS256", { extractable: true });
let app: Awaited<ReturnType<typeof serve>>;
let issuer: Awaited<ReturnType<typeof listenOnLoopback>>;
/** Set to have the provider's ID token made again, with these changes. */
let changes: { claims?: JWTPayload; key?: CryptoKey } | null = null;

beforeAll(async () => {
  issuer = await listenOnLoopback();
  app = await serve(programFolder({ "main.qwe": SOURCE }), { ISSUER: issuer.url });
  const provider = new Provider(issuer.url, {
    clients: [{ client_id: "books", client_secret: "s3:cr+t", redirect_uris: [`${app.url}/sign-in/callback`] }],
    jwks: { keys: [{ ...(await exportJWK(privateKey)), kid: "one" }] },
    cookies: { keys: ["only for tests"] },
    pkce: { required: () => true },
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@example.com`, email_verified: sub === "ana" }),
    }),
  });
  provider.use(async (exchange, next) => {
    await next();
    const body = exchange.body as { id_token?: string } | undefined;
    if (!changes || !body?.id_token) return;
    const claims = JSON.parse(Buffer.from(body.id_token.split(".")[1], "base64url").toString());
    const token = new SignJWT({ ...claims, ...changes.claims }).setProtectedHeader({ alg: "RS256", kid: "one" });
    body.id_token = await token.sign(changes.key ?? privateKey);
  });
  issuer.server.on("request", provider.callback());
});
afterEach(() => {
  changes = null;
});
afterAll(async () => {
  issuer.close();
  await app.stop();
});

class Person {
  private readonly cookies = new Map<string, string>();

  constructor(private readonly login: string) {}

  async visit(url: string, form?: Record<string, string>): Promise<Response> {
    const headers = { cookie: [...this.cookies.values()].join("; ") };
    const body = form && new URLSearchParams(form);
    const answer = await fetch(url, { method: form ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const line of answer.headers.getSetCookie()) this.cookies.set(line.split("=")[0], line.split(";")[0]);
    return answer;
  }

  /** Goes through the provider's pages, and gives the address that it sends the browser back to. */
  async callbackUrl(query = ""): Promise<string> {
    let url = `${app.url}/sign-in${query}`;
    while (!url.startsWith(`${app.url}/sign-in/callback`)) {
      let answer = await this.visit(url);
      const prompt = /name="prompt" value="(\w+)"/.exec(await answer.text())?.[1];
      if (prompt) answer = await this.visit(url, { prompt, login: this.login, password: "any" });
      expect(answer.status, app.log()).toBe(303);
      url = new URL(answer.headers.get("location") as string, url).href;
    }
    return url;
  }

  session = async () => (await this.visit(`${app.url}/me`)).json();
}

it("signs a person in, and sends them on to the page that they wanted", async () => {
  const ana = new Person("ana");
  const callback = await ana.callbackUrl("?next=/invoices%3Fpage=2");
  expect((await ana.visit(callback)).headers.get("location"), app.log()).toBe("/invoices?page=2");
  expect(await ana.session()).toEqual({ user: "ana", email: "ana@example.com" });
  expect((await ana.visit(callback)).status).toBe(400);
});

it("gives no unproven email, and sends no one off the site", async () => {
  const bob = new Person("bob");
  expect((await bob.visit(await bob.callbackUrl("?next=//other.example"))).headers.get("location")).toBe("/");
  expect(await bob.session()).toEqual({ user: "bob", email: null });
});

it("refuses a code in a browser that did not ask for it", async () => {
  const [ana, bob] = [new Person("ana"), new Person("bob")];
  const [hers, his] = [new URL(await ana.callbackUrl()), new URL(await bob.callbackUrl())];
  expect((await bob.visit(hers.href)).status).toBe(400);
  his.searchParams.set("code", hers.searchParams.get("code") as string);
  expect((await bob.visit(his.href)).status).toBe(502);
  expect(await bob.session()).toEqual({});
});

it.each<[string, NonNullable<typeof changes>, number]>([
  ["nothing wrong", {}, 303],
  ["another key", { key: (await generateKeyPair("RS256")).privateKey }, 502],
  ["another nonce", { claims: { nonce: "other" } }, 502],
  ["another audience", { claims: { aud: "other" } }, 502],
  ["another issuer", { claims: { iss: "https://other.example" } }, 502],
  ["a past expiry", { claims: { exp: 1 } }, 502],
])("judges an ID token with %s", async (_, given, status) => {
  changes = given;
  const ana = new Person("ana");
  expect((await ana.visit(await ana.callbackUrl())).status).toBe(status);
  expect("user" in (await ana.session())).toBe(status === 303);
});

it("has the visitor sent back to QUILLO_URL", async () => {
  const proxied = await serve(programFolder({ "main.qwe": SOURCE }), {
    ISSUER: issuer.url,
    QUILLO_URL: "https://books.example",
  });
  const { headers } = await fetch(`${proxied.url}/sign-in`, { redirect: "manual" }).finally(proxied.stop);
  const { searchParams } = new URL(headers.get("location") as string);
  expect(searchParams.get("redirect_uri")).toBe("https://books.example/sign-in/callback");
});

it("counts its path as answered when links are checked", () => {
  const source = `${SOURCE}\nroute GET / = <p><a href="/sign-in?next=/me">in</a><a href="/sign-up">up</a></p>`;
  expect(checkFolder(programFolder({ "main.qwe": source })).map(({ message }) => message)).toEqual([
    expect.stringContaining("no route answers `/sign-up`"),
  ]);
});

it.each(["cookie", "db"])("shares one %s session among tenants, and ends it for all", (store) => {
  const folder = programFolder({
    "main.qwe": `sessions({ store: "${store}" })
      tenant_from(sent => sent.query.firm, { shared_session: true })
      route POST /out = end_sessions(session().user)
      route GET /who = [tenant(), session().user]
      ${SOURCE}`,
    "a.test.qwe": `test "shared" {
      stub_openid({ sub: "ana" })
      let ana = visitor()
      ana.get("/sign-in?firm=a")
      expect(ana.get("/who?firm=b").json, ["b", "ana"])
      expect(ana.get("/who").json, [null, "ana"])
      let phone = visitor()
      phone.get("/sign-in")
      phone.post("/out?firm=c")
      expect(ana.get("/who?firm=a").json, ["a", null])
    }`,
  });
  const { status, stdout, stderr } = quillo(folder, "test");
  expect(status, stdout + stderr).toBe(0);
});
