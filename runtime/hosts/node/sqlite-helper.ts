// The entry of a helper process, which runs the SQLite statements that may be slow. See sqlite-helper-pool.ts.

import { randomBytes } from "node:crypto";
import { Worker } from "node:worker_threads";
import QuickLRU from "quick-lru";
import type { Chance, DriverError, SqliteCell } from "../../context/host-database.ts";
import { getOrAdd } from "../../context/maps.ts";
import { EMPTY_REPLY, type Reply, SqliteHandle } from "../../db/sqlite/handle.ts";
import { runStep, type Step } from "../../db/sqlite/helper-protocol.ts";
import { seededRandom } from "../../testing/seeded-random.ts";
import { pinnedSqlFunctions } from "../common/pinned-sql-functions.ts";
import { loadBetterSqlite } from "./better-sqlite.ts";
import { NativeConnection, plainEvaluator } from "./sqlite-connection.ts";
import {
  type FromHelper,
  type HelperDatabase,
  type HelperRequest,
  type ToHelper,
  tooManyRows,
} from "./sqlite-helper-messages.ts";

const MAX_CONNECTIONS = 8;
const BYTES_IN_A_PART = 256 * 1024;

/** About what the server's heap spends on a row and on a cell, first as an array and then as a map. */
const ROW_BYTES = 80;
const CELL_BYTES = 40;

const sizeOf = (row: readonly SqliteCell[]) =>
  row.reduce((bytes: number, cell) => bytes + CELL_BYTES + ((cell as string | null)?.length ?? 0), ROW_BYTES);

/** The size of the running step's result so far, its limit, and where its time and random numbers come from. */
let current: { bytes: number; maxBytes: number; chance?: Chance; draw(count: number): Uint8Array; now?: number };

function countRow(row: SqliteCell[]): void {
  current.bytes += sizeOf(row);
  if (current.bytes > current.maxBytes) throw tooManyRows(current.maxBytes);
}

const pinnedFunctions = pinnedSqlFunctions({
  now: () => current.chance?.now ?? current.now ?? Date.now(),
  randomBytes: (count) => new Uint8Array(current.chance?.draws.pop() ?? current.draw(count)),
  evaluate: plainEvaluator(),
});

const handles = new QuickLRU<string, SqliteHandle>({
  maxSize: MAX_CONNECTIONS,
  onEviction: (_, handle) => handle.native.close(),
});

function open({ path, settings, isPinned }: HelperDatabase): SqliteHandle {
  const native = new NativeConnection(path, countRow, { mustExist: true });
  if (isPinned) native.define(pinnedFunctions);
  for (const sql of settings) native.database.exec(sql);
  return new SqliteHandle(native, true);
}

const handleFor = (database: HelperDatabase): SqliteHandle =>
  getOrAdd(handles, `${database.id} ${database.isPinned} ${database.settings}`, () => open(database));

function close(isWanted: (key: string) => boolean): void {
  for (const [key, handle] of [...handles]) {
    if (!isWanted(key)) continue;
    handles.delete(key);
    handle.native.close();
  }
}

const send = (message: FromHelper) => new Promise((resolve) => process.send?.(message, resolve));

async function sendReply(reply: Reply, ms: number, inTransaction: boolean): Promise<void> {
  let [start, bytes] = [0, 0];
  for (const [index, row] of reply.rows.entries()) {
    bytes += sizeOf(row);
    if (bytes < BYTES_IN_A_PART) continue;
    await send({ kind: "rows", rows: reply.rows.slice(start, index + 1), bytes });
    [start, bytes] = [index + 1, 0];
  }
  await send({ kind: "done", result: { ...reply, rows: reply.rows.slice(start) }, ms, inTransaction });
}

function answer({ database, steps, simulated }: HelperRequest, maxBytes: number): Promise<unknown> {
  const draw = simulated ? seededRandom(simulated.seed).randomBytes : randomBytes;
  let handle: SqliteHandle | undefined;
  try {
    handle = handleFor(database);
    const start = performance.now();
    let reply = EMPTY_REPLY;
    for (const step of steps as Step[]) {
      step.chance?.draws.reverse();
      current = { bytes: 0, maxBytes, chance: step.chance, draw, now: simulated?.now };
      try {
        reply = runStep(handle, step);
      } catch (error) {
        if (!step.isRefused || !handle.native.inTransaction()) throw error;
      }
    }
    return sendReply(reply, performance.now() - start, handle.native.inTransaction());
  } catch (error) {
    const { message, code } = error as DriverError;
    return send({ kind: "refused", error: { message, code }, inTransaction: handle?.native.inTransaction() ?? false });
  }
}

process.on("message", (message: ToHelper) => {
  if ("forget" in message) close((key) => key.startsWith(`${message.forget} `));
  else void answer(message, message.maxBytes);
});

process.on("disconnect", () => {
  close(() => true);
  process.exit();
});

// Ctrl-C reaches every process of a terminal's group, but the server's last requests still need their answers.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});

// A thread that kills this process if the server dies. The main thread cannot notice that while it is inside a
// statement.
const WATCHDOG = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, "SIGKILL"), 250)`;
new Worker(WATCHDOG, { eval: true }).unref();

loadBetterSqlite();
void send({ kind: "ready" });
