import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { andThen } from "../context/waiting.ts";
import { Databases } from "../db/databases.ts";
import { type OwnTable, OwnTables, type TableAccess } from "../db/own-tables.ts";
import type { Eventually } from "../values/value.ts";
import { Additions } from "./ledger-additions.ts";

const LEDGER: OwnTable = {
  name: "_quillo_mcp_ledger",
  format: 1,
  home: "system",
  columns: "id text primary key, content text not null, expires bigint not null",
  expiry: "expires",
};

const FIRST_SWEEP_SIZE = 1024;

/**
 * Short texts that expire, and that every process of the program sees: used states, answers on their way to another
 * process, and registered OAuth clients. A program with no database keeps them in memory.
 */
export class Ledger {
  private readonly databases: Databases;
  private readonly table: TableAccess;
  private readonly additions: Additions;
  private readonly memory = new Map<string, { content: string; expires: number }>();
  private sweepSize = FIRST_SWEEP_SIZE;

  constructor(private readonly program: Program) {
    this.databases = program.state(Databases);
    this.table = program.state(OwnTables).open(LEDGER);
    this.additions = new Additions(this.table);
  }

  get isShared(): boolean {
    return this.databases.isConfigured;
  }

  /** False if the id is taken. Of two that race, one wins. */
  add(ctx: Context, id: string, content: string, expires: number): Eventually<boolean> {
    if (this.isShared) return this.additions.add(ctx, [id, content, expires]);
    if (this.memory.has(id)) return false;
    if (this.memory.size >= this.sweepSize) this.sweep();
    this.memory.set(id, { content, expires });
    return true;
  }

  read(ctx: Context, id: string): Eventually<string | null> {
    const now = this.program.host.now();
    if (this.isShared) {
      const sql = "select content from _quillo_mcp_ledger where id = ? and expires > ?";
      return andThen(this.table.one<{ content: string }>(ctx, sql, id, now), (row) => row?.content ?? null);
    }
    const entry = this.memory.get(id);
    return entry && entry.expires > now ? entry.content : null;
  }

  prolong(ctx: Context, id: string, expires: number): Eventually<unknown> {
    if (this.isShared)
      return this.table.exec(ctx, "update _quillo_mcp_ledger set expires = ? where id = ?", expires, id);
    const entry = this.memory.get(id);
    if (entry) entry.expires = expires;
  }

  private sweep(): void {
    const now = this.program.host.now();
    for (const [id, { expires }] of this.memory) if (expires <= now) this.memory.delete(id);
    this.sweepSize = Math.max(FIRST_SWEEP_SIZE, 2 * this.memory.size);
  }
}
