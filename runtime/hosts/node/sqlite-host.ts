import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import {
  driverError,
  type SqliteConnection,
  type SqliteHelpers,
  type SqliteHost,
} from "../../context/host-database.ts";
import { pinnedSqlFunctions } from "../common/pinned-sql-functions.ts";
import { realPath } from "./paths.ts";
import { commitAfterBatch, endSnapshots } from "./request-batch.ts";
import { NativeConnection, plainEvaluator } from "./sqlite-connection.ts";
import { helperPool } from "./sqlite-helper-pool.ts";
import { SharedSnapshot } from "./sqlite-snapshot.ts";

/** A test's clock and random numbers, which replace the real ones. */
export interface Simulation {
  now(): number;
  randomBytes(count: number): Uint8Array;
  /** Keeps the simulated time from passing while real work is under way. */
  standStillFor<T>(work: Promise<T>): Promise<T>;
}

const evaluate = plainEvaluator();
const realBytes = (count: number) => new Uint8Array(randomBytes(count));

/** The folders of the databases that have moved out of memory. */
const temporaryFolders = new Set<string>();

function removeTemporary(folder: string): void {
  temporaryFolders.delete(folder);
  try {
    fs.rmSync(folder, { recursive: true, force: true });
  } catch {
    // Windows cannot remove a file that a helper still has open. It then stays in the system's temporary folder.
  }
}

process.once("exit", () => temporaryFolders.forEach(removeTemporary));

let connections = 0;

class NodeConnection implements SqliteConnection, SqliteHelpers {
  private readonly id = ++connections;
  private native: NativeConnection;
  /** Null for a database in memory, which takes no locks. */
  private snapshot: SharedSnapshot | null = null;
  private temporaryFolder: string | null = null;
  /** The random bytes that the statement being recorded has drawn. */
  private draws: Uint8Array[] | null = null;
  private recordsDraws = false;
  readonly helpers: SqliteHelpers = this;

  constructor(
    private path: string | null,
    private readonly simulation?: Simulation,
  ) {
    this.native = this.open();
  }

  private open(): NativeConnection {
    const native = new NativeConnection(this.path ?? ":memory:");
    if (this.path !== null) this.snapshot = new SharedSnapshot(native);
    this.recordsDraws = this.simulation !== undefined;
    if (this.simulation) native.define(this.pinnedFunctions());
    return native;
  }

  private readonly now = () => this.simulation?.now() ?? Date.now();

  private pinnedFunctions() {
    const draw = (count: number) => {
      const bytes = this.simulation?.randomBytes(count) ?? realBytes(count);
      this.draws?.push(bytes);
      return bytes;
    };
    return pinnedSqlFunctions({ now: this.now, randomBytes: draw, evaluate });
  }

  readonly prepare = (sql: string) => (this.snapshot ?? this.native).prepare(sql);
  readonly inTransaction = () => !this.snapshot?.isOpen && this.native.inTransaction();

  readonly close = () => {
    endSnapshots();
    helperPool.forget(this.id);
    this.native.close();
    if (this.temporaryFolder !== null) removeTemporary(this.temporaryFolder);
  };

  recordChance(draws: boolean) {
    // SQLite's own functions are quicker, so they are replaced only once a statement needs it.
    if (draws && !this.recordsDraws) {
      const functions = this.pinnedFunctions().filter(({ name }) => name.startsWith("random"));
      // Define them twice: prepared statements notice a change only to a function that is not built in.
      this.native.define([...functions, ...functions]);
      this.recordsDraws = true;
    }
    const chance = { now: this.now(), draws: [] };
    this.draws = chance.draws;
    return () => {
      this.draws = null;
      return chance;
    };
  }

  moveToFile(): boolean {
    if (this.path !== null) return false;
    const folder = fs.mkdtempSync(join(tmpdir(), "quillo-memory-"));
    temporaryFolders.add(folder);
    const path = join(folder, "memory.db");
    fs.writeFileSync(path, this.native.database.serialize());
    this.native.close();
    [this.path, this.temporaryFolder] = [path, folder];
    this.native = this.open();
    this.native.database.exec("pragma synchronous = off; pragma journal_mode = wal");
    return true;
  }

  async borrow({ settings, replaysChance }: Parameters<SqliteHelpers["borrow"]>[0]) {
    const { simulation } = this;
    const waitFor = <T>(work: Promise<T>) => simulation?.standStillFor(work) ?? work;
    const helper = await waitFor(helperPool.borrow());
    const database = () => ({
      id: this.id,
      path: this.path as string,
      settings: this.temporaryFolder === null ? settings : [...settings, "pragma synchronous = off"],
      isPinned: replaysChance || simulation !== undefined,
    });
    return {
      get inTransaction() {
        return helper.inTransaction;
      },
      send: (steps: readonly unknown[], limitMs: number) => {
        const simulated = simulation && {
          now: simulation.now(),
          seed: new DataView(simulation.randomBytes(4).buffer).getUint32(0),
        };
        return waitFor(helper.send({ database: database(), steps, simulated }, limitMs));
      },
      release: () => helperPool.release(helper),
    };
  }
}

function create(path: string): boolean {
  try {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.closeSync(fs.openSync(path, "wx"));
    return true;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === "EEXIST" && syscall === "open") return false;
    throw driverError(`the database file cannot be made (${code})`, "SQLITE_CANTOPEN");
  }
}

export function createSqliteHost(folder: string, simulation?: Simulation): SqliteHost {
  const at = (path: string) => resolve(folder, path);
  return {
    open: (path) => new NodeConnection(path === null ? null : at(path), simulation),
    // In a test, each write commits by itself, so that work interleaves as it does in the sandbox.
    afterThisTurn: simulation ? undefined : commitAfterBatch,
    identify: (path) => realPath(at(path)) ?? at(path),
    exists: (path) => fs.existsSync(at(path)),
    create: (path) => create(at(path)),
    remove(path) {
      for (const suffix of ["-wal", "-shm", "-journal", ""]) fs.rmSync(at(path) + suffix, { force: true });
    },
  };
}
