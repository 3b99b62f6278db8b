import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { andThen } from "../../context/waiting.ts";
import { type OwnTable, OwnTables, type TableAccess } from "../../db/own-tables.ts";
import type { Eventually } from "../../values/value.ts";
import type { TokenStore } from "./store.ts";
import { SEALED_COLUMNS, type TokenRow } from "./token.ts";

const TOKENS: OwnTable = {
  name: "_quillo_mcp_tokens",
  format: 1,
  home: "program",
  columns: `id text primary key, signature text not null unique, "user" text not null, maker text,
    tenant text not null, family text not null, made bigint not null, expires bigint not null, last_used bigint,
    details text not null, seal text not null`,
  indexes: [`"user"`, "maker", "family"],
  expiry: "expires",
};

const COLUMNS = [...SEALED_COLUMNS, "seal"] as const;
const NAMES = COLUMNS.map((column) => `"${column}"`);
const SELECT = `select ${NAMES} from _quillo_mcp_tokens`;
const FIND = { id: `${SELECT} where id = ?`, signature: `${SELECT} where signature = ?` };
const INSERT = `insert into _quillo_mcp_tokens (${NAMES}) values (${NAMES.map(() => "?")})`;
const UPDATE = `update _quillo_mcp_tokens set ${NAMES.map((name) => `${name} = ?`)} where id = ? and seal = ?`;

const valuesIn = (row: TokenRow) => COLUMNS.map((column) => row[column]);
const isAny = (count: number) => count > 0;

export class SqlTokenStore implements TokenStore {
  private readonly table: TableAccess;

  constructor(program: Program) {
    this.table = program.state(OwnTables).open(TOKENS);
  }

  version(): number | null {
    return this.table.version();
  }

  insert(ctx: Context, row: TokenRow): Eventually<unknown> {
    return this.table.exec(ctx, INSERT, ...valuesIn(row));
  }

  find(ctx: Context, column: "id" | "signature", value: string): Eventually<TokenRow | null> {
    return this.table.one<TokenRow>(ctx, FIND[column], value);
  }

  ofUser(ctx: Context, tenant: string, user: string): Eventually<readonly TokenRow[]> {
    return this.table.query<TokenRow>(ctx, `${SELECT} where tenant = ? and "user" = ?`, tenant, user);
  }

  replace(ctx: Context, old: TokenRow, row: TokenRow): Eventually<boolean> {
    return andThen(this.table.exec(ctx, UPDATE, ...valuesIn(row), old.id, old.seal), isAny);
  }

  remove(ctx: Context, column: "id" | "family", value: string): Eventually<boolean> {
    return andThen(this.table.exec(ctx, `delete from _quillo_mcp_tokens where ${column} = ?`, value), isAny);
  }

  removeOfUser(ctx: Context, tenant: string, user: string, spared: string | null): Eventually<unknown> {
    const sql = `delete from _quillo_mcp_tokens where tenant = ? and ("user" = ? or maker = ?) and family <> ?`;
    return this.table.exec(ctx, sql, tenant, user, user, spared ?? "");
  }
}
