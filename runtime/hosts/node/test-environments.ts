// The environments in which examples and tests run on Node.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { driverError, type SqliteHost } from "../../context/host-database.ts";
import { getOrAdd } from "../../context/maps.ts";
import { Clock, START_OF_EXAMPLES } from "../../testing/clock.ts";
import { EXAMPLE_CALL_DEPTH, type Example, exampleFiles } from "../../testing/example.ts";
import { MemoryFolder } from "../../testing/memory-folder.ts";
import { SEED_OF_EXAMPLES, seededRandom } from "../../testing/seeded-random.ts";
import { type RealHost, refusePostgres } from "../../testing/simulated-host.ts";
import { sqliteInFolder } from "../../testing/sqlite-in-folder.ts";
import type { TestEnvironment } from "../../testing/stage.ts";
import { parseEnvFile } from "../common/env-file.ts";
import { createNodeHost } from "./host.ts";
import { createSqliteHost } from "./sqlite-host.ts";
import { TestDatabases } from "./test-databases.ts";

/** A temporary folder, a simulated clock, and SQLite that uses both. */
function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "quillo-"));
  const clock = new Clock(START_OF_EXAMPLES, setImmediate);
  const sqlite = createSqliteHost(folder, {
    now: () => clock.now,
    randomBytes: seededRandom(SEED_OF_EXAMPLES).randomBytes,
    standStillFor: (work) => clock.standStillFor(work),
  });
  const clear = () => rmSync(folder, { recursive: true, force: true });
  return { folder, clock, seed: SEED_OF_EXAMPLES, sqlite, clear };
}

/** Real files in a temporary folder, and otherwise no more than the sandbox has. */
export function exampleEnvironment(example: Example): TestEnvironment {
  const { folder, sqlite, ...environment } = scratch();
  for (const [path, text] of exampleFiles(example)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const variables = parseEnvFile(example.files[".env"] ?? "");
  const host: RealHost = {
    ...createNodeHost({ folder }),
    sqlite,
    connectPostgres: refusePostgres,
    env: (name) => variables.get(name),
    maxCallDepth: EXAMPLE_CALL_DEPTH,
    monotonic: () => 0,
  };
  return { ...environment, host };
}

/** The statements that name a file themselves. */
const NAMES_A_FILE = /^(\s|--.*|\/\*[\s\S]*?\*\/)*(attach\b|vacuum\b[\s\S]*\binto\b)/i;

/** Gives each path a file of its own in the scratch folder, wherever the path leads. */
function scratchStore(sqlite: SqliteHost): Pick<SqliteHost, "open" | "remove"> {
  const names = new Map<string, string>();
  const nameOf = (path: string) => getOrAdd(names, path, () => `${names.size}.db`);
  return {
    remove: (path) => sqlite.remove(nameOf(path)),
    open(path) {
      const connection = sqlite.open(path === null ? null : nameOf(path));
      const prepare = (sql: string) => {
        if (!NAMES_A_FILE.test(sql)) return connection.prepare(sql);
        throw driverError("a test cannot use `attach` or `vacuum into`, which could reach real data", "SQLITE_AUTH");
      };
      return { ...connection, prepare };
    },
  };
}

/** The program's folder as it is, but with nothing that the test does reaching it or any real database. */
export function testEnvironment(programFolder: string, postgresServer?: string): TestEnvironment {
  const { sqlite, clock, seed, clear } = scratch();
  const real = createNodeHost({ folder: programFolder });
  const folder = new MemoryFolder({ decodeUtf8: real.decodeUtf8, now: () => clock.now }, real);
  const databases = new TestDatabases(real, postgresServer);
  const host: RealHost = {
    ...real,
    ...folder.files,
    sqlite: sqliteInFolder(folder, scratchStore(sqlite)),
    connectPostgres: (_url, events) => databases.connect(events),
    env: (name) => (name === "QUILLO_SECRET" ? undefined : real.env(name)),
  };
  return {
    host,
    clock,
    seed,
    rewriteDatabase: (target) => databases.standIn(target),
    clear: () => databases.drop().finally(clear),
  };
}
