import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { andThen, type Steps, settle, wait } from "../context/waiting.ts";
import { ErrorValue, type Eventually, type Fn, type Value } from "../values/value.ts";
import type { Databases } from "./databases.ts";
import type { Driver } from "./driver.ts";
import { DatabaseError, refuseIfReadOnly } from "./errors.ts";
import { IdleLimit } from "./idle-limit.ts";
import { type Migration, migrate } from "./migrations.ts";
import { Registry } from "./registry.ts";
import type { Target } from "./target.ts";
import { type Claim, TenantClaims } from "./tenant-claims.ts";
import { TenantTargets } from "./tenant-targets.ts";
import { pause } from "./waiting-line.ts";

const ASK_AGAIN_MS = 25;

interface Tenant {
  readonly name: string;
  readonly driver: Driver;
  /** False if it shares a pool with the others, or is in memory. */
  readonly canRest: boolean;
  /** How many of the noted folders of migrations this process has applied to it. */
  migrated: number;
  migrating: Promise<void> | null;
}

const taken = (name: string) => new ErrorValue(`the tenant "${name}" already exists`, "program");

/** A database for each tenant. Nothing is kept for a name that has none, since any visitor can make names up. */
export class TenantDatabases {
  private readonly targets: TenantTargets;
  private readonly claims: TenantClaims;
  private readonly known = new Map<string, Tenant>();
  private readonly awake: IdleLimit<Tenant>;
  /** The tenants that `new_tenant` is still setting up, and who waits for each. */
  private readonly founding = new Map<string, (() => void)[]>();
  private readonly folders: (readonly Migration[])[] = [];

  constructor(
    private readonly program: Program,
    source: string | Fn,
    databases: Databases,
  ) {
    this.targets = new TenantTargets(program, source, databases);
    this.claims = program.state(TenantClaims);
    // One that is forgotten is looked for again, so a database that has been deleted by hand is not made anew.
    this.awake = new IdleLimit(program.host, ({ name }) => {
      if (!this.founding.has(name)) this.known.delete(name);
    });
  }

  noteMigrations(migrations: readonly Migration[]): void {
    const listing = (folder: readonly Migration[]) => folder.map(({ path }) => path).join("\n");
    if (!this.folders.some((folder) => listing(folder) === listing(migrations))) this.folders.push(migrations);
  }

