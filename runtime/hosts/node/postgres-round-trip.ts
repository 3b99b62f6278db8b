import type { Duplex } from "node:stream";
import type { PostgresQuery, PostgresResult } from "../../context/host-database.ts";
import { ResultBudget } from "./postgres-result-budget.ts";

/** The parts of pg's connection that a custom query writes to. Its published types describe them wrongly. */
export interface Wire {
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

interface Result extends PostgresResult {
  columns: PostgresResult["columns"];
  rows: (string | null)[][];
  tag: string;
  types: readonly number[];
}

/** Several statements in one round trip, as a custom query of pg's. Cells stay the text that the server sent. */
export class RoundTrip {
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
