import { expect, test } from "vitest";
import { systemSql } from "../../runtime/db/system-sql.ts";
import { onBothEngines } from "../db/engines.ts";
import { site } from "./support.ts";

const ROUTES = `
  let held = false
  let waiting = 0
  fn pay() { db.exec("insert into paid values (1)")?; db.one("select count(*) as n from paid")?.n }
  fn slowly() { waiting += 1; while held { sleep(5) }; pay() }
  route POST /hold/:state { held = state == "on"; waiting }
  route POST /pay = idempotent(() => ({ n: slowly(), sum: 4.20m }))
  route POST /twice = [idempotent(pay), idempotent(pay)]
  route POST /created = idempotent(() => { reply 201 pay() })
  route POST /needed = idempotent({ required: true }, pay)
  route POST /hook { json: { id: str } } = idempotent({ key: id, keep: "3d" }, pay)
  route POST /bad/:how = idempotent(() => {
    pay()
    if how == "reply" { reply 400 }
    if how == "failure" { 1 / 0 }
    how == "error" ? err("no") : respond(402, "no")
  })
  route POST /in/:user = idempotent(() => { pay(); set_session({ user }); redirect("/home") })
  route POST /out = idempotent(() => { pay(); end_session(); redirect("/bye") })
  route POST /token = idempotent(() => <code>{mcp_token()}</code>)
  route GET /count = db.one("select count(*) as n from paid")?.n
  route GET /me = session()?.user
  /// Nothing.
  fn mcp nothing() = 1
  tenant_from((request) => request.headers["x-tenant"] ?? "north")`;

const keyed = (key: string, more = {}) => ({ headers: { "idempotency-key": key, ...more } });
const fromForm = (key: string) => ({ form: { idempotency_key: key }, headers: { accept: "text/html" } });

test("a database in memory gives 409 too, without waiting for the first request", async () => {
  const { ask } = await site(`db.open(":memory:")?; db.exec("create table paid (n integer)")?${ROUTES}`);
  await ask("POST /hold/on");
  const first = ask("POST /pay", keyed("a"));
  await expect.poll(async () => (await ask("POST /hold/on")).json, { timeout: 15_000 }).toBe(1);
  expect((await ask("POST /pay", keyed("a"))).status).toBe(409);
  await ask("POST /hold/off");
  expect((await first).json.n).toBe(1);
});

