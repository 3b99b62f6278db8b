import type { Context } from "../context/context.ts";
import { type Steps, settle, wait } from "../context/waiting.ts";
import { type Driver, ownRows } from "./driver.ts";
import { DatabaseError } from "./errors.ts";
import type { TableDefinition } from "./own-schema.ts";
import { transact, transactionOn } from "./transaction.ts";

/**
 * The table's format, which is how many steps were applied to it, or 0 if it is missing. Each step adds a constraint
 * named for its number.
 */
function* formatOf(ctx: Context, driver: Driver, name: string): Steps<number> {
  const { definitionSql: sql } = driver.dialect;
  const [table] = yield* wait(ownRows<{ definition?: string }>(ctx, driver, sql, [name], transactionOn(ctx, driver)));
  if (!table) return 0;
  const marks = String(table.definition).matchAll(/quillo_format_(\d+)/g);
  return Math.max(1, ...[...marks].map(([, format]) => Number(format)));
}

/** The statements that take a table from one format to its latest. */
function statementsFrom(format: number, { name, steps, expiry }: TableDefinition): string[] {
  let indexCount = 0;
  const statements = steps.map(({ columns = [], indexes = [], fill = [] }, index) => {
    const mark = `constraint quillo_format_${index + 1} check (true)`;
    // SQLite can add a constraint only as part of a new column.
    const [first = `format_${index + 1} text`, ...rest] = columns;
    return [
      ...(index === 0
        ? [`create table ${name} (${columns.join(", ")}, ${mark})`]
        : [`${first} ${mark}`, ...rest].map((column) => `alter table ${name} add column ${column}`)),
      ...fill,
      ...(index === 0 && expiry ? [...indexes, expiry] : indexes).map(
        (on) => `create index ${name}_${++indexCount} on ${name} (${on})`,
      ),
    ];
  });
  return statements.slice(format).flat();
}

function* replacedTables(ctx: Context, driver: Driver, { replaces = {} }: TableDefinition) {
  const found: [name: string, move: string | null][] = [];
  for (const entry of Object.entries(replaces)) if ((yield* formatOf(ctx, driver, entry[0])) > 0) found.push(entry);
  return found;
}

/** Whether the table exists. One that an earlier release made is brought up to date; a later release's is refused. */
export function* hasTable(ctx: Context, driver: Driver, table: TableDefinition): Steps<boolean> {
  if (!driver.mayExist()) return false;
  // Look for the old name first. If another server replaces the table meanwhile, it is then seen under one name or the
  // other.
  const hasOldTable = (yield* replacedTables(ctx, driver, table)).length > 0;
  const format = yield* formatOf(ctx, driver, table.name);
  if (format > table.steps.length)
    throw new DatabaseError(`${table.name} is in format ${format}, which needs a later release of Quillo`);
  if (format === table.steps.length && !hasOldTable) return true;
  if (format === 0 && !hasOldTable) return false;
  const upgrade = (inner: Context) => createTable(inner, driver, table);
  // Inside a transaction, do not take the migration lock: it would be held to the end, and block this request's next
  // upgrade on another connection.
  if (ctx.transaction) yield* upgrade(ctx);
  else yield* transact(ctx, driver, { lock: "migrations" }, (inner) => settle(upgrade(inner)));
  return true;
}

/** Runs the steps that the table has not had, all or none. */
export function* createTable(ctx: Context, driver: Driver, table: TableDefinition): Steps<void> {
  try {
    yield* runMissingSteps(ctx, driver, table);
  } catch (thrown) {
    // A serializable transaction reads the catalogue as it was at its start, and so misses steps that another has run since.
    const wasOvertaken = thrown instanceof DatabaseError && driver.dialect.isAlreadyThere?.(thrown);
    if (!(wasOvertaken && transactionOn(ctx, driver))) throw thrown;
  }
}

function* runMissingSteps(caller: Context, driver: Driver, table: TableDefinition): Steps<void> {
  const ctx = caller.child();
  ctx.meter = null;
  yield* transact(ctx, driver, { lock: `create ${table.name}` }, (inner, transaction) => {
    function* upgrade(): Steps<void> {
      const statements = statementsFrom(yield* formatOf(inner, driver, table.name), table);
      const replaced = yield* replacedTables(inner, driver, table);
      for (const [name, move] of replaced) statements.push(...(move ? [move] : []), `drop table ${name}`);
      for (const sql of statements) yield* wait(ownRows(inner, driver, sql, [], transaction));
    }
    return settle(upgrade());
  });
}
