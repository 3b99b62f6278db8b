import type { Context } from "../context/context.ts";
import { checkLimits } from "../context/running.ts";
import { andThen, type Steps, settle, wait } from "../context/waiting.ts";
import { fail } from "../values/failure.ts";
import { isList, itemsOf } from "../values/list.ts";
import { describeKind, ErrorValue, type Eventually, type List, type Value } from "../values/value.ts";
import { type Driver, EMPTY_OUTCOME, type Outcome, type Query, type Runner, type Wanted } from "./driver.ts";
import { DatabaseError, refuseIfReadOnly } from "./errors.ts";
import { fillPlaceholders } from "./sql/placeholders.ts";
import { checkScript, refuseReserved } from "./sql/scripts.ts";
import { withoutBlankSecrets } from "./sql/secrets.ts";
import { type Statement, scanSql } from "./sql/statement.ts";
import { timed } from "./timing.ts";
import { noteWritten, type Transaction, transact, transactionOn } from "./transaction.ts";

// Runs the program's own SQL: checks that it is allowed, and tells live pages what it read and wrote.

function refuseErrors(values: readonly Value[]): void {
  for (const value of values) if (value instanceof ErrorValue) throw value;
}

function statementsOf(driver: Driver, sql: string): readonly Statement[] {
  const statements = scanSql(sql, driver.dialect);
  if (statements.length === 0) throw new DatabaseError("the SQL holds no statement");
  return statements;
}

function onlyStatement(statements: readonly Statement[]): Statement {
  if (statements.length > 1) throw new DatabaseError("several statements can run only in `db.exec`, with no values");
  if (statements[0].control) checkScript(statements, false);
  return statements[0];
}

/** Throws unless the statement may run here. */
function admit(ctx: Context, driver: Driver, statement: Statement): void {
  // Check the compute limit at each statement. A loop of slow ones would take too long to run out of fuel.
  if (ctx.meter) checkLimits(ctx, 0);
  refuseReserved(statement);
  if (ctx.follow) {
    for (const table of statement.tablesRead) ctx.follow(`db:${table}`);
    ctx.program.db.changeWatcher.watch(ctx, driver);
  }
  if (!statement.reads) admitWrite(ctx, driver);
}

export function admitWrite(ctx: Context, driver: Driver): void {
  refuseIfReadOnly(ctx, "write to the database");
  const { program } = ctx;
  if (program.phase !== "loading" && program.db.databases.isImplicit(driver)) {
    fail(
      'this write would be lost at the next restart: call `db.open` at the top level, with a file name or ":memory:"',
    );
  }
  ctx.toolCall?.noteChange("a database write");
  (ctx.transaction as Transaction | null)?.noteOutsideEffect(driver);
}

const queryOf = (ctx: Context, statement: Statement, values: readonly Value[], wanted: Wanted): Query => ({
  ctx,
  statement,
  values,
  wanted,
  mode: ctx.toolCall?.readOnly ? "read" : "durable",
});

/**
 * Whether the statement may have changed anything. One that writes inside a `with` clause, or changes the schema,
 * reports no count.
 */
const hasWritten = (statement: Statement, changes: number) =>
  changes > 0 || !statement.changesRows || statement.tablesWritten.length > 1;

function execute(runner: Runner, transaction: Transaction | null, query: Query): Eventually<Outcome> {
  const { ctx, statement } = query;
  const result = ctx.program.host.metrics ? timed(ctx, statement.verb, () => runner.run(query)) : runner.run(query);
  if (statement.reads || ctx.program.announce === null) return result;
  return andThen(result, (outcome) => {
    if (hasWritten(statement, outcome.changes)) noteWritten(ctx, transaction, statement.tablesWritten);
    return outcome;
  });
}

export function runSql(
  ctx: Context,
  driver: Driver,
  sql: string,
  args: readonly Value[],
  wanted: Wanted,
): Eventually<Outcome> {
  refuseErrors(args);
  const statements = statementsOf(driver, sql);
  if (statements.length > 1 && wanted === "count" && args.length === 0)
    return settle(runScript(ctx, driver, statements));
  const statement = onlyStatement(statements);
  const filled = fillPlaceholders(statement, args);
  const guardsSecrets = statement.secrets.length > 0 && (ctx.request || ctx.toolCall);
  const values = guardsSecrets ? withoutBlankSecrets(filled, statement.secrets) : filled;
  admit(ctx, driver, statement);
  const transaction = ctx.transaction && transactionOn(ctx, driver);
  return execute(transaction ?? driver, transaction, queryOf(ctx, statement, values, wanted));
}

/** Runs statements that take no values, and gives the last one's outcome. */
function* runInOrder(ctx: Context, transaction: Transaction, statements: readonly Statement[]): Steps<Outcome> {
  let outcome = EMPTY_OUTCOME;
  for (const statement of statements) {
    outcome = yield* wait(execute(transaction, transaction, queryOf(ctx, statement, [], "count")));
  }
  return outcome;
}

function* runScript(ctx: Context, driver: Driver, statements: readonly Statement[]): Steps<Outcome> {
  const outer = transactionOn(ctx, driver);
  const standsAlone = checkScript(statements, outer !== null);
  for (const statement of statements) {
    fillPlaceholders(statement, []);
    admit(ctx, driver, statement);
  }
  if (outer !== null || !standsAlone) {
    return yield* transact(ctx, driver, {}, (inner, within) => settle(runInOrder(inner, within, statements)));
  }
  const connection = yield* wait(driver.reserve(ctx));
  try {
    let outcome = EMPTY_OUTCOME;
    for (const statement of statements) outcome = yield* wait(connection.run(queryOf(ctx, statement, [], "count")));
    return outcome;
  } finally {
    connection.release();
    noteWritten(ctx, null, new Set(statements.flatMap((statement) => statement.tablesWritten)));
  }
}

/** `db.exec_many`. Gives the sum of the changes. */
export function* runForEach(ctx: Context, driver: Driver, sql: string, given: List): Steps<number> {
  const lists = itemsOf(given).map((row, index) =>
    isList(row) ? itemsOf(row) : fail(`each row must be a list of values, but row ${index} is ${describeKind(row)}`),
  );
  for (const list of lists) refuseErrors(list);
  const statement = onlyStatement(statementsOf(driver, sql));
  const odd = lists.findIndex((list) => list.length !== lists[0].length);
  if (odd >= 0) throw new DatabaseError(`row ${odd} has ${lists[odd].length} values, but row 0 has ${lists[0].length}`);
  const rows = lists.map((list) => fillPlaceholders(statement, list));
  admit(ctx, driver, statement);
  if (rows.length === 0) return 0;
  return yield* transact(ctx, driver, {}, (inner, transaction) => {
    const running = () => transaction.connection.runMany(queryOf(inner, statement, [], "count"), rows);
    return andThen(
      timed(inner, statement.verb, () => transaction.watched(running)),
      (changes) => {
        if (hasWritten(statement, changes)) noteWritten(inner, transaction, statement.tablesWritten);
        return changes;
      },
    );
  });
}