onBothEngines(({ target, tenantTarget }) => {
  async function started(url = target()) {
    const table = 'db.exec("create table if not exists paid (n integer)")?';
    const source = `db.open("${url}")\nfor name in ["north", "south"] { with_tenant(name, () => ${table}) }${ROUTES}`;
    const app = await site(source);
    return { ...app, source, count: async () => (await app.ask("GET /count")).json };
  }

  test.each([target, tenantTarget])("a repeat gets the first answer, for a day (%#)", async (url) => {
    const { ask, count, advance } = await started(url());
    const [first, again] = [await ask("POST /pay", keyed("a")), await ask("POST /pay", keyed('"a"'))];
    expect([again.status, again.body, await count()]).toEqual([200, first.body, 1]);
    expect([first, again].map(({ headers }) => headers["idempotent-replayed"])).toEqual([undefined, "true"]);
    advance(86_401);
    await ask("POST /pay", keyed("a"));
    expect(await count()).toBe(2);
  });

  test("a key fits one request, and belongs to one user of one tenant", async () => {
    const { ask, browser, count } = await started();
    await ask("POST /pay", keyed("a"));
    expect((await ask("POST /pay", { ...keyed("a"), body: "other" })).status).toBe(422);
    expect((await ask("POST /created", keyed("a"))).status).toBe(422);
    expect((await ask("POST /pay", keyed("a", { cookie: "cart=another" }))).status).toBe(422);
    expect((await ask("POST /pay", keyed("a", { cookie: "_ga=2" }))).json.n).toBe(1);
    const ada = browser();
    await ada("POST /in/ada");
    await ada("POST /pay", keyed("a"));
    await ask("POST /pay", keyed("a", { "x-tenant": "south" }));
    await ask("POST /pay", keyed("a", { authorization: "Bearer other" }));
    expect(await count()).toBe(5);
  });

  test("while it runs, a client gets 409 from any server, and a browser waits for the answer", async () => {
    const { ask, count, source, folder } = await started();
    const other = await site(source, { folder });
    await ask("POST /hold/on");
    const first = ask("POST /pay", fromForm("a"));
    await expect.poll(async () => (await ask("POST /hold/on")).json, { timeout: 15_000 }).toBe(1);
    expect((await other.ask("POST /pay", { form: { idempotency_key: "a" } })).status).toBe(409);
    const second = other.ask("POST /pay", fromForm("a"));
    await ask("POST /hold/off");
    expect([(await first).json.n, (await second).json.n, await count()]).toEqual([1, 1, 1]);
  });

  test("a form that is edited and sent again gets a page that sends its fields as a new request", async () => {
    const { ask, count } = await started();
    const sending = (form: Record<string, string>) => ask("POST /pay", { ...fromForm("a"), form });
    await sending({ idempotency_key: "a", note: "first" });
    const { status, headers, body } = await sending({ idempotency_key: "a", note: '"><b>' });
    expect([status, headers["cache-control"], await count()]).toEqual([422, "no-store", 1]);
    expect(body).toContain('name="note" value="&quot;&gt;&lt;b&gt;"');
    await sending({ idempotency_key: /name="idempotency_key" value="(.+?)"/.exec(body)?.[1] as string, note: '"><b>' });
    expect(await count()).toBe(2);
  });

  test("of twenty at once, one runs", async () => {
    const { ask, count } = await started();
    const answers = await Promise.all(Array.from({ length: 20 }, () => ask("POST /created", fromForm("a"))));
    expect(new Set(answers.map(({ status, body }) => `${status} ${body}`))).toEqual(new Set(["201 1"]));
    expect(await count()).toBe(1);
  });

  test.each(["reply", "failure", "error", "response"])("a %s is rolled back, and frees its key", async (how) => {
    const { ask, count } = await started();
    expect((await ask(`POST /bad/${how}`, keyed("a"))).status).toBeGreaterThanOrEqual(400);
    expect([await count(), (await ask("POST /pay", keyed("a"))).status]).toEqual([0, 200]);
  });

  test("a repeated sign-up and sign-out get their cookies and redirect, with the old cookies or the new", async () => {
    const { browser, count } = await started();
    const ada = browser();
    for (const [path, location, user] of [
      ["/in/ada", "/home", "ada"],
      ["/out", "/bye", null],
    ]) {
      const early = ada.copy();
      const first = await ada(`POST ${path}`, fromForm(`${path}`));
      for (const visitor of [early, ada]) {
        const again = await visitor(`POST ${path}`, fromForm(`${path}`));
        expect([again.status, again.headers.location, again.cookies]).toEqual([first.status, location, first.cookies]);
        expect((await visitor("GET /me")).body).toBe(user);
      }
    }
    expect(await count()).toBe(2);
  });

  test("a token is shown again, but cannot be read from the database", async () => {
    const { browser, program } = await started();
    const ada = browser();
    await ada("POST /in/ada");
    const [first, again] = [await ada("POST /token", fromForm("k-123")), await ada("POST /token", fromForm("k-123"))];
    expect([again.body, again.headers["content-type"]]).toEqual([first.body, first.headers["content-type"]]);
    const [{ id, sealed }] = (await systemSql(program.newContext(), "select * from _quillo_answers")) as any;
    expect(id + sealed + Buffer.from(sealed.split(".")[1], "base64url")).not.toMatch(/qmcp_|k-123/);
  });

  test("keys of the program's own, several calls in a request, and no key", async () => {
    const { ask, count, advance } = await started();
    for (const _ of [1, 2]) expect((await ask("POST /twice", keyed("a"))).json).toEqual([1, 2]);
    for (const _ of [1, 2]) {
      expect((await ask("POST /hook", { body: '{"id":"e1"}' })).json).toBe(3);
      advance(2 * 86_400);
    }
    for (const _ of [1, 2]) await ask("POST /pay");
    expect((await ask("POST /needed")).status).toBe(400);
    expect((await ask("POST /pay", keyed("x".repeat(256)))).status).toBe(400);
    expect(await count()).toBe(5);
  });

  test("an upload counts by its content", async () => {
    const { ask } = await started();
    const sending = (text: string) => {
      const file = { name: "f", filename: "a", type: "", size: 1, content: Buffer.from(text), text: () => text };
      return ask("POST /pay", { parts: [{ name: "idempotency_key", value: "a" }, file] });
    };
    expect([(await sending("x")).json.n, (await sending("x")).json.n, (await sending("y")).status]).toEqual([
      1, 1, 422,
    ]);
  });
});
