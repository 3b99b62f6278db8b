import type { Context } from "../context/context.ts";
import { type Steps, settle, wait } from "../context/waiting.ts";
import { type Driver, ownQuery } from "./driver.ts";
import { DatabaseError } from "./errors.ts";
import type { OwnName } from "./sql/statement.ts";
import { transact, transactionOn } from "./transaction.ts";

export interface TableDefinition {
  readonly name: OwnName;
  /** Stored with the table. Raise it when a release that reads the old one would go wrong. */
  readonly format: number;
  /** As in `create table`, with the types that both engines share: text, bigint and double precision. */
  readonly columns: string;
  /** The columns of each index. */
  readonly indexes?: readonly string[];
  /** A column of milliseconds since 1970, past which a row is removed in time. */
  readonly expiry?: string;
}

/** Whether the table exists. Throws if a later release made it. */
export function* hasTable(ctx: Context, driver: Driver, { name, format }: TableDefinition): Steps<boolean> {
  if (!driver.mayExist()) return false;
  const runner = transactionOn(ctx, driver) ?? driver;
  const { rows } = yield* wait(runner.run(ownQuery(ctx, driver.dialect, driver.dialect.definitionSql, [name])));
  if (rows.length === 0) return false;
  const stored = Number(/quillo_format_(\d+)/.exec(String((rows[0] as { definition?: string }).definition))?.[1]);
  if (stored > format) throw new DatabaseError(`${name} is in format ${stored}, which needs a later release of Quillo`);
  return true;
}

/** The format is the name of a constraint, so that it comes and goes with its table. */
export function* createTable(ctx: Context, driver: Driver, table: TableDefinition): Steps<void> {
  const { name, format, columns, indexes = [], expiry } = table;
  const definitions = [
    `create table ${name} (${columns}, constraint quillo_format_${format} check (true))`,
    ...[...indexes, ...(expiry ? [expiry] : [])].map(
      (on, index) => `create index ${name}_${index + 1} on ${name} (${on})`,
    ),
  ];
  yield* transact(ctx, driver, { lock: `create ${name}` }, (inner, transaction) => {
    function* create(): Steps<void> {
      if (yield* hasTable(inner, driver, table)) return;
      for (const sql of definitions) yield* wait(transaction.run(ownQuery(inner, driver.dialect, sql)));
    }
    return settle(create());
  });
}
