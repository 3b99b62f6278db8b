import { afterAll, beforeAll, describe, expect } from "vitest";
import { runSource } from "../support/in-process.ts";
import { type Postgres, startPostgres } from "../support/postgres.ts";

type Files = Record<string, string>;

export interface Engine {
  readonly name: "SQLite" | "PostgreSQL";
  /** The target of a new, empty database. */
  target(): string;
  /** The same for a database for each tenant. */
  tenantTarget(): string;
  /** The type of a key that counts up by itself. */
  readonly serial: string;
  /** Runs a script on a new database. The line that opens it adds no line number. */
  run(source: string, files?: Files): ReturnType<typeof runSource>;
  /** The lines that such a script prints. It must not fail. */
  lines(source: string, files?: Files): Promise<string[]>;
}

export async function linesOf(source: string, files?: Files): Promise<string[]> {
  const { failed, printed, logged } = await runSource(source, files);
  expect(failed, logged).toBe(false);
  return printed.trimEnd().split("\n");
}

export async function failureOf(source: string, files?: Files): Promise<string> {
  const { failed, logged, printed } = await runSource(source, files);
  expect(failed, printed).toBe(true);
  return logged;
}

function engine(parts: Pick<Engine, "name" | "target" | "tenantTarget" | "serial">): Engine {
  const opening = () => `db.open("${parts.target()}"); `;
  return {
    ...parts,
    run: (source, files) => runSource(opening() + source, files),
    lines: (source, files) => linesOf(opening() + source, files),
  };
}

export const sqlite = engine({
  name: "SQLite",
  target: () => "app.db",
  tenantTarget: () => "orgs/{tenant}.db",
  serial: "integer primary key",
});

/** Starts a server for the test file that calls it. Each script gets a schema of its own. */
export function usePostgres(): Engine & { url(): string; server(): Postgres } {
  let server: Postgres;
  let url: string;
  let schemas = 0;
  beforeAll(async () => {
    server = await startPostgres();
    url = await server.newDatabase();
  });
  afterAll(() => server?.close());
  const target = () => `${url}${url.includes("?") ? "&" : "?"}schema=s${++schemas}`;
  return {
    ...engine({ name: "PostgreSQL", target, tenantTarget: () => `${target()}_{tenant}`, serial: "serial primary key" }),
    url: () => url,
    server: () => server,
  };
}

export function onBothEngines(suite: (engine: Engine) => void): void {
  describe("SQLite", () => suite(sqlite));
  describe("PostgreSQL", () => suite(usePostgres()));
}
