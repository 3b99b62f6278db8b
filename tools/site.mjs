//   node tools/site.mjs build             the runtime and the site
//   node tools/site.mjs start [FLAG...]   builds them if they are stale, then runs site/server/ with those flags

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const SOURCES = ["runtime", "site", "content", "tools", "astro.config.mjs", "package-lock.json"];
const NOT_SOURCES = [join("site", "dist"), join("site", "server"), join("tools", "bench")];
const BUILD_SETTINGS = ["SITE_URL", "SITE_BASE", "SITE_EDIT_URL", "SITE_COMMUNITY", "SITE_PAGES"];

/** A program may read only its own folder, so the server gets a copy of the site. */
const SERVED = "site/server/public";
const STAMP = `${SERVED}/.built-from`;

function filesAt(path) {
  if (NOT_SOURCES.includes(path)) return [];
  return statSync(path).isDirectory()
    ? readdirSync(path)
        .sort()
        .flatMap((name) => filesAt(join(path, name)))
    : [path];
}

function fingerprint() {
  const hash = createHash("sha256").update(JSON.stringify(BUILD_SETTINGS.map((name) => process.env[name])));
  for (const path of SOURCES.flatMap(filesAt)) hash.update(`\0${path}\0`).update(readFileSync(path));
  return hash.digest("hex");
}

function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

/** The install steps link to this, so a reader gets the very release that the site describes. */
function addPackage() {
  const { name, version } = JSON.parse(readFileSync("package.json", "utf8"));
  run("npm pack --ignore-scripts --silent --pack-destination site/dist");
  renameSync(`site/dist/${name}-${version}.tgz`, "site/dist/quillo.tgz");
}

function build(sources) {
  run("npm run build:runtime && npm run build:site");
  addPackage();
  rmSync(SERVED, { recursive: true, force: true });
  cpSync("site/dist", SERVED, { recursive: true });
  writeFileSync(STAMP, sources);
}

async function start(sources, flags) {
  if (!existsSync(STAMP) || readFileSync(STAMP, "utf8") !== sources) build(sources);
  else if (!existsSync("dist/quillo.cjs")) run("npm run build:runtime");

  const base = (process.env.SITE_BASE ?? "").replace(/^\/+|\/+$/g, "");
  const options = ["--port", process.env.PORT || "4321", ...(base ? ["--base", `/${base}`] : [])];
  // The command runs in this process, so that a signal to `npm start` reaches the server.
  process.argv.splice(2, Infinity, "run", "site/server", ...options, ...flags);
  await import("../dist/quillo.cjs");
}

const [command, ...flags] = process.argv.slice(2);
await { build, start }[command](fingerprint(), flags);
