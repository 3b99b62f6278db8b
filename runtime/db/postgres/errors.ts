import type { DriverError } from "../../context/host-database.ts";
import { DatabaseError, type ErrorKind } from "../errors.ts";

const KINDS: readonly [sqlState: RegExp, kind: ErrorKind][] = [
  [/^23505/, "unique"],
  [/^(23503|23001)/, "foreign_key"],
  [/^23502/, "not_null"],
  [/^23514/, "check"],
  [/^(40001|40P01|55P03)/, "conflict"],
  [/^25006/, "read_only"],
  // Lost, shut down, full, refusing the user, or lacking the database. No SQLSTATE means that the socket failed.
  [/^(08(?!P01)|57P|53300|28|3D000|$)/, "connection"],
];

class PostgresError extends DatabaseError {
  constructor(
    message: string,
    readonly sqlState: string,
  ) {
    super(message, KINDS.find(([pattern]) => pattern.test(sqlState))?.[1] ?? null);
  }
}

export function throwTranslated(thrown: unknown): never {
  const { message, code = "" } = thrown as DriverError;
  throw new PostgresError(message, code);
}

export const sqlStateOf = (thrown: unknown): string => (thrown instanceof PostgresError ? thrown.sqlState : "");