  current(ctx: Context): Eventually<Driver> {
    const name = ctx.tenant;
    const tenant = name === null || this.isHidden(ctx, name) ? undefined : this.known.get(name);
    if (tenant?.migrated === this.folders.length) return this.used(tenant);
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

  private *isClaimedElsewhere(ctx: Context, name: string): Steps<boolean> {
    return !this.known.has(name) && !this.founding.has(name) && (yield* this.claims.isHeld(ctx, name));
  }

  /** Null unless the tenant has a database that is fully set up. */
  private *storedTarget(ctx: Context, name: string): Steps<Target | null> {
    const target = yield* this.targets.targetOf(ctx, name);
    if (target === null) return null;
    const driver = this.known.get(name)?.driver ?? this.program.state(Registry).peek(target);
    let exists = yield* wait(driver.exists(ctx));
    // It is asked twice, since a setup that went wrong may have removed it and let go of its claim in between.
    if (exists && !this.known.has(name)) {
      exists = !(yield* this.isClaimedElsewhere(ctx, name)) && (yield* wait(driver.exists(ctx)));
    }
    if (!this.known.has(name) && driver.idleConnections > 0) void driver.rest();
    return exists && !this.isHidden(ctx, name) ? target : null;
  }

  private remember(name: string, target: Target, driver = this.program.state(Registry).driverFor(target)): Tenant {
    const tenant = this.known.get(name) ?? { name, driver, canRest: target.canRest, migrated: 0, migrating: null };
    this.known.set(name, tenant);
    return tenant;
  }

  private *open(ctx: Context, name: string): Steps<Driver | null> {
    let tenant = this.known.get(name);
    if (tenant === undefined) {
      const target = yield* this.storedTarget(ctx, name);
      if (target === null) return null;
      tenant = this.remember(name, target);
    }
    this.used(tenant);
    while (tenant.migrated < this.folders.length) {
      const migrating = tenant.migrating ?? settle(this.migrateNext(tenant));
      if (migrating instanceof Promise) tenant.migrating = migrating;
      yield* wait(migrating);
    }
    return tenant.driver;
  }

  /** In a context of its own, since every request that is waiting for the tenant shares the result. */
  private *migrateNext(tenant: Tenant): Steps<void> {
    const ctx = this.program.newContext();
    ctx.tenant = tenant.name;
    try {
      yield* migrate(ctx, tenant.driver, this.folders[tenant.migrated]);
      tenant.migrated++;
    } finally {
      tenant.migrating = null;
    }
  }

  *exists(ctx: Context, name: string): Steps<boolean> {
    return (yield* this.storedTarget(ctx, name)) !== null;
  }

  *names(ctx: Context): Steps<string[]> {
    const names: string[] = [];
    const candidates = yield* this.targets.candidates(ctx);
    const claimed = (yield* this.claims.heldNames(ctx)).filter((name) => !this.founding.has(name));
    for (const name of candidates) {
      if (this.isHidden(ctx, name) || claimed.includes(name)) continue;
      if (yield* this.targets.targetOf(ctx, name)) names.push(name);
    }
    return names.sort();
  }

  /** Whether this call made it. */
  private *create(ctx: Context, name: string): Steps<boolean> {
    const target = yield* this.targets.targetOf(ctx, name);
    if (target === null) return false;
    refuseIfReadOnly(ctx, "create a tenant");
    ctx.toolCall?.noteChange("creating a tenant");
    const driver = this.program.state(Registry).driverFor(target);
    if (!(yield* wait(driver.create(ctx)))) return false;
    this.remember(name, target, driver);
    return true;
  }

  /** Waits while other work, here or in another process, is setting the tenant up. */
  private *untilFounded(ctx: Context, name: string): Steps<void> {
    for (;;) {
      if (yield* this.isClaimedElsewhere(ctx, name)) yield pause(this.program.host, ASK_AGAIN_MS);
      else if (this.isHidden(ctx, name)) yield new Promise<void>((resolve) => this.founding.get(name)?.push(resolve));
      else return;
    }
  }

  /** Makes and migrates the tenant's database, if it has none and can be given one. */
  *ensure(ctx: Context, name: string): Steps<void> {
    do {
      yield* this.untilFounded(ctx, name);
      if (!(yield* this.open(ctx, name)) && !this.isHidden(ctx, name)) {
        yield* this.create(ctx, name);
        yield* this.open(ctx, name);
      }
    } while (this.isHidden(ctx, name) || (yield* this.isClaimedElsewhere(ctx, name)));
  }

  /** Makes the database and runs `setUp` as its tenant. Unless that gives a value other than an error, it is removed. */
  *found(caller: Context, name: string, setUp: Fn): Steps<Value> {
    for (;;) {
      yield* this.untilFounded(caller, name);
      if (yield* this.exists(caller, name)) return taken(name);
      if (this.isHidden(caller, name)) continue;
      this.known.delete(name);
      this.founding.set(name, []);
      let claim: Claim | null = null;
      try {
        claim = yield* this.claims.take(name);
        if (claim) return yield* this.foundClaimed(caller, name, setUp, claim);
      } finally {
        if (claim) yield* claim.release();
        const waiting = this.founding.get(name) ?? [];
        this.founding.delete(name);
        for (const resume of waiting) resume();
      }
    }
  }

  private *foundClaimed(caller: Context, name: string, setUp: Fn, claim: Claim): Steps<Value> {
    const ctx = caller.child();
    ctx.tenant = name;
    ctx.tenantSetup = { isChoosing: false, founding: [...(caller.tenantSetup?.founding ?? []), name] };
    if (!(yield* this.create(ctx, name))) {
      if (yield* this.exists(ctx, name)) return taken(name);
      throw new DatabaseError(`no database can be made for the tenant "${name}"`);
    }
    let isHalfMade = true;
    try {
      yield* this.open(ctx, name);
      const result = yield* wait(setUp(ctx));
      isHalfMade = result instanceof ErrorValue;
      return result;
    } finally {
      if (isHalfMade) {
        if (yield* claim.isKept()) yield* this.remove(caller, name);
        else this.program.log(caller, `the half-made tenant "${name}" is kept, since another process may be using it`);
      }
    }
  }

  private *remove(caller: Context, name: string): Steps<void> {
    const tenant = this.known.get(name);
    this.known.delete(name);
    if (tenant === undefined) return;
    this.awake.forget(tenant);
    yield* wait(tenant.driver.remove(caller));
  }

  private used(tenant: Tenant): Driver {
    if (tenant.canRest) this.awake.touch(tenant);
    return tenant.driver;
  }
}
