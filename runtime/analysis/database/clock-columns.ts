// SQLite's clock writes "2027-01-04 13:30:00", and `date.now()` gives "2027-01-04T09:30:00Z". As texts, the second is the
// later for the whole day. A statement that names the clock is respelled as it runs. One that compares a column which the clock
// has filled cannot be, since a column's `order by` and its index go by the text.

import { sqliteDialect } from "../../db/sqlite/dialect.ts";
import type { Expr } from "../../syntax/ast.ts";
import type { Checker } from "../check/checker.ts";
import { makersOf } from "../flow/joined-text.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { timeSpelling } from "./catalogue.ts";
import { argumentsIn, columnNamed, statementsAt } from "./clauses.ts";

const READS_CLOCK = /^[( ]*(?:current_timestamp|datetime ?\()/i;
const ORDERS_BY_VALUE = /^(?:\w+ (?:[<>](?: ?=)?|between) \?|\? [<>](?: ?=)? \w+)$/;

/** Whether the value is a time of day in the program's spelling. A date alone compares rightly with either. */
function isProgramsTime(analysis: ProgramAnalysis, value: Expr): boolean {
  const beforeShift = (maker: Expr) => {
    const call = analysis.asCall(maker);
    return maker.kind === "try" ? maker.value : call?.name.includes("add_") ? call.args[0] : null;
  };
  return makersOf(analysis, [value], beforeShift).some((one) =>
    analysis.asCallOf(one, "date.now", "date.from_ms", "date.at"),
  );
}

export function checkClockColumns({ analysis, typer, report }: Checker): void {
  const { possible, sites, tables } = typer.database;
  if (possible.length === 0 || possible.some(({ dialect }) => dialect !== sqliteDialect)) return;
  const statements = [...sites.keys()].flatMap((node) => statementsAt(analysis, node));
  const filled = new Set<string>();
  for (const table of tables)
    for (const column of table.columns)
      if (READS_CLOCK.test(column.fallback ?? "")) filled.add(`${table.name}.${column.name}`.toLowerCase());
  const stores = statements.flatMap(({ written, stores }) => {
    const table = tables.find(({ name }) => name.toLowerCase() === written);
    return stores.map(({ column, value }) => ({ place: `${written}.${columnNamed(table, column)}`, value }));
  });
  // A default may never be used where the program stores times of its own.
  for (const { place, value } of stores) if (value.text === "?") filled.delete(place);
  for (const { place, value } of stores) if (READS_CLOCK.test(value.text)) filled.add(place);
  if (filled.size === 0) return;
  for (const condition of statements.flatMap(({ where }) => where.flat())) {
    const column = condition.columns.find(({ name, tables }) => tables.some((table) => filled.has(`${table}.${name}`)));
    const [time] = argumentsIn(condition);
    if (column && time && ORDERS_BY_VALUE.test(condition.text) && isProgramsTime(analysis, time))
      report(timeSpelling(time.at, column.name));
  }
}
