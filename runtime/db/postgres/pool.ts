import type { Host } from "../../context/host.ts";
import type { PostgresClient } from "../../context/host-database.ts";
import { addToCount } from "../../context/maps.ts";
import { andThen } from "../../context/waiting.ts";
import type { Eventually } from "../../values/value.ts";
import { WAIT_LIMIT_MS } from "../driver.ts";
import { WaitingLine } from "../waiting-line.ts";
import { throwTranslated } from "./errors.ts";
import { settingsForSession } from "./session.ts";
import { knownScalars } from "./values.ts";

export interface Pooled {
  readonly client: PostgresClient;
  /** False behind a pooler such as PgBouncer, which may give each transaction another of the server's sessions. */
  readonly ownsSession: boolean;
  /** The only schema whose work can have left temporary tables in the session. */
  schema: string | null;
  isLost: boolean;
}

/** Who wants a connection. */
export interface Borrower {
  readonly tenant: string | null;
  /**
   * How many connections the borrower already holds, and will keep until it gets this one, as with `with_tenant` in a
   * transaction.
   */
  readonly holding: number;
}

/**
 * A tenant may hold this many connections for each one that stays free. Of 8, one tenant gets at most 6, and the last
 * goes only to a tenant that has none.
 */
const TENANT_SHARE_PER_SPARE = 3;

/** The connections to one database. Tenants that have a schema each share one pool. */
export class Pool {
  readonly itemTypes = knownScalars();
  private readonly idle: Pooled[] = [];
  private lent = 0;
  private readonly lentByTenant = new Map<string | null, number>();
  /** A waiting line for each kind of borrower, in the order in which they were last served. */
  private readonly lines = new Map<string, { borrower: Borrower; line: WaitingLine<Pooled> }>();

  constructor(
    private readonly host: Host,
    readonly url: string,
    private readonly size: number,
  ) {}

  take(borrower: Borrower): Eventually<Pooled> {
    if (this.mayLend(borrower)) return this.lend(borrower);
    const key = `${borrower.holding} ${borrower.tenant ?? ""}`;
    const whose = borrower.tenant === null ? `all ${this.size}` : "this tenant's share of the";
    const tooLong = `${whose} connections to the database were busy for 5 s (see pool_size)`;
    const line = this.lines.get(key)?.line ?? new WaitingLine<Pooled>(this.host, tooLong);
    this.lines.set(key, { borrower, line });
    return line.join();
  }

  giveBack(pooled: Pooled, borrower: Borrower): void {
    if (pooled.isLost) void pooled.client.close();
    else this.idle.push(pooled);
    this.endLoan(borrower);
    while (this.idle.length > 0 && this.lent + this.idle.length > this.size) void this.idle.shift()?.client.close();
  }

  private mayLend({ tenant, holding }: Borrower): boolean {
    const free = this.size - this.lent;
    // A borrower that already holds connections may exceed the pool's size. Otherwise all holders could wait for a
    // second one for ever.
    if (holding > 0 || tenant === null) return free + holding > 0;
    const has = this.lentByTenant.get(tenant) ?? 0;
    return has === 0 ? free > 0 : has < TENANT_SHARE_PER_SPARE * (free - 1);
  }

  private count({ tenant }: Borrower, change: number): void {
    this.lent += change;
    addToCount(this.lentByTenant, tenant, change);
  }

  private lend(borrower: Borrower): Eventually<Pooled> {
    this.count(borrower, 1);
    return this.idle.pop() ?? this.open(borrower);
  }

  /** Those who hold connections go first, since they are about to free more. The others take turns. */
  private endLoan(borrower: Borrower): void {
    this.count(borrower, -1);
    while (this.lines.size > 0) {
      const ready = [...this.lines].filter(([, waiting]) => this.mayLend(waiting.borrower));
      if (ready.length === 0) return;
      const [key, waiting] = ready.find(([, { borrower }]) => borrower.holding > 0) ?? ready[0];
      this.lines.delete(key);
      const serveNext = waiting.line.next();
      if (serveNext === null) continue;
      this.lines.set(key, waiting);
      serveNext(this.lend(waiting.borrower));
    }
  }

  private async open(borrower: Borrower): Promise<Pooled> {
    let client: PostgresClient | undefined;
    let pooled: Pooled | undefined;
    const onLost = () => {
      if (pooled === undefined) return;
      pooled.isLost = true;
      const place = this.idle.indexOf(pooled);
      if (place >= 0) this.idle.splice(place, 1);
    };
    try {
      client = await this.host.connectPostgres(this.url, { onLost });
      const [{ rows }] = await client.send([settingsForSession(client.processId)], WAIT_LIMIT_MS);
      pooled = { client, ownsSession: rows[0][0] === "t", schema: null, isLost: false };
      return pooled;
    } catch (thrown) {
      void client?.close();
      this.endLoan(borrower);
      return throwTranslated(thrown);
    }
  }

  /** Whether the URL leads to the server itself, and not to a pooler. */
  ownsSessions(): Eventually<boolean> {
    const borrower = { tenant: null, holding: 0 };
    return andThen(this.take(borrower), (pooled) => {
      this.giveBack(pooled, borrower);
      return pooled.ownsSession;
    });
  }

  get idleCount(): number {
    return this.idle.length;
  }

  async rest(): Promise<void> {
    await Promise.all(this.idle.splice(0).map(({ client }) => client.close()));
  }
}
