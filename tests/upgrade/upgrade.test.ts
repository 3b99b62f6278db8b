import { cpSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { ownQuery } from "../../runtime/db/driver.ts";
import { usePostgres } from "../db/engines.ts";
import { postgresRows } from "../support/postgres.ts";
import { send } from "../support/quillo.ts";
import { openSqlite } from "../support/sqlite.ts";
import { folderWith, running, SECRET, site } from "../web/support.ts";
import { STORING_FILES, STORING_PROGRAM } from "./program.ts";

const FIXTURES = new URL("fixtures/", import.meta.url);
const postgres = usePostgres();

/** Gives the environment that leads to the restored databases. */
async function restore(folder: string, dumps: Record<string, string>): Promise<Record<string, string>> {
  if (dumps.postgres) {
    const DATABASE_URL = await postgres.server().newDatabase();
    await postgresRows(DATABASE_URL, dumps.postgres);
    return { DATABASE_URL };
  }
  for (const [file, sql] of Object.entries(dumps)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    openSqlite(join(folder, file)).exec(sql).close();
  }
  return {};
}

describe.each(readdirSync(FIXTURES))("what %s holds", (fixture) => {
  const { program: stored, site: threads } = JSON.parse(readFileSync(new URL(fixture, FIXTURES), "utf8"));

  async function upgraded(extra = {}, servers = 1) {
    const folder = folderWith(STORING_FILES);
    const env = { QUILLO_SECRET: SECRET, ...(await restore(folder, stored.dumps)), ...extra };
    const start = () => site(STORING_PROGRAM, { folder, env, clock: { now: stored.now }, settings: { jobs: false } });
    return Promise.all(Array.from({ length: servers }, start));
  }

  test("a session goes on, an ended one stays ended, and no migration runs again", async () => {
    const [{ browser, logs }] = await upgraded();
    expect((await browser({}, new Map(stored.cookies.ada))("GET /me")).body).toBe("ada");
    expect((await browser({}, new Map(stored.cookies.ended))("GET /me")).body).toBe("nobody");
    expect(logs).toEqual([]);
  });

  test("a session in the database goes on", async () => {
    const [{ browser }] = await upgraded({ STORE: "db" });
    expect((await browser({}, new Map(stored.cookies.inDatabase))("GET /me")).body).toBe("bo");
  });

  test("tokens and grants call tools, a grant is refreshed, and its client is still registered", async () => {
    const [{ ask, browser }] = await upgraded();
    const { client_id, access_token, refresh_token, authorize } = stored.oauth;
    const whoami = async (token: string) => {
      const headers = {
        authorization: `Bearer ${token}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        "mcp-protocol-version": "2025-06-18",
      };
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "whoami" } });
      return (await ask("POST /_quillo/mcp", { headers, body })).json.result?.content[0].text;
    };
    expect([await whoami(stored.token), await whoami(access_token)]).toEqual(["ada", "ada"]);
    expect((await browser({}, new Map(stored.cookies.ada))(`GET ${authorize}`)).body).toContain("Chat");
    const form = { grant_type: "refresh_token", client_id, refresh_token };
    expect(await whoami((await ask("POST /_quillo/oauth/token", { form })).json.access_token)).toBe("ada");
  });

  test("rate counts go on, though three servers race to move them", async () => {
    const answers = await Promise.all((await upgraded({}, 3)).map(({ ask }) => ask("POST /try")));
    expect(answers.map(({ body }) => body).sort()).toEqual(["false", "false", "true"]);
  });

  test("a job's last run is remembered, and the tables that were replaced are gone", async () => {
    const [{ program }] = await upgraded();
    const ctx = program.newContext();
    const due = await program.db.shared.durable.get<number>(ctx, "job:tidy");
    expect(stored.now - (due as number)).toBeLessThan(60_000);
    const { driver } = program.db.databases.system();
    const { rows } = await driver.run(ownQuery(ctx, driver.dialect, driver.dialect.tableNamesSql));
    expect(JSON.stringify(rows)).not.toMatch(/_quillo_(jobs|limits|mcp_ledger)/);
  });

  test("the site's threads and accounts open", async () => {
    const slot = "<!--server--><!--/server-->";
    const folder = folderWith({
      "data/.gitignore": "",
      "public/pages.json": JSON.stringify([
        { id: "reference/about", title: "about", description: "", signature: "()" },
      ]),
      "public/reference/about/index.html": slot,
      "public/account/index.html": slot,
    });
    cpSync("site/server", folder, { recursive: true, filter: (path) => !/^site.server.data/.test(path) });
    const { port } = await running(folder, { DATABASE_URL: "", ...(await restore(folder, threads.dumps)) });
    expect((await send(port, { send: "GET /reference/about/" })).body).toMatch(/ada.*<em>Still<\/em> here ✓/s);
    expect((await send(port, { send: "POST /account/sign-in", form: threads.account })).status).toBe(303);
  });
});
