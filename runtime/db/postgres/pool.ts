import type { Host } from "../../context/host.ts";
import type { PostgresClient } from "../../context/host-database.ts";
import type { Eventually } from "../../values/value.ts";
import { WAIT_LIMIT_MS } from "../driver.ts";
import { WaitingLine } from "../waiting-line.ts";
import { throwTranslated } from "./errors.ts";
import { knownScalars } from "./values.ts";

export interface Pooled {
  readonly client: PostgresClient;
  /** The schema that its search path is set to; null for the server's own setting. */
  schema: string | null;
  isLost: boolean;
}

/** Values are read and written as text, so these must not depend on how a server or a role was set up. */
const SESSION_SETTINGS = `select set_config('datestyle', 'ISO', false), set_config('bytea_output', 'hex', false),
  set_config('extra_float_digits', '3', false), set_config('standard_conforming_strings', 'on', false)`;

/** The connections to one database. Tenants that have a schema each share one pool. */
export class Pool {
  readonly itemTypes = knownScalars();
  private readonly idle: Pooled[] = [];
  private readonly line: WaitingLine<Pooled>;
  /** Idle, in use and being opened. */
  private count = 0;

  constructor(
    private readonly host: Host,
    readonly url: string,
    private readonly size: number,
  ) {
    this.line = new WaitingLine(host, `all ${size} connections to the database were busy for 5 s (see pool_size)`);
  }

  take(): Eventually<Pooled> {
    return this.idle.pop() ?? (this.count < this.size ? this.open() : this.line.join());
  }

  giveBack(pooled: Pooled): void {
    if (pooled.isLost) {
      void pooled.client.close();
      this.freePlace();
      return;
    }
    const next = this.line.next();
    if (next) next.resolve(pooled);
    else this.idle.push(pooled);
  }

  private freePlace(): void {
    this.count--;
    this.line.next()?.resolve(this.open());
  }

  private async open(): Promise<Pooled> {
    this.count++;
    let pooled: Pooled | undefined;
    const onLost = () => {
      if (pooled === undefined) return;
      pooled.isLost = true;
      const place = this.idle.indexOf(pooled);
      if (place >= 0) this.giveBack(this.idle.splice(place, 1)[0]);
    };
    try {
      pooled = { client: await this.host.connectPostgres(this.url, { onLost }), schema: null, isLost: false };
      await pooled.client.send([{ sql: SESSION_SETTINGS }], WAIT_LIMIT_MS);
      return pooled;
    } catch (thrown) {
      void pooled?.client.close();
      this.freePlace();
      return throwTranslated(thrown);
    }
  }

  get idleCount(): number {
    return this.idle.length;
  }

  async rest(): Promise<void> {
    const resting = this.idle.splice(0);
    this.count -= resting.length;
    await Promise.all(resting.map(({ client }) => client.close()));
  }
}
