import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { install } from "./postgres.ts";
import { programFolder } from "./quillo.ts";

const env = { ...process.env, PATH: `${process.env.PATH}${delimiter}/usr/sbin` };

/** The block of the guide to deploying, on loopback and without TLS. */
function guideBlock(port: number, upstreamPort: number): string {
  const guide = readFileSync(new URL("../../content/guides/deploying.md", import.meta.url), "utf8");
  return guide
    .split("```nginx\n")[1]
    .split("```")[0]
    .replace(/listen .*/, `listen 127.0.0.1:${port};`)
    .replace(/^ *ssl_.*\n/gm, "")
    .replaceAll("127.0.0.1:8080", `127.0.0.1:${upstreamPort}`);
}

/** Runs nginx in front of a server until the test ends. */
export async function startNginx(port: number, upstreamPort: number): Promise<void> {
  if (spawnSync("nginx", ["-v"], { env }).error) await install("nginx-light", "install nginx");
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  const http = `access_log off; ${temporary.join(" ")}\n${guideBlock(port, upstreamPort)}`;
  const folder = programFolder({
    "nginx.conf": `daemon off; master_process off; pid nginx.pid; events {}\nhttp { ${http} }`,
  });
  chmodSync(folder, 0o755);
  const args = ["-p", folder, "-c", join(folder, "nginx.conf"), "-e", "stderr"];
  const nginx = spawn("nginx", args, { env, stdio: ["ignore", "ignore", "inherit"] });
  const closed = once(nginx, "close");
  onTestFinished(async () => {
    nginx.kill("SIGKILL");
    await closed;
    rmSync(folder, { recursive: true, force: true });
  });
  await vi.waitFor(() => fetch(`http://127.0.0.1:${port}/_quillo/health`), 20_000);
}
