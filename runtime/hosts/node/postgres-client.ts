import { randomBytes } from "node:crypto";
import { connect as connectSocket } from "node:net";
import type { Duplex } from "node:stream";
import pg from "pg";
import QuickLRU from "quick-lru";
import type { PostgresClient, PostgresEvents, PostgresQuery, PostgresResult } from "../../context/host-database.ts";
import { ResultBudget } from "./postgres-result-budget.ts";

// pg's public calls cannot send several statements in one round trip, describe one, or stop a result that is too large.
// So this file writes to pg's connection itself, and package.json pins pg to the exact version that it was tested with.

/** The cache keeps between this many prepared statements and twice as many. */
const MAX_PREPARED = 256;
const MAX_DELAY_MS = 2 ** 31 - 1;

/** The parts of pg's connection that a custom query writes to. Its published types describe them wrongly. */
interface Wire {
  readonly stream: Duplex;
  parse(message: { name: string; text: string; types?: readonly number[] }): void;
  bind(message: { statement: string; values?: readonly (string | null)[] }): void;
  describe(message: { type: "S" | "P"; name: string }): void;
  close(message: { type: "S"; name: string }): void;
  execute(message: { rows: number }): void;
  sync(): void;
  sendCopyFail(reason: string): void;
  on(event: "parameterDescription", listener: (message: { dataTypeIDs: number[] }) => void): void;
}

type NativeClient = pg.Client & { processID: number; secretKey: number; ref(): void; unref(): void };

interface Result extends PostgresResult {
  columns: PostgresResult["columns"];
  rows: (string | null)[][];
  tag: string;
  types: readonly number[];
}

/** Several statements in one round trip, as a custom query of pg's. Cells stay the text that the server sent. */
class Trip {
  readonly results: Result[];
  private readonly budget = new ResultBudget();
  private finished = 0;
  private isOver = false;

  constructor(
    private readonly queries: readonly PostgresQuery[],
    readonly submit: () => void,
    readonly handleReadyForQuery: () => void,
    readonly handleError: (error: Error) => void,
    private readonly onTooLarge: () => void,
  ) {
    this.results = queries.map(() => ({ columns: [], rows: [], tag: "", types: [] }));
  }

  /** A statement that is only described gets no "command complete" message, so its parameter types mark its end. */
  handleParameters(types: readonly number[]): void {
    this.results[this.finished++].types = types;
  }

  handleRowDescription({ fields }: { fields: Result["columns"] }): void {
    const followsTypes = this.queries[this.finished - 1]?.describeOnly;
    this.results[followsTypes ? this.finished - 1 : this.finished].columns = fields;
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    if (this.isOver) return;
    // Dropped rows take no memory, so their bytes go back to the budget.
    if (this.queries[this.finished].dropsRows) this.budget.release();
    else {
      this.results[this.finished].rows.push(fields);
      this.budget.addRow(fields.length);
    }
  }

  /** Bytes are counted as they arrive, since pg gathers a whole row before it tells of one. */
  handleBytes(count: number): void {
    if (this.isOver) return;
    this.budget.addBytes(count);
    if (this.budget.isExceeded) this.onTooLarge();
  }

  end(): void {
    this.isOver = true;
    this.budget.release();
  }

  handleCommandComplete({ text }: { text: string }): void {
    this.results[this.finished++].tag = text;
  }

  handleEmptyQuery(): void {
    this.finished++;
  }

  handlePortalSuspended(): void {
    this.finished++;
  }

  handleCopyInResponse(wire: Wire): void {
    wire.sendCopyFail("`copy from stdin` is not supported: use `db.exec_many`");
    // The server ignored our first Sync message while it waited for COPY data.
    wire.sync();
  }

  handleCopyData(): void {}
}

/** Only a server's own error has an SQLSTATE. Node's errors have codes too, and some have no message. */
export function driverError(error: Error & { code?: string }): Error {
  return error instanceof pg.DatabaseError ? error : new Error(error.message || error.code);
}

export class Client implements PostgresClient {
  readonly processId: number;
  private readonly native: NativeClient;
  private readonly wire: Wire;
  /** The name of each statement that the server holds, by its types and text. */
  private readonly prepared = new QuickLRU<string, string>({
    maxSize: MAX_PREPARED,
    onEviction: (_, name) => this.toClose.push(name),
  });
  private readonly toClose: string[] = [];
  /** A random prefix for statement names, so that no other client of a pooler can run one of ours by mistake. */
  private readonly prefix = `quillo_${randomBytes(6).toString("hex")}_`;
  private names = 0;
  private trip: Trip | null = null;
  private isEnded = false;

