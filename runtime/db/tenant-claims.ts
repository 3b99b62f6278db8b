import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { andThen, type Steps, wait } from "../context/waiting.ts";
import type { Value } from "../values/value.ts";
import { TENANT_CLAIMS } from "./own-schema.ts";
import type { TableAccess } from "./own-tables.ts";
import { keepRenewing, LEASE_MS, writeOrLog } from "./shared/leases.ts";

const READ = "select busy_until from _quillo_tenants where name = ?";
const LIST = "select name, busy_until from _quillo_tenants";
const TAKE = "insert into _quillo_tenants (name, holder, busy_until) values (?, ?, ?) on conflict (name) do nothing";
const TAKE_OVER = "update _quillo_tenants set holder = ?, busy_until = ? where name = ? and busy_until <= ?";
const RENEW = "update _quillo_tenants set busy_until = ? where name = ? and holder = ?";
const RELEASE = "delete from _quillo_tenants where name = ? and holder = ?";

/** "lapsed": its holder has died or stalled, and may have left a half-made database. */
export type ClaimState = "free" | "held" | "lapsed";

export interface Claim {
  /** False if it lapsed and another process took it over. */
  isKept(): Steps<boolean>;
  /** Whether it was renewed so lately that it can hardly have lapsed. This asks no database. */
  isFresh(): boolean;
  /** Says that the name has no half-made database. */
  release(): Steps<void>;
  /** Leaves it lapsed, so that whoever comes next clears up. */
  abandon(): Steps<void>;
}

/** The names of the tenants that `new_tenant` is setting up, in any process that shares the system database. */
export class TenantClaims {
  private readonly rows: TableAccess;

  constructor(private readonly program: Program) {
    this.rows = program.db.ownTables.open(TENANT_CLAIMS);
  }

  private stateAt(busyUntil: number): ClaimState {
    return busyUntil > this.program.host.now() ? "held" : "lapsed";
  }

  *stateOf(ctx: Context, name: string): Steps<ClaimState> {
    const row = yield* wait(this.rows.one<{ busy_until: number }>(ctx, READ, name));
    return row === null ? "free" : this.stateAt(row.busy_until);
  }

  *all(ctx: Context): Steps<Map<string, ClaimState>> {
    const rows = yield* wait(this.rows.query<{ name: string; busy_until: number }>(ctx, LIST));
    return new Map(rows.map(({ name, busy_until }) => [name, this.stateAt(busy_until)]));
  }

  /** Null unless the claim was still in that state. */
  *take(name: string, from: "free" | "lapsed"): Steps<Claim | null> {
    const { program, rows } = this;
    const { host } = program;
    const ctx = program.newContext();
    const holder = host.secureToken(8, "hex");
    const now = host.now();
    const taking =
      from === "free"
        ? rows.exec(ctx, TAKE, name, holder, now + LEASE_MS)
        : rows.exec(ctx, TAKE_OVER, holder, now + LEASE_MS, name, now);
    if ((yield* wait(taking)) === 0) return null;
    // A failed write is only logged. The claim then expires, and the next process that wants the name cleans up.
    const write = (sql: string, ...values: Value[]) => writeOrLog(program, () => rows.exec(ctx, sql, ...values));
    let heldUntil = now + LEASE_MS;
    const renew = (time: number) =>
      andThen(write(RENEW, time, name, holder), (changes) => {
        if (changes === 1) heldUntil = time;
        return changes === 1;
      });
    const stopRenewing = keepRenewing(host, renew);
    function* end(sql: string, ...values: Value[]): Steps<void> {
      stopRenewing();
      yield* wait(write(sql, ...values));
    }
    return {
      isKept: () => wait(renew(host.now() + LEASE_MS)),
      isFresh: () => host.now() + LEASE_MS / 2 < heldUntil,
      release: () => end(RELEASE, name, holder),
      abandon: () => end(RENEW, 0, name, holder),
    };
  }
}
