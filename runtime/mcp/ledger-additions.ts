import type { Context } from "../context/context.ts";
import type { TableAccess } from "../db/own-tables.ts";

const MAX_ROWS = 32;

interface Addition {
  readonly row: readonly [id: string, content: string, expires: number];
  readonly resolve: (wasAdded: boolean) => void;
  readonly reject: (thrown: unknown) => void;
}

/**
 * Inserts into the ledger's table. A used state must be on disk before its tool runs, and that wait is most of what a
 * question costs, so requests that arrive together share one commit.
 */
export class Additions {
  private waiting: Addition[] = [];

  constructor(private readonly table: TableAccess) {}

  add(ctx: Context, row: Addition["row"]): Promise<boolean> {
    if (this.waiting.length === 0) ctx.program.host.setTimer(0, () => this.flush(ctx));
    return new Promise((resolve, reject) => this.waiting.push({ row, resolve, reject }));
  }

  private flush(ctx: Context): void {
    // In one order everywhere, two servers' inserts cannot deadlock.
    const all = this.waiting.sort(({ row: [a] }, { row: [b] }) => (a < b ? -1 : Number(a > b)));
    this.waiting = [];
    for (let from = 0; from < all.length; from += MAX_ROWS) this.insert(ctx, all.slice(from, from + MAX_ROWS));
  }

  private async insert(ctx: Context, additions: readonly Addition[]): Promise<void> {
    const sql = `insert into _quillo_mcp_ledger (id, content, expires) values ${additions.map(() => "(?, ?, ?)")}
      on conflict (id) do nothing returning id`;
    try {
      const rows = await this.table.query<{ id: string }>(ctx, sql, ...additions.flatMap(({ row }) => row));
      const added = new Set(rows.map(({ id }) => id));
      // An id that came twice was added once.
      for (const { row, resolve } of additions) resolve(added.delete(row[0]));
    } catch (thrown) {
      for (const { reject } of additions) reject(thrown);
    }
  }
}
