import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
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

async function programsFolder(): Promise<string> {
  if (!findPrograms()) {
    const install = "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y postgresql";
    // Test files run side by side, and only one may use apt at a time.
    const command = ["flock", join(tmpdir(), "quillo-apt.lock"), "sh", "-c", install];
    await (isRoot ? run(command[0], command.slice(1)) : run("sudo", ["-n", ...command])).catch((error) => {
      throw new Error(`The tests need PostgreSQL: install it, or set TEST_DATABASE_URL.\n${error.message}`);
    });
  }
  return findPrograms() as string;
}

function freePort(): Promise<number> {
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
  // PostgreSQL refuses to run as root.
  const idOf = async (flag: string) => Number((await run("id", [flag, "nobody"])).stdout);
  const user = isRoot ? { uid: await idOf("-u"), gid: await idOf("-g") } : undefined;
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
