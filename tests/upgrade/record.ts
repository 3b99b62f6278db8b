// Has a built release store one of everything, on both engines, and writes the dumps that upgrade.test.ts opens.
// See README.md.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { startPostgres } from "../support/postgres.ts";
import { programFolder, send, serveWith } from "../support/quillo.ts";
import { openSqlite } from "../support/sqlite.ts";
import { REDIRECT_URI, STORING_FILES, VERIFIER } from "./program.ts";

const [checkout, release] = process.argv.slice(2);
const command = resolve(checkout, "dist/quillo.cjs");

function sqliteDump(path: string): string {
  const database = openSqlite(path);
  const objects = database.prepare("select type, name, sql from sqlite_master where sql not null").all() as any[];
  const statements = objects.flatMap(({ type, name, sql }) => {
    if (type !== "table") return sql;
    const columns = (database.pragma(`table_info(${name})`) as any[]).map((column) => `quote("${column.name}")`);
    const rows = database
      .prepare(`select ${columns.join(" || ', ' || ")} from ${name}`)
      .pluck()
      .all();
    return [...(name.startsWith("sqlite_") ? [] : [sql]), ...rows.map((row) => `insert into ${name} values (${row})`)];
  });
  return statements.join(";\n");
}

const postgresDump = (url: string) =>
  execFileSync("pg_dump", ["--inserts", "--no-owner", url], { encoding: "utf8" }).replace(
    /^(--|\\|SET ).*\n|^\n/gm,
    "",
  );

const dumps = (folder: string, url: string, files: string[]) =>
  url
    ? { postgres: postgresDump(url) }
    : Object.fromEntries(
        files.filter((file) => existsSync(join(folder, file))).map((file) => [file, sqliteDump(join(folder, file))]),
      );

async function signIn(port: number, user: string) {
  const jar = new Map<string, string>();
  await send(port, { send: "POST /login", json: { user } }, jar);
  return jar;
}

async function grant(port: number, jar: Map<string, string>) {
  const json = { client_name: "Chat", redirect_uris: [REDIRECT_URI] };
  const { client_id } = JSON.parse((await send(port, { send: "POST /_quillo/oauth/register", json })).body);
  const code_challenge = createHash("sha256").update(VERIFIER).digest("base64url");
  const query = { response_type: "code", client_id, code_challenge, code_challenge_method: "S256" };
  const authorize = `/_quillo/oauth/authorize?${new URLSearchParams(query)}`;
  const headers = { host: "localhost" };
  const page = (await send(port, { send: `GET ${authorize}`, headers }, jar)).body;
  const fields = [...page.matchAll(/name="(\w+)" value="([^"]*)"/g)].map(([, name, value]) => [name, value]);
  const form = Object.fromEntries(fields.filter(([, value]) => value !== "deny"));
  const allowed = await send(
    port,
    {
      send: `POST ${authorize}`,
      form,
      headers: { ...headers, "sec-fetch-site": "same-origin", origin: "http://localhost" },
    },
    jar,
  );
  const code = new URL(allowed.headers.location).searchParams.get("code") as string;
  const exchange = { grant_type: "authorization_code", client_id, code, code_verifier: VERIFIER };
  const tokens = JSON.parse((await send(port, { send: "POST /_quillo/oauth/token", form: exchange, headers })).body);
  return { client_id, authorize, ...tokens };
}

async function recordProgram(DATABASE_URL: string) {
  const folder = programFolder(STORING_FILES);
  const env: Record<string, string> = DATABASE_URL ? { DATABASE_URL } : {};
  const first = await serveWith(command, folder, { ...env, STORE: "db" });
  const inDatabase = await signIn(first.port, "bo");
  await first.stop("SIGTERM");

  const { port, log, stop } = await serveWith(command, folder, env);
  const [ada, ended] = [await signIn(port, "ada"), await signIn(port, "eve")];
  await send(port, { send: "POST /logout" }, new Map(ended));
  const token = /qmcp_[\w-]+/.exec((await send(port, { send: "POST /token" }, ada)).body)?.[0];
  const oauth = await grant(port, ada);
  for (const _ of [1, 2]) await send(port, { send: "POST /try" });
  while (!log().includes("job ran")) await setTimeout(50);
  await stop("SIGTERM");
  const cookies = { ada: [...ada], ended: [...ended], inDatabase: [...inDatabase] };
  return { now: Date.now(), cookies, token, oauth, dumps: dumps(folder, DATABASE_URL, ["app.db", "quillo-system.db"]) };
}

async function recordSite(DATABASE_URL: string) {
  const folder = programFolder({
    "public/pages.json": JSON.stringify([{ id: "reference/about", title: "about", description: "", signature: "()" }]),
    "public/account/index.html": "<!--server--><!--/server-->",
  });
  cpSync(join(checkout, "site/server"), folder, { recursive: true });
  const { port, stop } = await serveWith(command, folder, { DATABASE_URL });
  const jar = new Map<string, string>();
  const account = { name: "ada", password: "a long enough password" };
  await send(port, { send: "POST /account/sign-in", form: { ...account, new: "true" } }, jar);
  await send(port, { send: "POST /threads/reference/about", form: { body: "*Still* here ✓" } }, jar);
  await stop("SIGTERM");
  return { account, dumps: dumps(folder, DATABASE_URL, ["data/threads.db", "data/system.db"]) };
}

const postgres = await startPostgres();
try {
  mkdirSync("tests/upgrade/fixtures", { recursive: true });
  for (const engine of ["sqlite", "postgres"]) {
    const url = async () => (engine === "postgres" ? postgres.newDatabase() : "");
    const stored = { program: await recordProgram(await url()), site: await recordSite(await url()) };
    writeFileSync(`tests/upgrade/fixtures/${release}-${engine}.json`, `${JSON.stringify(stored, null, 2)}\n`);
  }
} finally {
  await postgres.close();
}
