// Installs Quillo as a user would, with no flags, by the Node and npm on PATH, and uses what was installed.
//   node tools/smoke-install.mjs

import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const place = mkdtempSync(join(tmpdir(), "quillo-smoke-"));
process.on("exit", () => rmSync(place, { recursive: true, force: true, maxRetries: 5 }));

const run = (cwd, command) => execSync(command, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();

const PROGRAM = `db.open("till.db")
db.exec("create table if not exists sales (price decimal(8,2))")?
db.exec("insert into sales values (?), (?)", 0.10m, 0.70m)?
print(db.one("select sum(price) as total from sales")?.total)
`;

function expectDatabaseToWork(folder) {
  writeFileSync(join(folder, "till.qwe"), PROGRAM);
  assert.equal(run(folder, "npx quillo run till.qwe"), "0.80");
}

/** An editor keeps the pipe open, so the server must answer and exit without an end of input. */
async function expectLanguageServerToExit(command) {
  const server = spawn(process.execPath, [command, "lsp"], { stdio: ["pipe", "pipe", "inherit"], timeout: 60_000 });
  const send = (message) => {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    server.stdin.write(`Content-Length: ${body.length}\r\n\r\n${body}`);
  };
  send({ id: 1, method: "initialize", params: { processId: null, rootUri: null, capabilities: {} } });
  await once(server.stdout, "data");
  server.stdout.resume();
  send({ id: 2, method: "shutdown" });
  send({ method: "exit" });
  assert.deepEqual(await once(server, "exit"), [0, null]);
}

console.log(`Node ${process.version}, npm ${run(root, "npm --version")}`);

const checkout = join(place, "checkout");
for (const file of run(root, "git ls-files -z --cached --others --exclude-standard").split("\0")) {
  if (file && existsSync(join(root, file))) cpSync(join(root, file), join(checkout, file));
}
run(checkout, "npm ci");
expectDatabaseToWork(checkout);
console.log("ok: npm ci in a checkout");

const project = join(place, "project");
mkdirSync(project);
writeFileSync(join(project, "package.json"), "{}");
run(project, `npm install "${join(checkout, run(checkout, "npm pack --silent"))}"`);
expectDatabaseToWork(project);
run(project, "npx quillo new fresh");
// As its Dockerfile does, from the tarball that the new app was given.
run(join(project, "fresh"), "npm install --omit=dev");
assert.match(run(join(project, "fresh"), "npm test"), /[1-9]\d* passed, 0 failed/);
await expectLanguageServerToExit(join(project, "node_modules/quillo/dist/quillo.cjs"));
console.log("ok: the tarball, a new project's tests, and the language server");
