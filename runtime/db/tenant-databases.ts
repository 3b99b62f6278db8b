import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { Reply } from "../context/signals.ts";
import { pause } from "../context/timers.ts";
import { withOwnErrorScope } from "../context/unseen-errors.ts";
import { andThen, type Steps, settle, wait } from "../context/waiting.ts";
import { ErrorValue, type Eventually, type Fn, type Value } from "../values/value.ts";
import type { Driver } from "./driver.ts";
import { DatabaseError, refuseIfReadOnly } from "./errors.ts";
import { IdleLimit } from "./idle-limit.ts";
import { type Migration, migrate } from "./migrations.ts";
import type { Target } from "./target.ts";
import { type Claim, TenantClaims } from "./tenant-claims.ts";
import type { TenantTargets } from "./tenant-targets.ts";
import { outcomeOf } from "./transaction.ts";
import { isUnfinished, markFinished, markUnfinished } from "./unfinished-tenant.ts";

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

const overtaken = (name: string) =>
  new DatabaseError(
    `setting up the tenant "${name}" stalled for so long that another process has undone it`,
    "conflict",
  );

/** A database for each tenant. Nothing is kept for a name that has none, since any visitor can make names up. */
export class TenantDatabases {
  private readonly claims: TenantClaims;
  private readonly known = new Map<string, Tenant>();
  private readonly idleLimit: IdleLimit<Tenant>;
  /** The tenants that `new_tenant` is still setting up in this process, and who waits for each. */
  private readonly creating = new Map<string, { claim: Claim | null; readonly waiting: (() => void)[] }>();
  private readonly folders: (readonly Migration[])[] = [];

  constructor(
    private readonly program: Program,
    private readonly targets: TenantTargets,
  ) {
    this.claims = new TenantClaims(program);
    // A tenant whose connections are closed is forgotten, and looked up again when next used. So a database that was
    // deleted by hand is not recreated.
    this.idleLimit = new IdleLimit(program.host, ({ name }) => {
      if (!this.creating.has(name)) this.known.delete(name);
    });
  }

  noteMigrations(migrations: readonly Migration[]): void {
    const listing = (folder: readonly Migration[]) => folder.map(({ path }) => path).join("\n");
    if (!this.folders.some((folder) => listing(folder) === listing(migrations))) this.folders.push(migrations);
  }

