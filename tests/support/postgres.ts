import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";

const run = promisify(execFile);
const isRoot = process.getuid?.() === 0;

const DEBIAN_FOLDER = "/usr/lib/postgresql";
export const POSTGRES_PASSWORD = "wicker-lantern-7";

function findPrograms(): string | undefined {
  const versions = fs.existsSync(DEBIAN_FOLDER) ? fs.readdirSync(DEBIAN_FOLDER) : [];
  const debian = versions.sort((a, b) => Number(b) - Number(a)).map((version) => join(DEBIAN_FOLDER, version, "bin"));
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...debian];
  return folders.find((folder) => ["initdb", "pg_ctl", "postgres"].every((name) => fs.existsSync(join(folder, name))));
}

export async function install(debianPackage: string, otherwise: string): Promise<void> {
  const script = `apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y ${debianPackage}`;
  // Test files run side by side, and only one may use apt at a time.
  const command = ["flock", join(tmpdir(), "quillo-apt.lock"), "sh", "-c", script];
  await (isRoot ? run(command[0], command.slice(1)) : run("sudo", ["-n", ...command])).catch((error) => {
    throw new Error(`The tests need ${debianPackage}: ${otherwise}.\n${error.message}`);
  });
}

async function programsFolder(): Promise<string> {
  if (!findPrograms()) await install("postgresql", "install it, or set TEST_DATABASE_URL");
  return findPrograms() as string;
}

/** PostgreSQL and PgBouncer refuse to run as root. */
async function unprivilegedUser(): Promise<{ uid: number; gid: number } | undefined> {
  const idOf = async (flag: string) => Number((await run("id", [flag, "nobody"])).stdout);
  return isRoot ? { uid: await idOf("-u"), gid: await idOf("-g") } : undefined;
}

export function freePort(): Promise<number> {
  return new Promise((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address() as { port: number };
      server.close(() => resolve(port));
    });
  });
}

/** Runs SQL on a connection of its own, and gives the rows. */
export async function postgresRows(url: string, sql: string, values?: unknown[]): Promise<any[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

export interface Postgres {
  /** Makes an empty database, and gives its URL. */
  newDatabase(name?: string): Promise<string>;
  /** Removes all that was made. */
  close(): Promise<void>;
}

export interface OwnPostgres extends Postgres {
  readonly dataFolder: string;
  /** As in a crash. */
  stop(): Promise<void>;
  start(): Promise<void>;
}

function databasesOn(serverUrl: string) {
  const made: string[] = [];
  return {
    async newDatabase(name = `quillo_test_${randomBytes(6).toString("hex")}`) {
      await postgresRows(serverUrl, `create database "${name}"`);
      made.push(name);
      return Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href;
    },
    async close() {
      for (const name of made) await postgresRows(serverUrl, `drop database "${name}" with (force)`);
    },
  };
}

/** Always a throwaway server, for tests that stop it or change its settings. */
export async function startOwnPostgres(): Promise<OwnPostgres> {
  const programs = await programsFolder();
  const folder = fs.mkdtempSync(join(tmpdir(), "quillo-postgres-"));
  const dataFolder = join(folder, "data");
  const passwordFile = join(folder, "password");
  fs.writeFileSync(passwordFile, POSTGRES_PASSWORD);
  const user = await unprivilegedUser();
  if (user) for (const path of [folder, passwordFile]) fs.chownSync(path, user.uid, user.gid);
  const call = async (name: string, ...args: string[]) => {
    await run(join(programs, name), ["-D", dataFolder, ...args], { ...user, cwd: folder });
  };

  await call(
    "initdb",
    "-U",
    "quillo",
    "-A",
    "scram-sha-256",
    "--pwfile",
    passwordFile,
    "-E",
    "UTF8",
    "--no-locale",
    "-N",
  );
  const port = await freePort();
  const settings = `-p ${port} -h 127.0.0.1 -k ${folder} -c fsync=off -c shared_buffers=16MB`;
  const start = () => call("pg_ctl", "start", "-w", "-l", join(folder, "log"), "-o", settings);
  const stop = () => call("pg_ctl", "stop", "-w", "-m", "immediate");
  await start();
  return {
    dataFolder,
    newDatabase: databasesOn(`postgres://quillo:${POSTGRES_PASSWORD}@127.0.0.1:${port}/postgres`).newDatabase,
    start,
    stop,
    async close() {
      if (fs.existsSync(join(dataFolder, "postmaster.pid"))) await stop();
      fs.rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** The server at TEST_DATABASE_URL, whose user must be allowed to create databases, or else a throwaway one. */
export async function startPostgres(): Promise<Postgres> {
  const given = process.env.TEST_DATABASE_URL;
  return given ? databasesOn(given) : startOwnPostgres();
}

/** PgBouncer in transaction mode, before the database at `url`, with so few sessions that its clients must share them. */
export async function startPooler(url: string, sessions = 3): Promise<{ url: string; close(): Promise<void> }> {
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  const find = () => folders.map((folder) => join(folder, "pgbouncer")).find((path) => fs.existsSync(path));
  if (!find()) await install("pgbouncer", "install it");
  const server = new URL(url);
  const port = await freePort();
  const folder = fs.mkdtempSync(join(tmpdir(), "quillo-pgbouncer-"));
  fs.chmodSync(folder, 0o755);
  const login = `user=${server.username} password=${decodeURIComponent(server.password) || "unused"}`;
  const settings = [
    "[databases]",
    `* = host=${server.hostname} port=${server.port || 5432} ${login}`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = any",
    "pool_mode = transaction",
    `default_pool_size = ${sessions}`,
  ];
  fs.writeFileSync(join(folder, "pgbouncer.ini"), `${settings.join("\n")}\n`);
  const child = spawn(find() as string, ["pgbouncer.ini"], { ...(await unprivilegedUser()), cwd: folder });
  const exited = once(child, "exit");
  await new Promise((resolve, reject) => {
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
      if (log.includes("process up")) resolve(null);
    });
    void exited.then(() => reject(new Error(`PgBouncer did not start:\n${log}`)));
  });
  return {
    url: Object.assign(new URL(url), { host: `127.0.0.1:${port}`, search: "" }).href,
    async close() {
      child.kill("SIGKILL");
      await exited;
      fs.rmSync(folder, { recursive: true, force: true });
    },
  };
}
