import { randomBytes } from "node:crypto";
import type { DatabaseHost, PostgresClient, PostgresEvents } from "../../context/host-database.ts";
import { TENANT_HOLE } from "../../db/tenant-name.ts";

const STATEMENT_TIMEOUT_MS = 60_000;

/**
 * What one test has in place of the PostgreSQL databases that its program names: SQLite files, or with a server meant
 * for tests, schemas of a temporary database there.
 */
export class TestDatabases {
  private readonly name = `quillo_test_${randomBytes(8).toString("hex")}`;
  private readonly targets: string[] = [];
  private made: Promise<void> | null = null;

  constructor(
    private readonly real: DatabaseHost,
    private readonly server: string | undefined,
  ) {}

  standIn(target: string): string {
    if (!/^\s*postgres(ql)?:\/\//i.test(target)) return target;
    if (!this.targets.includes(target)) this.targets.push(target);
    const name = `test${this.targets.indexOf(target)}${target.includes(TENANT_HOLE) ? `_${TENANT_HOLE}` : ""}`;
    return this.server === undefined ? `${name}.db` : `postgres://test/test?schema=${name}`;
  }

  /** Whatever address the program asks for, it gets the temporary database. */
  async connect(events: PostgresEvents): Promise<PostgresClient> {
    this.made ??= this.administer(`create database ${this.name}`);
    await this.made;
    const address = (this.server as string).replace(/^(\w+:\/\/[^/?]*)[^?]*/, `$1/${this.name}`);
    return this.real.connectPostgres(address, events);
  }

  async drop(): Promise<void> {
    const dropIt = () => this.administer(`drop database ${this.name} with (force)`);
    await this.made?.then(dropIt, () => {});
  }

  private async administer(sql: string): Promise<void> {
    if (this.server === undefined) throw new Error("a test reaches no PostgreSQL server but that of --postgres");
    const client = await this.real.connectPostgres(this.server, { onLost() {} });
    await client.send([{ sql }], STATEMENT_TIMEOUT_MS).finally(() => client.close());
  }
}
