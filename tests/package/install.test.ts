import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, beforeAll, expect, test } from "vitest";
import { BINDING_VERSION } from "../../runtime/hosts/node/better-sqlite.ts";
import { programFolder, send, serveWith } from "../support/quillo.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const INSTALL_MS = 1_200_000;

const place = programFolder({});
const source = join(place, "source");
let tarball: string;

const env = {
  // Some of what `npm test` sets would point the inner npm back at the checkout.
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(config_(\w+_)?prefix|package_|lifecycle_)/i.test(name)),
  ),
  npm_config_prefer_offline: "true",
  npm_config_better_sqlite3_local_prebuilds: place,
};

const run = async (cwd: string, command: string, ...args: string[]) =>
  (await promisify(execFile)(command, args, { cwd, env })).stdout;

/** Where no binary of SQLite's addon can be fetched, each install would compile it for a minute. This lends it the checkout's. */
function lendSqliteAddon() {
  const addon = join(ROOT, "node_modules/better-sqlite3");
  const { version } = JSON.parse(readFileSync(join(addon, "package.json"), "utf8"));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  return run(addon, "tar", "czf", join(place, name), "build/Release/better_sqlite3.node");
}

// Packing builds afresh, so it is done in a copy: other tests are using the checkout's build.
beforeAll(async () => {
  const files = await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0"))
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(source, file));
  await run(source, "git", "init", "-q");
  await run(source, "git", "add", ".");
  await run(
    source,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.invalid",
    "commit",
    "-qm",
    "The working tree",
  );
  symlinkSync(join(ROOT, "node_modules"), join(source, "node_modules"));
  tarball = join(source, (await run(source, "npm", "pack", "--silent")).trim());
  if (BINDING_VERSION === 12) await lendSqliteAddon();
}, INSTALL_MS);

afterAll(() => rmSync(place, { recursive: true, force: true }));

const APP = `db.open("counts.db")
db.exec("create table if not exists counts (n integer)")
component Counter() {
    state n = 0
    <button onclick={() => n += 1}>{n}</button>
}
route GET / = <html><body><Counter/>{markdown("*hi*")}</body></html>
/// Stores a number.
fn mcp keep(n: int) -> int with db = db.exec("insert into counts values (?)", n)?.changes
`;

async function expectWorking(command: string) {
  const folder = programFolder({
    "main.qwe": APP,
    "script.qwe": 'print(6 * 7, len(crypto.hash_password("x")), re.test("a", "(a*)*b"))',
  });
  expect(await run(folder, command, "run", "script.qwe")).toBe("42 97 false\n");

  const server = await serveWith(command, folder);
  try {
    const { body } = await send(server.port, { send: "GET /" });
    expect(body).toContain("<em>hi</em>");
    const [script] = /\/_quillo\/b\/[\w-]+\.js/.exec(body);
    expect((await send(server.port, { send: `GET ${script}` })).status).toBe(200);
  } finally {
    await server.stop();
  }

  const client = new Client({ name: "installed", version: "1" });
  await client.connect(new StdioClientTransport({ command, args: ["mcp", join(folder, "main.qwe")] }));
  expect((await client.callTool({ name: "keep", arguments: { n: 3 } })).structuredContent).toEqual({ result: 1 });
  await client.close();

  await run(folder, command, "new", "fresh");
  expect(await run(join(folder, "fresh"), command, "test")).toMatch(/[1-9]\d* passed, 0 failed/);
}

const CONSUMER = `import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { check, compile, createHandler } from "quillo";
import { runExample } from "quillo/testing";

const shop = await createHandler(process.argv[2], { base: "/shop", log: "off" });
const server = createServer(shop).listen(0, "127.0.0.1");
await once(server, "listening");
const { status } = await fetch("http://127.0.0.1:" + (server.address() as AddressInfo).port + "/shop/");
server.close();
await shop.close();
const files = { "main.qwe": "print(nothing)" };
// @ts-expect-error: a diagnostic's line is a number
const line: string = check({ files })[0].line;
console.log(status, line, compile({ files }).javascript, (await runExample({ source: "print(6 * 7)" })).output);
`;

/** A TypeScript program that uses both entry points compiles, runs, and ends by itself. */
async function expectImportable(folder: string) {
  writeFileSync(join(folder, "consumer.mts"), CONSUMER);
  const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
  await run(folder, join(ROOT, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", ...types, "consumer.mts");
  expect(await run(folder, "node", "consumer.mjs", programFolder({ "main.qwe": APP }))).toBe("200 1 null 42\n");
}

async function installLocally(name: string, from: string) {
  const folder = join(place, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  await run(folder, "npm", "install", from);
  return folder;
}

test("a local install from the tarball works, and holds no site or tests", { timeout: INSTALL_MS }, async () => {
  const folder = await installLocally("local", tarball);
  await expectWorking(join(folder, "node_modules/.bin/quillo"));
  const installed = join(folder, "node_modules/quillo");
  expect(readdirSync(installed).sort()).toEqual([
    "CHANGELOG.md",
    "LICENSE",
    "README.md",
    "dist",
    "package.json",
    "site",
  ]);
  await expectImportable(folder);
  expect(readdirSync(join(installed, "site"))).toEqual(["grammar"]);
  expect(
    readdirSync(join(folder, "node_modules")).filter((name) => /astro|codemirror|quickjs|vite|esbuild/.test(name)),
  ).toEqual([]);
});

test("a global install from the tarball works", { timeout: INSTALL_MS }, async () => {
  await run(place, "npm", "install", "--global", "--prefix", join(place, "global"), tarball);
  await expectWorking(join(place, "global/bin/quillo"));
});

test("a local install from a git URL works", { timeout: INSTALL_MS }, async () => {
  const folder = await installLocally("from-git", `git+${pathToFileURL(source)}`);
  await expectWorking(join(folder, "node_modules/.bin/quillo"));
});

test("a global install from a git URL works", { timeout: INSTALL_MS }, async () => {
  await run(
    place,
    "npm",
    "install",
    "--global",
    "--install-links",
    "--prefix",
    join(place, "global-git"),
    `git+${pathToFileURL(source)}`,
  );
  await expectWorking(join(place, "global-git/bin/quillo"));
});
