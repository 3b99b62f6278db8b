import { type Context, effectBits } from "../context/context.ts";
import { missingEffect } from "../context/running.ts";
import { andThen, recovering, type Steps, settle, wait } from "../context/waiting.ts";
import { fail } from "../values/failure.ts";
import { isList } from "../values/list.ts";
import { isMap, keysOf } from "../values/map.ts";
import { textOf } from "../values/print.ts";
import {
  describeKind,
  ErrorValue,
  type Eventually,
  type Fn,
  type List,
  type Value,
  type ValueMap,
} from "../values/value.ts";
import type { Databases } from "./databases.ts";
import type { Driver, Outcome, Wanted } from "./driver.ts";
import { ENGINES } from "./engines.ts";
import { asErrorValue, databaseResult, Unavailable } from "./errors.ts";
import { DEFAULT_MIGRATIONS_FOLDER } from "./migration-files.ts";
import { migrate as applyMigrations, readMigrations } from "./migrations.ts";
import { currentDatabase, tenantDatabasesOf } from "./program-database.ts";
import { readTransactionCall, runTransaction } from "./program-transaction.ts";
import { sqlNames } from "./sql/names.ts";
import { admitWrite, runForEach, runSql } from "./statements.ts";
import type { TenantDatabases } from "./tenant-databases.ts";
import { isTenantName } from "./tenant-name.ts";

// The `db.*` builtins, and the same calls on a database from `db.connect`.

type Locate = (ctx: Context) => Eventually<Driver>;

function refuseWhileChoosing(ctx: Context): void {
  if (ctx.tenantSetup?.isChoosing)
    fail("the function given to `db.open` cannot use `db`: look tenants up through `db.connect`");
}

function databasesOf(ctx: Context): Databases {
  refuseWhileChoosing(ctx);
  return ctx.program.db.databases;
}

function tenantsIfAny(ctx: Context): TenantDatabases | null {
  refuseWhileChoosing(ctx);
  return tenantDatabasesOf(ctx.program);
}

const programDatabase: Locate = (ctx) => {
  refuseWhileChoosing(ctx);
  return currentDatabase(ctx);
};

function sqlCall(locate: Locate, wanted: Wanted, shape: (outcome: Outcome) => Value) {
  const failed = (ctx: Context, thrown: unknown) => {
    const error = asErrorValue(ctx, thrown);
    // A lookup that was given an error value never ran, so it must not pass for one that found nothing.
    if (wanted !== "count" && error.origin !== "database") error.fault ??= "argument";
    return error;
  };
  return (ctx: Context, sql: string, ...args: Value[]): Eventually<Value> => {
    try {
      const driver = locate(ctx);
      const outcome =
        driver instanceof Promise
          ? driver.then((found) => runSql(ctx, found, sql, args, wanted))
          : runSql(ctx, driver, sql, args, wanted);
      return outcome instanceof Promise ? outcome.then(shape, (thrown) => failed(ctx, thrown)) : shape(outcome);
    } catch (thrown) {
      return failed(ctx, thrown);
    }
  };
}

function* migrateFolder(ctx: Context, locate: Locate, folder: string): Steps<Value> {
  const migrations = yield* readMigrations(
    ctx,
    folder,
    ENGINES.map(({ dialect }) => dialect),
  );
  const tenants = locate === programDatabase ? tenantsIfAny(ctx) : null;
  if (tenants && ctx.tenant === null) {
    tenants.noteMigrations(migrations);
    return [];
  }
  const driver = yield* wait(locate(ctx));
  admitWrite(ctx, driver);
  return yield* applyMigrations(ctx, driver, migrations);
}

function callsOn(locate: Locate) {
  const withDriver = <T>(ctx: Context, work: (driver: Driver) => Steps<T>) =>
    databaseResult(ctx, () => andThen(locate(ctx), (driver) => settle(work(driver))));
  return {
    query: sqlCall(locate, "rows", ({ rows }) => rows),
    one: sqlCall(locate, "first", ({ rows }) => rows[0] ?? null),
    exec: sqlCall(locate, "count", ({ changes, lastId }) => ({ changes, last_id: lastId })),
    exec_many: (ctx: Context, sql: string, rows: List) =>
      withDriver(ctx, function* (driver) {
        return { changes: yield* runForEach(ctx, driver, sql, rows) };
      }),
    transaction(ctx: Context, first: ValueMap | Fn, second?: Fn) {
      const call = readTransactionCall(first, second);
      return withDriver(ctx, (driver) => runTransaction(ctx, driver, call));
    },
    migrate: (ctx: Context, folder = DEFAULT_MIGRATIONS_FOLDER) =>
      databaseResult(ctx, () => settle(migrateFolder(ctx, locate, folder))),
  };
}

