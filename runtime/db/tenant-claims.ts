import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { toFailure } from "../context/to-failure.ts";
import { type Steps, wait } from "../context/waiting.ts";
import { recovering } from "./errors.ts";
import { HOLD_MS, keepHolding } from "./hold.ts";
import { type OwnTable, OwnTables, type TableAccess } from "./own-tables.ts";

const CLAIMS: OwnTable = {
  name: "_quillo_tenants",
  format: 1,
  home: "system",
  columns: "name text primary key, holder text not null, busy_until bigint not null",
  durable: false,
};

const READ = "select busy_until from _quillo_tenants where name = ?";
const LIST = "select name from _quillo_tenants where busy_until > ?";
const TAKE = "insert into _quillo_tenants values (?, ?, ?) on conflict (name) do nothing";
const RENEW = "update _quillo_tenants set busy_until = ? where name = ? and holder = ?";
const RELEASE = "delete from _quillo_tenants where name = ? and holder = ?";
const END_LAPSED = "delete from _quillo_tenants where name = ? and busy_until <= ?";

export interface Claim {
  /** False if it lapsed and another process went on to use the name. */
  isKept(): Steps<boolean>;
  release(): Steps<void>;
}

/** The names of the tenants that `new_tenant` is setting up, in any process that shares the system database. */
export class TenantClaims {
  private readonly rows: TableAccess;

  constructor(private readonly program: Program) {
    this.rows = program.state(OwnTables).open(CLAIMS);
  }

  /** Whoever finds a claim lapsed ends it, so that its holder, if it was only slow, knows to remove nothing. */
  *isHeld(ctx: Context, name: string): Steps<boolean> {
    const row = yield* wait(this.rows.one<{ busy_until: number }>(ctx, READ, name));
    if (row === null) return false;
    const now = this.program.host.now();
    if (row.busy_until > now) return true;
    return (yield* wait(this.rows.exec(ctx, END_LAPSED, name, now))) === 0 && (yield* this.isHeld(ctx, name));
  }

  *heldNames(ctx: Context): Steps<string[]> {
    const rows = yield* wait(this.rows.query<{ name: string }>(ctx, LIST, this.program.host.now()));
    return rows.map(({ name }) => name);
  }

  /** Null if another process holds the name. */
  *take(name: string): Steps<Claim | null> {
    const { program, rows } = this;
    const { host } = program;
    const ctx = program.newContext();
    const holder = host.secureToken(8, "hex");
    if ((yield* wait(rows.exec(ctx, TAKE, name, holder, host.now() + HOLD_MS))) === 0) return null;
    // A claim that cannot be written to lapses, which is no reason to fail the work that it guards.
    const write = (sql: string, ...values: (string | number)[]) =>
      recovering(
        () => rows.exec(ctx, sql, ...values),
        (thrown) => program.logFailure(null, toFailure(thrown)),
      );
    const stopHolding = keepHolding(host, (time) => write(RENEW, time, name, holder));
    return {
      *isKept() {
        return (yield* wait(write(RENEW, host.now() + HOLD_MS, name, holder))) === 1;
      },
      *release() {
        stopHolding();
        yield* wait(write(RELEASE, name, holder));
      },
    };
  }
}
