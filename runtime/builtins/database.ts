import type { Context } from "../context/context.ts";
import { sqlNames, sqlParameters } from "../db/sql/names.ts";
import { isError } from "../values/errors.ts";
import type { List, Value } from "../values/value.ts";
import { group } from "./declare.ts";

const calls = () => import("../db/calls.ts");

const usesDatabase = { effects: ["db"], waits: "always", where: "server" } as const;

export const DATABASE = group("Database", [
  {
    name: "db.open",
    signature: "(str | fn, map=) -> null | error(str)",
    summary: "Chooses the program's database: a SQLite file, a PostgreSQL URL, or one for each tenant.",
    ...usesDatabase,
    changes: "always",
    keepsCallback: true,
    load: async () => (await calls()).open,
  },
  {
    name: "db.connect",
    signature: "(str) -> map | error(str)",
    summary: "Opens a further database, and gives a map of the calls that use it.",
    ...usesDatabase,
    lendsFunctions: true,
    load: async () => (await calls()).connect,
  },
  {
    name: "db.system",
    signature: "(str) -> null | error(str)",
    summary: "Chooses the database that holds Quillo's own sessions, rate counts and job runs.",
    ...usesDatabase,
    where: "top",
    load: async () => (await calls()).system,
  },
  {
    name: "db.query",
    signature: "(str, any...) -> list | error(str)",
    summary: "Runs one SQL statement and gives all its rows, each as a map.",
    ...usesDatabase,
    changes: "by-sql",
    load: async () => (await calls()).programCalls.query,
  },
  {
    name: "db.one",
    signature: "(str, any...) -> map | null | error(str)",
    summary: "Runs one SQL statement and gives its first row, or null if it has none.",
    ...usesDatabase,
    changes: "by-sql",
    load: async () => (await calls()).programCalls.one,
  },
  {
    name: "db.exec",
    signature: "(str, any...) -> map | error(str)",
    summary: "Runs SQL for its effect, and gives the number of rows it changed and the id it added.",
    ...usesDatabase,
    changes: "by-sql",
    load: async () => (await calls()).programCalls.exec,
  },
  {
    name: "db.exec_many",
    signature: "(str, list) -> map | error(str)",
    summary: "Runs one statement for each list of values, all or nothing.",
    ...usesDatabase,
    changes: "by-sql",
    load: async () => (await calls()).programCalls.exec_many,
  },
  {
    name: "db.transaction",
    signature: "(map | fn, fn=) -> any",
    summary: "Runs a function so that its statements are all kept or all undone.",
    ...usesDatabase,
    load: async () => (await calls()).programCalls.transaction,
  },
  {
    name: "db.migrate",
    signature: "(str=) -> list | error(str)",
    summary: "Applies the .sql files in a folder that have not been applied yet, and gives their names.",
    ...usesDatabase,
    changes: "always",
    load: async () => (await calls()).programCalls.migrate,
  },
  {
    name: "db.tenants",
    signature: "() -> list | error(str)",
    summary: "Gives the sorted names of the tenants that have a database.",
    ...usesDatabase,
    load: async () => (await calls()).tenants,
  },
  {
    name: "db.tenant_exists",
    signature: "(str) -> bool",
    summary: "Tells whether a tenant has a database, without making one.",
    ...usesDatabase,
    load: async () => (await calls()).tenantExists,
  },
  {
    name: "db.error_kind",
    signature: "(any) -> str | null",
    summary: 'Names what a database error was about, such as "unique" or "conflict".',
    pure: true,
    where: "server",
    run: (_: Context, value: Value) => (isError(value) ? value.kind : null),
  },
  {
    name: "db.sql_name",
    signature: "(str | list) -> str",
    summary: "Quotes a table or column name, or a list of them, for use in SQL. The same as `sql_name`.",
    pure: true,
    where: "server",
    run: (_: Context, names: string | List) => sqlNames(names),
  },
  {
    name: "sql_name",
    signature: "(str | list) -> str",
    summary: "Quotes a table or column name, or a list of them, for use in SQL.",
    pure: true,
    where: "server",
    run: (_: Context, names: string | List) => sqlNames(names),
  },
  {
    name: "sql_param",
    signature: "(str | list) -> str",
    summary: "Writes a name, or a list of them, as `:name` placeholders.",
    pure: true,
    where: "server",
    run: (_: Context, names: string | List) => sqlParameters(names),
  },
]);
