import type { Program } from "../context/program.ts";
import type { Driver } from "./driver.ts";
import { PostgresDriver } from "./postgres/driver.ts";
import { Pool } from "./postgres/pool.ts";
import { SqliteDriver } from "./sqlite/driver.ts";
import type { Target } from "./target.ts";

/** The system database has a pool of its own, so that it is within reach while the program's transactions fill theirs. */
export type Purpose = "program" | "system";

/** Gives one driver for one database, however its target is spelt, and closes them all when the program stops. */
export class Registry {
  private readonly drivers = new Map<string, Driver>();
  private readonly pools = new Map<string, Pool>();
  private readonly files = new Set<string>();

  constructor(private readonly program: Program) {
    program.databaseFiles.add((path) => this.files.has(path));
    program.onClose(async () => {
      await Promise.all([...this.drivers.values()].map((driver) => driver.rest()));
    });
  }

  /** Makes no connection, and keeps nothing: `driverFor` does, once the database is known to be real. */
  peek(target: Target, purpose: Purpose = "program"): Driver {
    if (target.kind === "memory") return new SqliteDriver(this.program, null);
    const known = this.drivers.get(this.keyOf(target, purpose));
    if (known) return known;
    if (target.kind === "file") return new SqliteDriver(this.program, target.path);
    const pool = this.pools.get(`${purpose} ${target.url}`) ?? new Pool(this.program.host, target.url, target.poolSize);
    if (target.schema !== null) this.pools.set(`${purpose} ${target.url}`, pool);
    return new PostgresDriver(pool, target.schema);
  }

  driverFor(target: Target, purpose: Purpose = "program"): Driver {
    const driver = this.peek(target, purpose);
    if (target.kind !== "memory") this.drivers.set(this.keyOf(target, purpose), driver);
    const path = target.kind === "file" ? this.program.host.resolvePath(target.path) : null;
    if (path !== null) this.files.add(path.toLowerCase());
    return driver;
  }

  keyOf(target: Exclude<Target, { kind: "memory" }>, purpose: Purpose = "program"): string {
    if (target.kind === "file") return `file ${this.program.host.sqlite.identify(target.path)}`;
    return `${purpose} ${target.url} ${target.schema ?? ""}`;
  }
}
