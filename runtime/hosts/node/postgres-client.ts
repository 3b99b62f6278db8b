import { randomBytes } from "node:crypto";
import { connect as connectSocket } from "node:net";
import pg from "pg";
import QuickLRU from "quick-lru";
import {
  driverError,
  type PostgresClient,
  type PostgresEvents,
  type PostgresQuery,
  type PostgresResult,
} from "../../context/host-database.ts";
import { mayFollowSchemaChange } from "../../db/postgres/errors.ts";
import { RoundTrip, type Wire } from "./postgres-round-trip.ts";
import { MAX_DELAY_MS } from "./timer-limit.ts";

// pg's public calls cannot send several statements in one round trip, describe one, or stop a result that is too large.
// So this file writes to pg's connection itself, and package.json pins pg to the exact version that it was tested with.

/** The cache keeps between this many prepared statements and twice as many. */
const MAX_PREPARED = 256;

type NativeClient = pg.Client & { processID: number; secretKey: number; ref(): void; unref(): void };

/** Only a server's own error has an SQLSTATE. Node's errors have codes too, and some have no message. */
export function withSqlStateOnly(error: Error & { code?: string }): Error {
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
  private trip: RoundTrip | null = null;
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
        reject(driverError(message, code));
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
        this.forget(mayFollowSchemaChange(code) ? queries.map(keyOf) : fresh);
        if (code === "" || /^(08(?!P01)|57P)/.test(code) || severity === "FATAL") this.lose();
        reject(withSqlStateOnly(error));
      };
      const submit = () => {
        this.trip = trip;
        this.write(queries, fresh);
      };
      const trip: RoundTrip = new RoundTrip(queries, submit, succeed, refuse, onTooLarge);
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
