import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { andThen, type Steps, settle, wait } from "../../context/waiting.ts";
import { TOKENS } from "../../db/own-schema.ts";
import type { TableAccess } from "../../db/own-tables.ts";
import { fail } from "../../values/failure.ts";
import type { Eventually } from "../../values/value.ts";
import { SEALED_COLUMNS, type TokenRow } from "./token.ts";

const MAX_IN_MEMORY_PER_USER = 100;
const MAX_IN_MEMORY = 10_000;
const ADVICE = "which is all that a program with no database can keep: revoke some, or open a database with `db.open`";
const COUNT = `select (select count(*) from _quillo_mcp_tokens) as total,
  (select count(*) from _quillo_mcp_tokens where tenant = ? and "user" = ?) as own`;

const COLUMNS = [...SEALED_COLUMNS, "seal"] as const;
const NAMES = COLUMNS.map((column) => `"${column}"`);
const SELECT = `select ${NAMES} from _quillo_mcp_tokens`;
const FIND = { id: `${SELECT} where id = ?`, signature: `${SELECT} where signature = ?` };
const INSERT = `insert into _quillo_mcp_tokens (${NAMES}) values (${NAMES.map(() => "?")})`;
const UPDATE = `update _quillo_mcp_tokens set ${NAMES.map((name) => `${name} = ?`)} where id = ? and seal = ?`;

const valuesIn = (row: TokenRow) => COLUMNS.map((column) => row[column]);
const isAny = (count: number) => count > 0;

/**
 * Stores token rows, without checking their signatures or expiry. In a program that opens no database, they go to the
 * one in memory.
 */
export class TokenStore {
  private readonly table: TableAccess;

  constructor(private readonly program: Program) {
    this.table = program.db.ownTables.open(TOKENS);
  }

  /** The same number twice means that nothing was written in between. Null if it cannot tell. */
  version(): number | null {
    const { host, address } = this.program;
    // Asking SQLite for its version is half the cost of a quick call, so a server asks once in each turn of the event
    // loop. The requests of that turn were sent before it began, so they still see every earlier revocation.
    return address === null ? this.table.version() : this.table.versionIn(host.turn());
  }

  insert(ctx: Context, row: TokenRow): Eventually<unknown> {
    const room = this.program.db.databases.isConfigured ? undefined : settle(this.makeRoomInMemory(ctx, row));
    return andThen(room, () => this.table.exec(ctx, INSERT, ...valuesIn(row)));
  }

  private *makeRoomInMemory(ctx: Context, { tenant, user }: TokenRow): Steps<void> {
    yield* wait(this.table.exec(ctx, "delete from _quillo_mcp_tokens where expires <= ?", ctx.program.host.now()));
    const counts = yield* wait(this.table.one<{ total: number; own: number }>(ctx, COUNT, tenant, user));
    if (counts === null) return;
    if (counts.own >= MAX_IN_MEMORY_PER_USER) fail(`this user has ${MAX_IN_MEMORY_PER_USER} tokens, ${ADVICE}`);
    if (counts.total >= MAX_IN_MEMORY) fail(`there are 10,000 tokens, ${ADVICE}`);
  }

  find(ctx: Context, column: "id" | "signature", value: string): Eventually<TokenRow | null> {
    return this.table.one<TokenRow>(ctx, FIND[column], value);
  }

  ofUser(ctx: Context, tenant: string, user: string): Eventually<readonly TokenRow[]> {
    return this.table.query<TokenRow>(ctx, `${SELECT} where tenant = ? and "user" = ?`, tenant, user);
  }

  /** False if the row is no longer as `old` has it. */
  replace(ctx: Context, old: TokenRow, row: TokenRow): Eventually<boolean> {
    return andThen(this.table.exec(ctx, UPDATE, ...valuesIn(row), old.id, old.seal), isAny);
  }

  /** Whether there was any. */
  remove(ctx: Context, column: "id" | "family", value: string): Eventually<boolean> {
    return andThen(this.table.exec(ctx, `delete from _quillo_mcp_tokens where ${column} = ?`, value), isAny);
  }

  /**
   * Removes the user's tokens and those made in the user's sessions, except in the `spared` one. A null tenant means
   * all.
   */
  removeOfUser(ctx: Context, tenant: string | null, user: string, spared: string | null): Eventually<unknown> {
    const sql = `delete from _quillo_mcp_tokens where tenant = coalesce(?, tenant) and ("user" = ? or maker = ?) and family <> ?`;
    return this.table.exec(ctx, sql, tenant, user, user, spared ?? "");
  }
}
