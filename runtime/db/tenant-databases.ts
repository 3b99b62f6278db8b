import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { andThen, type Steps, settle, wait } from "../context/waiting.ts";
import { ErrorValue, type Eventually, type Fn, type Value } from "../values/value.ts";
import type { Databases } from "./databases.ts";
import type { Driver } from "./driver.ts";
import { DatabaseError } from "./errors.ts";
import { type Migration, migrate } from "./migrations.ts";
import { Registry } from "./registry.ts";
import type { Target } from "./target.ts";
import { TenantTargets } from "./tenant-targets.ts";

const MAX_IDLE_CONNECTIONS = 64;
const TRIM_AFTER_MS = 1000;

interface Tenant {
  readonly driver: Driver;
  /** How many of the noted folders of migrations this process has applied to it. */
  migrated: number;
  migrating: Promise<void> | null;
}

/** A database for each tenant. Nothing is kept for a name that has none, since any visitor can make names up. */
export class TenantDatabases {
  private readonly targets: TenantTargets;
  private readonly known = new Map<string, Tenant>();
  /** Those that may hold connections, the least recently used first. */
  private readonly awake = new Set<Driver>();
  private latest: Driver | null = null;
  private isTrimDue = false;
  /** The tenants that `new_tenant` is still setting up, and who waits for each. */
  private readonly founding = new Map<string, (() => void)[]>();
  private readonly folders: (readonly Migration[])[] = [];

  constructor(
    private readonly program: Program,
    source: string | Fn,
    databases: Databases,
  ) {
    this.targets = new TenantTargets(program, source, databases);
  }

  noteMigrations(migrations: readonly Migration[]): void {
    const listing = (folder: readonly Migration[]) => folder.map(({ path }) => path).join("\n");
    if (!this.folders.some((folder) => listing(folder) === listing(migrations))) this.folders.push(migrations);
  }

  current(ctx: Context): Eventually<Driver> {
    const name = ctx.tenant;
    const tenant = name === null || this.isHidden(ctx, name) ? undefined : this.known.get(name);
    if (tenant?.migrated === this.folders.length) return this.used(tenant.driver);
    return andThen(name === null || this.isHidden(ctx, name) ? null : settle(this.open(ctx, name)), (driver) => {
      if (driver) return driver;
      if (ctx.request) ctx.request.lacksTenant = true;
      throw new DatabaseError(
        name === null
          ? "each tenant has its own database, and there is no tenant here"
          : `there is no tenant "${name}"`,
      );
    });
  }

  /** What others wrote to a half-made tenant would be lost if it were then removed. */
  private isHidden(ctx: Context, name: string): boolean {
    return this.founding.size > 0 && this.founding.has(name) && !ctx.tenantSetup?.founding.includes(name);
  }

  private *find(ctx: Context, name: string): Steps<Tenant | null> {
    const known = this.known.get(name);
    if (known) return known;
    const target = yield* this.targets.targetOf(ctx, name);
    if (target === null) return null;
    const driver = this.program.state(Registry).peek(target);
    const exists = yield* wait(driver.exists(ctx));
    if (driver.idleConnections > 0) this.used(driver);
    return exists && !this.isHidden(ctx, name) ? this.remember(name, target) : null;
  }

  private remember(name: string, target: Target, driver = this.program.state(Registry).driverFor(target)): Tenant {
    const tenant = this.known.get(name) ?? { driver, migrated: 0, migrating: null };
    this.known.set(name, tenant);
    return tenant;
  }

  private *open(ctx: Context, name: string): Steps<Driver | null> {
    const tenant = yield* this.find(ctx, name);
    if (tenant === null) return null;
    this.used(tenant.driver);
    while (tenant.migrated < this.folders.length) {
      const migrating = tenant.migrating ?? settle(this.migrateNext(name, tenant));
      if (migrating instanceof Promise) tenant.migrating = migrating;
      yield* wait(migrating);
    }
    return tenant.driver;
  }

  /** In a context of its own, since every request that is waiting for the tenant shares the result. */
  private *migrateNext(name: string, tenant: Tenant): Steps<void> {
    const ctx = this.program.newContext();
    ctx.tenant = name;
    try {
      yield* migrate(ctx, tenant.driver, this.folders[tenant.migrated]);
      tenant.migrated++;
    } finally {
      tenant.migrating = null;
    }
  }

