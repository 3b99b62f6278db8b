import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { andThen, type Steps, settle, wait } from "../context/waiting.ts";
import type { Eventually, Fn } from "../values/value.ts";
import { type Driver, ownRows } from "./driver.ts";
import { parseTarget } from "./engines.ts";
import { DatabaseError } from "./errors.ts";
import type { Registry } from "./registry.ts";
import type { Purpose, Target } from "./target.ts";
import { TENANT_HOLE } from "./tenant-name.ts";
import { TenantTargets } from "./tenant-targets.ts";
import { transactionOn } from "./transaction.ts";

const SYSTEM_FILE = "quillo-system.db";

interface Single {
  readonly kind: "single";
  readonly target: Target;
  readonly driver: Driver;
}

/** "implicit" is the memory database that a program has before any `db.open`. "invalid" is a target that names none. */
type Choice =
  | Single
  | { readonly kind: "implicit"; readonly driver: Driver }
  | { readonly kind: "per-tenant"; readonly targets: TenantTargets }
  | { readonly kind: "invalid"; readonly error: DatabaseError };

const asConnectionError = (thrown: unknown) => {
  if (thrown instanceof DatabaseError) return new DatabaseError(thrown.payload, "connection");
  throw thrown;
};

/** Which database is the program's, and which is the system's. */
export class Databases {
  /** Tests replace each database with a temporary one. */
  rewriteTarget: (target: string) => string = (target) => target;
  private chosen: Choice | null = null;
  /** The last choice that opened. */
  private proven: Choice | null = null;
  /** Undefined until the environment has been asked. */
  private namedSystem: Choice | null | undefined;
  private defaultSystem: Choice | null = null;

  constructor(
    private readonly program: Program,
    private readonly registry: Registry,
  ) {}

  private get choice(): Choice {
    this.chosen ??= this.fromEnvironment("QUILLO_DB", "program") ?? {
      kind: "implicit",
      driver: this.registry.driverFor(parseTarget(":memory:")),
    };
    return this.chosen;
  }

  private fromEnvironment(name: string, purpose: Purpose): Choice | null {
    const text = this.program.host.env(name);
    return text ? this.choose(text, purpose) : null;
  }

  private choose(given: string | Fn, purpose: Purpose, mayVary = purpose === "program"): Choice {
    try {
      const text = typeof given === "string" ? this.rewriteTarget(given) : given;
      if (typeof text !== "string" || text.includes(TENANT_HOLE)) {
        if (!mayVary) throw new DatabaseError(`only \`db.open\` takes a target with ${TENANT_HOLE}`);
        return { kind: "per-tenant", targets: new TenantTargets(this.program, text, this) };
      }
      const target = parseTarget(text);
      return { kind: "single", target, driver: this.registry.driverFor(target, purpose) };
    } catch (thrown) {
      return { kind: "invalid", error: asConnectionError(thrown) };
    }
  }

  private *connected(ctx: Context, choice: Choice): Steps<void> {
    if (choice.kind === "invalid") throw choice.error;
    if (choice.kind !== "single") return;
    const { target, driver } = choice;
    try {
      yield* wait(driver.prepareForWrites(ctx));
      yield* wait(ownRows(ctx, driver, "select 1"));
    } catch (thrown) {
      const { payload } = asConnectionError(thrown);
      throw new DatabaseError(target.cannotOpen(this.program.host, payload), "connection");
    }
  }

  /**
   * Opens the program's database. If that fails and none is open yet, the target is kept and each statement tries it
   * again, so that nothing is written to the memory database by mistake.
   */
  *open(ctx: Context, given: string | Fn): Steps<void> {
    const choice = this.choose(given, "program");
    if (this.proven === null) this.switchTo(choice);
    yield* this.connected(ctx, choice);
    this.switchTo(choice);
    this.proven = choice;
  }

  /** Throws unless the program's database has opened, or opens now. */
  *reopen(ctx: Context): Steps<void> {
    const { choice } = this;
    if (choice === this.proven || (choice.kind === "single" && transactionOn(ctx, choice.driver))) return;
    yield* this.connected(ctx, choice);
    if (choice.kind === "single" && choice === this.chosen) this.proven = choice;
  }

  private switchTo(choice: Choice): void {
    this.chosen = choice;
    this.defaultSystem = null;
  }

  *connect(ctx: Context, given: string): Steps<Driver> {
    const choice = this.choose(given, "program", false);
    yield* this.connected(ctx, choice);
    return (choice as Single).driver;
  }

  *openSystem(ctx: Context, given: string): Steps<void> {
    const choice = this.choose(given, "system");
    this.namedSystem = choice;
    yield* this.connected(ctx, choice);
    this.system();
  }

  get isConfigured(): boolean {
    return this.choice.kind !== "implicit";
  }

  /** Null unless each tenant has a database. */
  get tenantTargets(): TenantTargets | null {
    const { choice } = this;
    return choice.kind === "per-tenant" ? choice.targets : null;
  }

  /** The same as `single`, but opened if it has not been yet. */
  opened(ctx: Context): Eventually<Driver> {
    const { choice } = this;
    if (choice.kind === "invalid") throw choice.error;
    if (choice.kind === "per-tenant") return this.single();
    if (choice.kind === "implicit" || choice === this.proven) return choice.driver;
    // It was named by the environment, or did not open when it was chosen.
    return andThen(settle(this.reopen(ctx)), () => choice.driver);
  }

  /** The program's database, or the system's if the program has one for each tenant. */
  single(): Driver {
    const { choice } = this;
    if (choice.kind === "invalid") throw choice.error;
    return choice.kind === "per-tenant" ? this.system().driver : choice.driver;
  }

  /** Whether a write to this database would be lost at the next start, though nobody chose that. */
  isImplicit(driver: Driver): boolean {
    return this.chosen?.kind === "implicit" && this.chosen.driver === driver;
  }

  /**
   * The system database: the one that was named, or else the program's database server through another pool, or else a
   * file beside the program.
   */
  system(): Single {
    if (this.namedSystem === undefined) this.namedSystem = this.fromEnvironment("QUILLO_SYSTEM_DB", "system");
    const system = this.namedSystem ?? this.defaultSystem ?? this.chooseDefaultSystem();
    if (system.kind === "invalid") throw system.error;
    if (this.choice.kind === "single" && this.choice.driver === (system as Single).driver) {
      const reason = "the system database cannot be the program's own SQLite file: name another with `db.system`";
      throw new DatabaseError(reason, "connection");
    }
    return system as Single;
  }

  private chooseDefaultSystem(): Choice {
    const { choice } = this;
    // Do not fall back to a file: this server would then stop sharing state with the others that use the intended
    // database.
    if (choice.kind === "invalid") return choice;
    this.defaultSystem =
      choice.kind === "single" && choice.target.isOnServer
        ? { ...choice, driver: this.registry.driverFor(choice.target, "system") }
        : this.choose(SYSTEM_FILE, "system");
    return this.defaultSystem;
  }
}
