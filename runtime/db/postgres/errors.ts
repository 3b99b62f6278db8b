import type { DriverError } from "../../context/host-database.ts";
import { DatabaseError, type ErrorKind } from "../errors.ts";

const KINDS: readonly [sqlState: RegExp, kind: ErrorKind][] = [
  [/^23505/, "unique"],
  [/^(23503|23001)/, "foreign_key"],
  [/^23502/, "not_null"],
  // A check, an exclusion constraint, `raise exception`, and a value too long or too large for its column.
  [/^(23514|23P01|P0001|22001|22003)/, "check"],
  [/^(40001|40P01|55P03|57014)/, "conflict"],
  [/^25006/, "read_only"],
  // Lost, shut down, full, refusing the user, or lacking the database. No SQLSTATE means that the socket failed.
  [/^(08(?!P01)|57P|53300|28|3D000|$)/, "connection"],
];

/** The context of an error that arose while a value was converted to its placeholder's type. */
const IN_PARAMETER = /^(?:unnamed portal|portal ".*") parameter \$\d/;

class PostgresError extends DatabaseError {
  constructor(
    message: string,
    readonly sqlState: string,
    kind = KINDS.find(([pattern]) => pattern.test(sqlState))?.[1] ?? null,
  ) {
    super(message, kind);
  }
}

export function throwTranslated(thrown: unknown): never {
  const { message, code = "", where = "" } = thrown as DriverError;
  const error = new PostgresError(message, code);
  // `where id = ?` with "abc" finds no row on SQLite, and `?? reply 404` is as right here: the value is wrong, not the query.
  if (code.startsWith("22") && IN_PARAMETER.test(where)) error.fault = "argument";
  throw error;
}

/**
 * For a write, a data error such as an overflow means that a row was refused. For a read it is a fault, and must not
 * look like a result.
 */
export const asFaultOfRead = (thrown: unknown): unknown =>
  thrown instanceof PostgresError && thrown.sqlState.startsWith("22")
    ? Object.assign(new PostgresError(thrown.payload, thrown.sqlState, null), { fault: thrown.fault })
    : thrown;

/** Whether a change of schema may be behind the error, so that what was learnt of the statement must be forgotten. */
export const mayFollowSchemaChange = (sqlState: string): boolean => /^(0A|22|26|42)/.test(sqlState);

export const sqlStateOf = (thrown: unknown): string => (thrown instanceof PostgresError ? thrown.sqlState : "");