  *exists(ctx: Context, name: string): Steps<boolean> {
    return !this.isHidden(ctx, name) && (yield* this.find(ctx, name)) !== null;
  }

  *names(ctx: Context): Steps<string[]> {
    const names: string[] = [];
    const candidates = yield* this.targets.candidates(ctx);
    for (const name of candidates) {
      if (!this.isHidden(ctx, name) && (yield* this.targets.targetOf(ctx, name))) names.push(name);
    }
    return names.sort();
  }

  /** Whether this call made it. */
  private *create(ctx: Context, name: string): Steps<boolean> {
    if (yield* this.find(ctx, name)) return false;
    const target = yield* this.targets.targetOf(ctx, name);
    if (target === null) return false;
    if (ctx.toolCall?.readOnly)
      throw new DatabaseError("this tool is read-only, so it cannot create a tenant", "read_only");
    ctx.toolCall?.noteChange("creating a tenant");
    const driver = this.program.state(Registry).driverFor(target);
    if (!(yield* wait(driver.create(ctx)))) return false;
    this.remember(name, target, driver);
    return true;
  }

  private *untilFounded(ctx: Context, name: string): Steps<void> {
    while (this.isHidden(ctx, name)) yield new Promise<void>((resolve) => this.founding.get(name)?.push(resolve));
  }

  /** Makes and migrates the tenant's database, if it has none and can be given one. */
  *ensure(ctx: Context, name: string): Steps<void> {
    yield* this.untilFounded(ctx, name);
    yield* this.create(ctx, name);
    yield* this.open(ctx, name);
  }

  /** Makes the database and runs `setUp` as its tenant. Unless that gives a value other than an error, it is removed. */
  *found(caller: Context, name: string, setUp: Fn): Steps<Value> {
    const taken = new ErrorValue(`the tenant "${name}" already exists`, "program");
    yield* this.untilFounded(caller, name);
    if (this.known.has(name)) return taken;
    const ctx = caller.child();
    ctx.tenant = name;
    ctx.tenantSetup = { isChoosing: false, founding: [...(caller.tenantSetup?.founding ?? []), name] };
    this.founding.set(name, []);
    let isHalfMade = false;
    try {
      isHalfMade = yield* this.create(ctx, name);
      if (!isHalfMade) {
        if (yield* this.find(ctx, name)) return taken;
        throw new DatabaseError(`no database can be made for the tenant "${name}"`);
      }
      yield* this.open(ctx, name);
      const result = yield* wait(setUp(ctx));
      isHalfMade = result instanceof ErrorValue;
      return result;
    } finally {
      try {
        if (isHalfMade) yield* this.remove(caller, name);
      } finally {
        const waiting = this.founding.get(name) ?? [];
        this.founding.delete(name);
        for (const resume of waiting) resume();
      }
    }
  }

  private *remove(caller: Context, name: string): Steps<void> {
    const tenant = this.known.get(name);
    this.known.delete(name);
    if (tenant) yield* wait(tenant.driver.remove(caller));
  }

  private used(driver: Driver): Driver {
    if (driver === this.latest) return driver;
    this.latest = driver;
    const isNew = !this.awake.delete(driver);
    this.awake.add(driver);
    if (isNew) this.trim();
    if (!this.isTrimDue && this.awake.size > 1) {
      // Connections that are busy now, or not yet open, are counted once they have gone idle.
      this.isTrimDue = true;
      this.program.host.setTimer(TRIM_AFTER_MS, () => this.trimLater(), true);
    }
    return driver;
  }

  private trimLater(): void {
    this.isTrimDue = false;
    this.trim();
  }

  private trim(): void {
    // One place is kept for the connection that the latest tenant is about to open.
    let idle = 1;
    for (const driver of [...this.awake].reverse()) {
      idle += driver.idleConnections;
      if (idle <= MAX_IDLE_CONNECTIONS || driver.idleConnections === 0) continue;
      this.awake.delete(driver);
      void driver.rest();
    }
  }
}
