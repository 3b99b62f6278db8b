import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { getHeapStatistics } from "node:v8";
import { driverError, type SqliteCell } from "../../context/host-database.ts";
import { WAIT_LIMIT_MS } from "../../db/driver.ts";
import { type FromHelper, type HelperRequest, type ToHelper, tooManyRows } from "./sqlite-helper-messages.ts";
import { MAX_DELAY_MS } from "./timer-limit.ts";

// better-sqlite3 cannot interrupt a statement, and a thread cannot be ended inside one. A process can, so statements
// that may be slow run in helper processes, which are started when they are first needed.

const MAX_HELPERS = Math.max(8, availableParallelism());

/**
 * Another helper is started only once all have been busy for this long, since most statements end before a new one
 * would be ready.
 */
const BUSY_BEFORE_GROWING_MS = 20;
const IDLE_BEFORE_ENDING_MS = 30_000;

/** The share of the heap that one result may take. All the results on their way may take twice that. */
const maxResultBytes = () => getHeapStatistics().heap_size_limit / 8;
let bytesOnTheirWay = 0;

interface Answer {
  readonly result: unknown;
  readonly ms: number;
}

class HelperProcess {
  inTransaction = false;
  isAlive = true;
  readonly ready: Promise<unknown>;
  private readonly child: ChildProcess;
  private call: { resolve(answer: Answer): void; reject(error: Error): void } | null = null;
  private rows: SqliteCell[][] = [];
  private bytes = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly onEnd: () => void) {
    const require = createRequire(import.meta.url);
    this.child = fork(require.resolve("#sqlite-helper"), {
      execArgv: [],
      serialization: "advanced",
      // Standard output may be a protocol's channel, as under `quillo mcp`.
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.ready = new Promise((resolve, reject) => {
      this.call = { resolve, reject };
    });
    const lost = (reason: unknown) =>
      this.end(driverError(`SQLite's helper process ended (${reason})`, "SQLITE_IOERR"));
    this.child.on("message", (message: FromHelper) => this.receive(message));
    this.child.on("error", (error) => lost(error.message));
    this.child.on("exit", (status, signal) => lost(signal ?? status));
  }

  send(request: HelperRequest, limitMs: number): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (!this.isAlive) throw driverError("SQLite's helper process has ended", "SQLITE_IOERR");
      this.call = { resolve, reject };
      this.keepAlive(true);
      this.post({ ...request, maxBytes: maxResultBytes() });
      if (limitMs > MAX_DELAY_MS) return;
      const { call } = this;
      const stop = () => this.call === call && this.end(driverError("interrupted", "SQLITE_INTERRUPT"));
      // If the serving thread was held up meanwhile, the answer may be waiting to be read.
      this.timer = setTimeout(() => setImmediate(stop), limitMs);
    });
  }

  post(message: ToHelper): void {
    if (this.isAlive) this.child.send(message);
  }

  private keepAlive(isBusy: boolean): void {
    for (const handle of [this.child, this.child.channel]) handle?.[isBusy ? "ref" : "unref"]();
  }

  private receive(message: FromHelper): void {
    if (!this.isAlive) return;
    if (message.kind === "rows") {
      for (const row of message.rows) this.rows.push(row);
      this.bytes += message.bytes;
      bytesOnTheirWay += message.bytes;
      if (bytesOnTheirWay > 2 * maxResultBytes()) this.end(tooManyRows(this.bytes));
      return;
    }
    const { rows } = this;
    const call = this.finishCall();
    this.inTransaction = message.kind !== "ready" && message.inTransaction;
    if (message.kind === "refused") call?.reject(driverError(message.error.message, message.error.code));
    else if (message.kind === "ready") call?.resolve({ result: null, ms: 0 });
    else call?.resolve({ result: { ...message.result, rows: rows.concat(message.result.rows) }, ms: message.ms });
  }

  private finishCall() {
    const { call } = this;
    clearTimeout(this.timer);
    bytesOnTheirWay -= this.bytes;
    [this.call, this.rows, this.bytes] = [null, [], 0];
    this.keepAlive(false);
    return call;
  }

  /** SQLite undoes whatever the process had not committed. */
  end(reason = driverError("the statement was abandoned")): void {
    if (!this.isAlive) return;
    this.isAlive = false;
    this.inTransaction = false;
    // An idle helper closes its files properly.
    if (this.call === null && this.child.connected) this.child.disconnect();
    else this.child.kill("SIGKILL");
    this.finishCall()?.reject(reason);
    this.onEnd();
  }
}

interface Waiter {
  resolve(helper: HelperProcess): void;
  reject(error: unknown): void;
  readonly since: number;
}

class HelperPool {
  private readonly all = new Set<HelperProcess>();
  /** Idle helpers, the most recently used last. Those are reused first, so that spare ones stay idle and are ended. */
  private idle: { helper: HelperProcess; since: number }[] = [];
  private readonly waiters: Waiter[] = [];
  private isStarting = false;
  private watch: NodeJS.Timeout | null = null;
  private sweep: NodeJS.Timeout | null = null;

  borrow(): Promise<HelperProcess> {
    const free = this.idle.pop();
    if (free) return Promise.resolve(free.helper);
    return new Promise((resolve, reject) => {
      this.waiters.push({ resolve, reject, since: performance.now() });
      this.watch ??= setInterval(() => this.attendToWaiters(), BUSY_BEFORE_GROWING_MS / 2);
      if (this.all.size === 0) this.start();
    });
  }

  release(helper: HelperProcess): void {
    if (helper.inTransaction) helper.end();
    if (!helper.isAlive) return;
    const waiter = this.waiters.shift();
    if (waiter) waiter.resolve(helper);
    else this.idle.push({ helper, since: performance.now() });
    this.sweep ??= setInterval(() => this.endIdle(), IDLE_BEFORE_ENDING_MS / 2).unref();
  }

  /** Has every helper close its connection to a database. */
  forget(id: number): void {
    for (const helper of this.all) helper.post({ forget: id });
  }

  private attendToWaiters(): void {
    const now = performance.now();
    while (this.waiters.length > 0 && now - this.waiters[0].since > WAIT_LIMIT_MS && this.all.size >= MAX_HELPERS) {
      const message = `the database is busy: ${MAX_HELPERS} slow statements have been running for over 5 s`;
      this.waiters.shift()?.reject(driverError(message, "SQLITE_BUSY"));
    }
    if (this.waiters.length === 0) {
      clearInterval(this.watch as NodeJS.Timeout);
      this.watch = null;
    } else if (now - this.waiters[0].since >= BUSY_BEFORE_GROWING_MS) this.start();
  }

  private start(): void {
    if (this.isStarting || this.all.size >= MAX_HELPERS) return;
    const failed = (error: unknown) => {
      this.isStarting = false;
      this.waiters.shift()?.reject(error);
    };
    try {
      const helper: HelperProcess = new HelperProcess(() => {
        this.all.delete(helper);
        this.idle = this.idle.filter((each) => each.helper !== helper);
      });
      this.all.add(helper);
      this.isStarting = true;
      helper.ready.then(() => {
        this.isStarting = false;
        this.release(helper);
      }, failed);
    } catch (error) {
      failed(error);
    }
  }

  private endIdle(): void {
    for (const { helper, since } of this.idle) if (performance.now() - since > IDLE_BEFORE_ENDING_MS) helper.end();
  }
}

export const helperPool = new HelperPool();