  current(ctx: Context): Eventually<Driver> {
    const name = ctx.tenant;
    const tenant = name === null || this.isHidden(ctx, name) ? undefined : this.known.get(name);
    if (tenant?.migrated === this.folders.length && !this.creating.has(tenant.name)) return this.used(tenant);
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

  /**
   * Whether the tenant is still being set up by other work. It is hidden until then, since writes to it would be lost
   * if the setup failed.
   */
  private isHidden(ctx: Context, name: string): boolean {
    return this.creating.size > 0 && this.creating.has(name) && !ctx.tenantSetup?.creating.includes(name);
  }

  private *isClaimedElsewhere(ctx: Context, name: string): Steps<boolean> {
    if (this.known.has(name) || this.creating.has(name)) return false;
    const state = yield* this.claims.stateOf(ctx, name);
    return state === "lapsed" ? !(yield* this.clearUp(ctx, name)) : state === "held";
  }

  /** Removes what a process left half made when it was killed. False if another process has taken that on. */
  private *clearUp(caller: Context, name: string): Steps<boolean> {
    const claim = yield* this.claims.take(name, "lapsed");
    if (claim === null) return (yield* this.claims.stateOf(caller, name)) === "free";
    yield* this.endClaim(this.sharedContext(caller, name), name, claim);
    return true;
  }

  /** Gives up the claim, having removed the tenant's database if its setup did not finish. */
  private *endClaim(ctx: Context, name: string, claim: Claim): Steps<void> {
    let isClear = false;
    try {
      const target = yield* this.targets.targetOf(ctx, name);
      const driver = this.known.get(name)?.driver ?? (target && this.program.db.registry.driverFor(target));
      if (!(yield* claim.isKept())) {
        // The file that it has open may have been replaced.
        yield* wait(driver?.rest());
        return;
      }
      if (driver && (yield* isUnfinished(ctx, driver))) {
        this.forget(name);
        yield* wait(driver.remove(ctx));
      }
      isClear = true;
    } finally {
      if (!isClear) this.forget(name);
      yield* isClear ? claim.release() : claim.abandon();
    }
  }

  /** A context with no compute limit, for work whose result other requests share. */
  private sharedContext(caller: Context, name: string): Context {
    const ctx = this.program.newContext();
    ctx.tenant = name;
    ctx.tenantSetup = { isChoosing: false, creating: [] };
    // The pool must know of the connections that the caller holds meanwhile.
    ctx.transaction = caller.transaction;
    return ctx;
  }

  /** Null unless the tenant has a database that is fully set up. */
  private *storedTarget(ctx: Context, name: string): Steps<Target | null> {
    const target = yield* this.targets.targetOf(ctx, name);
    if (target === null) return null;
    const driver = this.known.get(name)?.driver ?? this.program.db.registry.peek(target);
    let exists = yield* wait(driver.exists(ctx));
    // Check again after reading the claim: in between, a failed setup may have removed the database and released its
    // claim.
    if (exists && !this.known.has(name)) {
      exists = !(yield* this.isClaimedElsewhere(ctx, name)) && (yield* wait(driver.exists(ctx)));
    }
    if (!this.known.has(name) && driver.idleConnections > 0) void driver.rest();
    return exists && !this.isHidden(ctx, name) ? target : null;
  }

  private remember(name: string, target: Target, driver = this.program.db.registry.driverFor(target)): Tenant {
    const tenant = this.known.get(name) ?? { name, driver, canRest: target.canRest, migrated: 0, migrating: null };
    this.known.set(name, tenant);
    return tenant;
  }

  private *open(ctx: Context, name: string): Steps<Driver | null> {
    const claim = this.creating.get(name)?.claim;
    // If this process stalled until its claim expired, the name may be someone else's tenant by now.
    if (claim && !claim.isFresh() && !(yield* claim.isKept())) throw overtaken(name);
    let tenant = this.known.get(name);
    if (tenant === undefined) {
      const target = yield* this.storedTarget(ctx, name);
      if (target === null) return null;
      tenant = this.remember(name, target);
    }
    this.used(tenant);
    while (tenant.migrated < this.folders.length) {
      const migrating = tenant.migrating ?? settle(this.migrateNext(this.sharedContext(ctx, tenant.name), tenant));
      if (migrating instanceof Promise) tenant.migrating = migrating;
      yield* wait(migrating);
    }
    return tenant.driver;
  }

  private *migrateNext(ctx: Context, tenant: Tenant): Steps<void> {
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
    const claimed = yield* this.claims.all(ctx);
    for (const name of candidates) {
      if (this.isHidden(ctx, name) || (claimed.has(name) && !(yield* this.exists(ctx, name)))) continue;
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
    const driver = this.program.db.registry.driverFor(target);
    if (!(yield* wait(driver.create(ctx)))) return false;
    this.remember(name, target, driver);
    return true;
  }

  /** Waits while other work, here or in another process, is setting the tenant up. */
  private *untilSettled(ctx: Context, name: string): Steps<void> {
    for (;;) {
      if (yield* this.isClaimedElsewhere(ctx, name)) yield pause(this.program.host, ASK_AGAIN_MS);
      else if (this.isHidden(ctx, name))
        yield new Promise<void>((resolve) => this.creating.get(name)?.waiting.push(resolve));
      else return;
    }
  }

  /** Makes and migrates the tenant's database, if it has none and can be given one. */
  *ensure(ctx: Context, name: string): Steps<void> {
    do {
      yield* this.untilSettled(ctx, name);
      if (!(yield* this.open(ctx, name)) && !this.isHidden(ctx, name)) {
        yield* this.create(ctx, name);
        yield* this.open(ctx, name);
      }
    } while (this.isHidden(ctx, name) || (yield* this.isClaimedElsewhere(ctx, name)));
  }

  /** Makes the database and runs `setUp` as its tenant. It leaves a whole tenant or none, even if the process is killed. */
  *createTenant(caller: Context, name: string, setUp: Fn): Steps<Value> {
    for (;;) {
      yield* this.untilSettled(caller, name);
      if (yield* this.exists(caller, name)) return taken(name);
      if (this.isHidden(caller, name)) continue;
      this.known.delete(name);
      const creation = { claim: null as Claim | null, waiting: [] as (() => void)[] };
      this.creating.set(name, creation);
      try {
        creation.claim = yield* this.claims.take(name, "free");
        if (creation.claim) return yield* this.createClaimed(caller, name, setUp, creation.claim);
      } finally {
        this.creating.delete(name);
        for (const resume of creation.waiting) resume();
      }
    }
  }

  private *createClaimed(caller: Context, name: string, setUp: Fn, claim: Claim): Steps<Value> {
    const ctx = withOwnErrorScope(caller);
    ctx.tenant = name;
    ctx.tenantSetup = { isChoosing: false, creating: [...(caller.tenantSetup?.creating ?? []), name] };
    const shared = this.sharedContext(caller, name);
    let isHalfMade = false;
    try {
      if (!(yield* this.create(ctx, name))) {
        if (yield* this.exists(ctx, name)) return taken(name);
        throw new DatabaseError(`no database can be made for the tenant "${name}"`);
      }
      isHalfMade = true;
      const { driver } = this.known.get(name) as Tenant;
      yield* markUnfinished(shared, driver);
      yield* this.open(ctx, name);
      const result = yield* outcomeOf(ctx, () => setUp(ctx));
      if (result instanceof ErrorValue) return result;
      if (!(yield* claim.isKept())) throw overtaken(name);
      yield* markFinished(shared, driver);
      isHalfMade = false;
      if (result instanceof Reply) throw result;
      return result;
    } finally {
      yield* isHalfMade ? this.endClaim(shared, name, claim) : claim.release();
    }
  }

  private forget(name: string): void {
    const tenant = this.known.get(name);
    this.known.delete(name);
    if (tenant) this.idleLimit.forget(tenant);
  }

  private used(tenant: Tenant): Driver {
    if (tenant.canRest) this.idleLimit.touch(tenant);
    return tenant.driver;
  }
}
