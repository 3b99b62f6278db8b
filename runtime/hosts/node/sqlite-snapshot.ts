import type { SqliteCell, SqliteStatement } from "../../context/host-database.ts";
import { endSnapshots, holdSnapshot } from "./request-batch.ts";
import type { NativeConnection } from "./sqlite-connection.ts";

/** A loop that asks until another process has written must see that write. */
const MAX_AGE_MS = 2;

const READ = /^\s*(?:select\b|with\b|pragma (?:schema|data)_version$)/i;

/**
 * One read transaction for the reads of a batch of requests. SQLite locks and unlocks its file for each transaction,
 * which is half the cost of a lookup by key. Any other statement ends it first, so the program never meets it.
 */
export class SharedSnapshot {
  isOpen = false;
  private openedAt = 0;
  private readonly begin: SqliteStatement;
  private readonly commit: SqliteStatement;

  constructor(private readonly native: NativeConnection) {
    this.begin = native.prepare("begin");
    this.commit = native.prepare("commit");
  }

  prepare(sql: string): SqliteStatement {
    // Some pragmas act as they are prepared, and do nothing inside a transaction.
    endSnapshots();
    const statement = this.native.prepare(sql);
    const before = statement.isReadOnly && READ.test(sql) ? this.join : endSnapshots;
    const after =
      <Result>(run: (values: SqliteCell[]) => Result) =>
      (values: SqliteCell[]) => {
        before();
        return run(values);
      };
    return { ...statement, all: after(statement.all), first: after(statement.first), run: after(statement.run) };
  }

  private readonly join = (): void => {
    if (this.isOpen && performance.now() - this.openedAt > MAX_AGE_MS) endSnapshots();
    if (this.isOpen || this.native.inTransaction() || !holdSnapshot(this.end)) return;
    this.begin.run([]);
    this.isOpen = true;
    this.openedAt = performance.now();
  };

  private readonly end = (): void => {
    // A read that fails may have ended the transaction already.
    if (this.isOpen && this.native.inTransaction()) this.commit.run([]);
    this.isOpen = false;
  };
}
