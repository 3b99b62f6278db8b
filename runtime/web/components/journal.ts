// SQLite has no notifications, so a process without pages leaves word of its changes for the servers to find.

import type { Program } from "../../context/program.ts";
import { toFailure } from "../../context/to-failure.ts";
import { type Steps, settle, wait } from "../../context/waiting.ts";
import { Databases } from "../../db/databases.ts";
import { DatabaseError } from "../../db/errors.ts";
import { type OwnTable, OwnTables, type TableAccess } from "../../db/own-tables.ts";
import type { Eventually } from "../../values/value.ts";

/** Each write's `expires` is above all before it, so it also tells a reader where it left off. */
const CHANGES: OwnTable = {
  name: "_quillo_changes",
  format: 1,
  home: "system",
  durable: false,
  columns: "expires bigint not null, topics text not null",
  expiry: "expires",
};

const KEPT_MS = 60_000;
const POLL_MS = 200;

export class Journal {
  private readonly table: TableAccess;
  private isFailing = false;

  constructor(private readonly program: Program) {
    this.table = program.state(OwnTables).open(CHANGES);
  }

  write(topics: readonly string[]): Eventually<void> {
    const { program, table } = this;
    const sql = `insert into ${CHANGES.name} select max(?, coalesce(max(expires), 0) + 1), ? from ${CHANGES.name}`;
    if (topics.length === 0) return;
    const values = [program.host.now() + KEPT_MS, JSON.stringify(topics)];
    return settle(this.attempt(() => table.exec(program.newContext(), sql, ...values)));
  }

  /** Until the program stops. While nothing is written, a look costs no query. */
  follow(hear: (topic: string) => void): void {
    const { program, table } = this;
    const sql = `select expires, topics from ${CHANGES.name} where expires > ? order by expires`;
    let last = program.host.now();
    let seen: number | null = null;
    function* read(): Steps<void> {
      const version = table.version();
      if (version !== null && version === seen) return;
      const rows = yield* wait(table.query<{ expires: number; topics: string }>(program.newContext(), sql, last));
      for (const row of rows) {
        last = row.expires;
        for (const topic of JSON.parse(row.topics)) hear(topic);
      }
      seen = version;
    }
    const look = async () => {
      if (program.phase === "stopping") return;
      await settle(this.attempt(() => settle(read())));
      program.host.setTimer(POLL_MS, look, true);
    };
    void look();
  }

  /** Trouble is logged when it begins, not at each try. */
  private *attempt(work: () => Eventually<unknown>): Steps<void> {
    try {
      yield* wait(work());
      this.isFailing = false;
    } catch (thrown) {
      if (!this.isFailing)
        this.program.log(null, `pages may miss other processes' changes: ${toFailure(thrown).message}`);
      this.isFailing = true;
    }
  }
}

/** Null unless the system database is a file, which other processes can open too. */
export function openJournal(program: Program): Journal | null {
  try {
    return program.state(Databases).system().target.file !== null ? new Journal(program) : null;
  } catch (thrown) {
    if (thrown instanceof DatabaseError) return null;
    throw thrown;
  }
}
