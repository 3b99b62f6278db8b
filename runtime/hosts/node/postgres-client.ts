import { connect as connectSocket } from "node:net";
import pg from "pg";
import type { PostgresClient, PostgresEvents, PostgresQuery, PostgresResult } from "../../context/host-database.ts";
import { postgresConfigs } from "./postgres-config.ts";

const MAX_PREPARED = 256;
const MAX_DELAY_MS = 2 ** 31 - 1;

/** The parts of pg's connection that a custom query writes to. Its published types describe them wrongly. */
interface Wire {
  readonly stream: { cork(): void; uncork(): void; destroy(): void };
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
  private finished = 0;

  constructor(
    queries: readonly PostgresQuery[],
    readonly submit: () => void,
    readonly handleReadyForQuery: () => void,
    readonly handleError: (error: Error) => void,
  ) {
    this.results = queries.map(() => ({ columns: [], rows: [], tag: "", types: [] }));
  }

  /** A statement that is only described sends no completion, so its types stand for one. */
  handleParameters(types: readonly number[]): void {
    this.results[this.finished++].types = types;
  }

  handleRowDescription({ fields }: { fields: Result["columns"] }): void {
    const result = this.results[this.finished];
    if (result) result.columns = fields;
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    this.results[this.finished].rows.push(fields);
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
    // The server ignored the first one while it waited for data.
    wire.sync();
  }

  handleCopyData(): void {}
}

/** Only a server's own error has an SQLSTATE. Node's errors have codes too, and some have no message. */
function driverError(error: Error & { code?: string }): Error {
  return error instanceof pg.DatabaseError ? error : new Error(error.message || error.code);
}

class Client implements PostgresClient {
  private readonly wire: Wire;
  /** The name of each statement that the server holds, by its types and text. */
  private readonly prepared = new Map<string, string>();
  private readonly toClose: string[] = [];
  private names = 0;
  private trip: Trip | null = null;
  private isEnded = false;

  constructor(
    private readonly native: NativeClient,
    private readonly events: PostgresEvents,
  ) {
    this.wire = native.connection as unknown as Wire;
    this.wire.on("parameterDescription", ({ dataTypeIDs }) => this.trip?.handleParameters(dataTypeIDs));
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
      const giveUp = () => {
        if (isAnswered) return;
        reject(
          Object.assign(new Error(`the database gave no answer in ${timeoutMs} ms (see --max-compute)`), {
            code: "57014",
          }),
        );
        this.cancel();
        this.lose();
      };
      // The time also runs out while another request computes, so the socket is read once more before the verdict.
      const timer = timeoutMs <= MAX_DELAY_MS ? setTimeout(() => setImmediate(giveUp), timeoutMs) : undefined;
      const finish = () => {
        isAnswered = true;
        clearTimeout(timer);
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
      const trip = new Trip(queries, () => this.write(queries, fresh), succeed, refuse);
      this.trip = trip;
      this.native.ref();
      this.native.query(trip);
    });
  }

  private write(queries: readonly PostgresQuery[], fresh: string[]): void {
    const { wire, prepared } = this;
    if (prepared.size >= MAX_PREPARED) this.forget([...prepared.keys()]);
    wire.stream.cork();
    for (const name of this.toClose.splice(0)) wire.close({ type: "S", name });
    for (const query of queries) {
      const key = query.keep ? keyOf(query) : "";
      let name = prepared.get(key);
      if (name === undefined) {
        name = query.keep ? `quillo_${++this.names}` : "";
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
      const name = this.prepared.get(key);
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
    // Saying goodbye keeps the server's log clean. Its answer is not awaited, since it may never come.
    void this.native.end();
  }
}

const keyOf = ({ types = [], sql }: PostgresQuery) => (types.length === 0 ? sql : `${types} ${sql}`);

/** Whether the server turned down the use, or the lack, of TLS. */
const isAboutTls = (error: Error & { code?: string }) => error.code === "28000" || /\bSSL\b/.test(error.message);

export async function connectPostgres(url: string, folder: string, events: PostgresEvents): Promise<PostgresClient> {
  let refusal: Error | undefined;
  for (const config of postgresConfigs(url, folder)) {
    const native = new pg.Client(config) as NativeClient;
    try {
      await native.connect();
      return new Client(native, events);
    } catch (error) {
      native.on("error", () => {});
      void native.end();
      if (refusal === undefined || !isAboutTls(error as Error)) refusal = driverError(error as Error);
      if (!isAboutTls(error as Error)) break;
    }
  }
  throw refusal;
}