  constructor(
    connected: pg.Client,
    private readonly events: PostgresEvents,
  ) {
    const native = connected as NativeClient;
    this.native = native;
    this.processId = native.processID;
    this.wire = native.connection as unknown as Wire;
    this.wire.on("parameterDescription", ({ dataTypeIDs }) => this.trip?.handleParameters(dataTypeIDs));
    this.wire.stream.prependListener("data", (chunk: Buffer) => this.trip?.handleBytes(chunk.length));
    native.on("error", () => this.lose());
    native.on("end", () => this.lose());
    native.on("notification", ({ payload = "" }) => events.onNotification?.(payload));
    native.unref();
  }

  private lose(): void {
    if (this.isEnded) return;
    this.isEnded = true;
    this.wire.stream.destroy();
    this.events.onLost();
  }

  send(queries: readonly PostgresQuery[], timeoutMs: number): Promise<PostgresResult[]> {
    if (this.isEnded) return Promise.reject(new Error("the connection to the database was lost"));
    return new Promise((resolve, reject) => {
      const fresh: string[] = [];
      let isAnswered = false;
      const giveUp = (message: string, code: string) => {
        if (isAnswered) return;
        finish();
        reject(Object.assign(new Error(message), { code }));
        this.cancel();
        this.lose();
      };
      const onTimeout = () => giveUp(`the database gave no answer in ${timeoutMs} ms (see --max-compute)`, "57014");
      const onTooLarge = () =>
        giveUp(
          "the query's result is too large to hold in memory: ask for fewer rows, with `where` or `limit`",
          "54000",
        );
      // The time may have run out only because another request was computing. So let the socket be read once more
      // before giving up.
      const timer = timeoutMs <= MAX_DELAY_MS ? setTimeout(() => setImmediate(onTimeout), timeoutMs) : undefined;
      const finish = () => {
        isAnswered = true;
        clearTimeout(timer);
        trip.end();
        this.native.unref();
      };
      const succeed = () => {
        finish();
        resolve(trip.results);
      };
      const refuse = (error: Error) => {
        finish();
        const { code = "", severity = "" } = error instanceof pg.DatabaseError ? error : {};
        // Statements after the refused one were never prepared, and a change of schema may have outdated any.
        this.forget(/^(0A|22|26|42)/.test(code) ? queries.map(keyOf) : fresh);
        if (code === "" || /^(08(?!P01)|57P)/.test(code) || severity === "FATAL") this.lose();
        reject(driverError(error));
      };
      const submit = () => {
        this.trip = trip;
        this.write(queries, fresh);
      };
      const trip: Trip = new Trip(queries, submit, succeed, refuse, onTooLarge);
      this.native.ref();
      this.native.query(trip);
    });
  }

  private write(queries: readonly PostgresQuery[], fresh: string[]): void {
    const { wire, prepared } = this;
    wire.stream.cork();
    for (const name of this.toClose.splice(0)) wire.close({ type: "S", name });
    for (const query of queries) {
      const key = query.keep ? keyOf(query) : "";
      let name = prepared.get(key);
      if (name === undefined) {
        name = query.keep ? this.prefix + ++this.names : "";
        wire.parse({ name, text: query.sql, types: query.types });
        if (query.keep) {
          prepared.set(key, name);
          fresh.push(key);
        }
      }
      if (query.describeOnly) wire.describe({ type: "S", name });
      else {
        wire.bind({ statement: name, values: query.values });
        wire.describe({ type: "P", name: "" });
        wire.execute({ rows: query.firstOnly ? 1 : 0 });
      }
    }
    wire.sync();
    wire.stream.uncork();
  }

  private forget(keys: readonly string[]): void {
    for (const key of keys) {
      const name = this.prepared.peek(key);
      if (name !== undefined) this.toClose.push(name);
      this.prepared.delete(key);
    }
  }

  /** A server goes on with a statement whose client has gone, unless it is told on another connection. */
  private cancel(): void {
    const { host, port, processID, secretKey } = this.native;
    const request = Buffer.alloc(16);
    for (const [index, word] of [16, 80877102, processID, secretKey].entries()) request.writeInt32BE(word, 4 * index);
    const socket = host.startsWith("/") ? connectSocket(`${host}/.s.PGSQL.${port}`) : connectSocket(port, host);
    socket
      .on("error", () => socket.destroy())
      .unref()
      .end(request);
  }

  async close(): Promise<void> {
    if (this.isEnded) return;
    this.isEnded = true;
    // Send the Terminate message, which keeps the server's log clean. Do not wait for a reply, which may never come.
    void this.native.end();
  }
}

const keyOf = ({ types = [], sql }: PostgresQuery) => (types.length === 0 ? sql : `${types} ${sql}`);
