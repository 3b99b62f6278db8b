import type { SqliteCell } from "../../context/host-database.ts";

export interface SqlFunction {
  readonly name: string;
  /** SQLite allows only such a function in an index. */
  readonly deterministic: boolean;
  call(...args: SqliteCell[]): SqliteCell;
}

export interface Pinning {
  now(): number;
  randomBytes(count: number): Uint8Array;
  /** The one value of a query, on a connection that has SQLite's own functions. */
  evaluate(sql: string, values: SqliteCell[]): SqliteCell;
}

/** Where each function takes its time, which is "now" if it is left out. */
const TIME_ARGUMENT = { date: 0, time: 0, datetime: 0, julianday: 0, unixepoch: 0, strftime: 1 };

/**
 * Replacements for the SQLite functions that read the real clock or random numbers, as `default current_timestamp`
 * does.
 */
export function pinnedSqlFunctions({ now, randomBytes, evaluate }: Pinning): SqlFunction[] {
  const dated =
    (name: string, position: number) =>
    (...args: SqliteCell[]) => {
      if (args.length === position || /^now$/i.test(`${args[position]}`))
        args[position] = new Date(now()).toISOString();
      return evaluate(`select ${name}(${args.map(() => "?")})`, args);
    };
  return [
    ...Object.entries(TIME_ARGUMENT).map(([name, position]) => ({
      name,
      deterministic: true,
      call: dated(name, position),
    })),
    { name: "current_date", deterministic: false, call: dated("date", 0) },
    { name: "current_time", deterministic: false, call: dated("time", 0) },
    { name: "current_timestamp", deterministic: false, call: dated("datetime", 0) },
    { name: "random", deterministic: false, call: () => new DataView(randomBytes(8).buffer).getBigInt64(0) },
    { name: "randomblob", deterministic: false, call: (count) => randomBytes(Math.max(1, Number(count))) },
  ];
}
