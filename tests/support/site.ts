import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Runs `npm start` on a free port, with databases of its own. The first call builds the site. */
export async function startSite(settings: Record<string, string> = {}) {
  const data = mkdtempSync(join(tmpdir(), "quillo-site-"));
  const env = {
    ...process.env,
    PORT: "0",
    DATABASE_URL: join(data, "threads.db"),
    QUILLO_SYSTEM_DB: join(data, "system.db"),
    QUILLO_SECRET: "a secret that only the tests of the site use",
    ...settings,
  };
  // In a process group of its own, so that npm and the server under it are stopped together.
  const server = spawn("npm", ["start"], { cwd: ROOT, env, detached: true });
  const closed = once(server, "close");
  let log = "";
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        log += chunk;
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(String(chunk))?.[1];
        if (address) resolve(address);
      });
    }
    void closed.then(() => reject(new Error(`npm start ended:\n${log.slice(-5000)}`)));
  });
  const stop = async () => {
    process.kill(-(server.pid as number), "SIGTERM");
    await closed;
    rmSync(data, { recursive: true, force: true });
  };
  return { url, stop };
}
