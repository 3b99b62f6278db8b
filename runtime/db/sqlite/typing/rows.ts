import { computed } from "./dec-sql.ts";
import type { TypedSelect } from "./scope.ts";
import type { SqlType, Typed } from "./types.ts";

/** One value, or several side by side: `price`, `(price, id)` or the columns of a subquery. */
export interface Row {
  readonly values: readonly Typed[];
  /** Its SQL, given the SQL that each value is to have. */
  write(values: readonly string[]): string;
}

/**
 * A value that comes out of a subquery or a function. SQLite drops its collation there, so a computed dec gets it
 * again.
 */
export const passedOn = (sql: string, type: SqlType): Typed =>
  type.kind === "computed" ? computed(sql) : { sql, type };

/** The columns of a select. They are converted outside it, so that its own sorting and grouping are not disturbed. */
export function rowOfSelect({ sql, columns }: TypedSelect): Row {
  const names = columns.map((_, index) => `c${index}`);
  return {
    values: columns.map(({ type }, index) => ({ sql: names[index], type })),
    write: (values) =>
      values.every((value, index) => value === names[index])
        ? sql
        : // Without a `where`, the `on conflict` of an upsert would be read as part of a join.
          `with _quillo_rows(${names}) as (${sql}) select ${values} from _quillo_rows where true`,
  };
}