export const programCalls = callsOn(programDatabase);

const opening = (ctx: Context, steps: Steps<void>): Eventually<Value> =>
  databaseResult(ctx, () => andThen(settle(steps), () => null));

export function open(ctx: Context, target: string | Fn, options: ValueMap = {}): Eventually<Value> {
  const [option] = keysOf(options);
  if (option !== undefined) fail(`unknown option \`${option}\`: settings such as pool_size go in the URL`);
  return opening(ctx, databasesOf(ctx).open(ctx, target));
}

export const system = (ctx: Context, target: string) => opening(ctx, databasesOf(ctx).openSystem(ctx, target));

type Check = readonly [wanted: string, fits: (value: Value | undefined) => boolean];

const isText = (value: unknown) => typeof value === "string";
const isFunction = (value: unknown) => typeof value === "function";
const TEXT: Check = ["a str", isText];

/**
 * Makes a method of a `db.connect` handle. Emitted code does not know it as a builtin, so it checks its own arguments
 * and effects.
 */
function method(
  name: string,
  code: (ctx: Context, ...args: never[]) => Eventually<Value>,
  checks: Check[],
  takesMore = false,
): Fn {
  const effects = name === "sql_name" ? 0 : effectBits(["db"]);
  const checked = (ctx: Context, ...args: (Value | undefined)[]) => {
    if (effects & ~ctx.effects) missingEffect(ctx, name, effects);
    if (args.length > checks.length && !takesMore) fail(`\`${name}\` was given too many arguments`);
    for (const [index, [wanted, fits]] of checks.entries()) {
      const given = args[index];
      if (fits(given)) continue;
      fail(
        `\`${name}\`: argument ${index + 1} must be ${wanted}, not ${given === undefined ? "missing" : describeKind(given)}`,
      );
    }
    return code(ctx, ...(args as never[]));
  };
  return Object.defineProperty(checked, "name", { value: `fn ${name}` });
}

function handleFor(driver: Driver): ValueMap {
  const calls = callsOn(() => driver);
  return {
    query: method("query", calls.query, [TEXT], true),
    one: method("one", calls.one, [TEXT], true),
    exec: method("exec", calls.exec, [TEXT], true),
    exec_many: method("exec_many", calls.exec_many, [TEXT, ["a list", isList]]),
    transaction: method("transaction", calls.transaction, [
      ["a map or a fn", (value) => isMap(value) || isFunction(value)],
      ["a fn", (value) => value === undefined || isFunction(value)],
    ]),
    migrate: method("migrate", calls.migrate, [["a str", (value) => value === undefined || isText(value)]]),
    sql_name: method("sql_name", (_, names: string | List) => sqlNames(names), [
      ["a str or a list", (value) => isText(value) || isList(value)],
    ]),
  };
}

export const connect = (ctx: Context, target: string): Eventually<Value> =>
  databaseResult(ctx, () => andThen(settle(ctx.program.db.databases.connect(ctx, target)), handleFor));

export const tenantsOf = (ctx: Context): TenantDatabases =>
  tenantsIfAny(ctx) ?? fail('it needs a database for each tenant, as `db.open("orgs/{tenant}.db")` gives');

export const tenants = (ctx: Context): Eventually<Value> =>
  databaseResult(ctx, () => settle(tenantsOf(ctx).names(ctx)));

export function tenantExists(ctx: Context, name: string): Eventually<Value> {
  const all = tenantsOf(ctx);
  return recovering(
    () => isTenantName(name) && settle(all.exists(ctx, name)),
    (thrown) => {
      // The result is a bool, and false would be wrong when the database cannot be reached. So this is a failure.
      throw thrown instanceof ErrorValue ? new Unavailable(textOf(thrown.payload)) : thrown;
    },
  );
}
