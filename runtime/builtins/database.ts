import type { Context } from "../context/context.ts";
import { sqlNames, sqlParameters } from "../db/sql/names.ts";
import { TRANSACTION_OPTIONS } from "../db/transaction-options.ts";
import { isError } from "../values/errors.ts";
import type { List, Value } from "../values/value.ts";
import { group } from "./declare.ts";

const calls = () => import("../db/calls.ts");

const usesDatabase = { effects: ["db"], waits: "always" } as const;
const givesSql = { result: "str", textOrigin: "sql-safe", pure: true } as const;

const sql = { type: "str", about: "One statement, with `?` or `:name` placeholders", usedAs: "sql" } as const;
const values = {
  type: "any",
  about: "One value for each `?`, or one map for the `:name` placeholders",
  rest: true,
} as const;
const target = { type: "str", about: "A SQLite file or a PostgreSQL URL" };
const names = { type: "str | list", about: "A name of letters, digits and `_`, or a list of such names" };

export const DATABASE = group({ group: "Database", where: "server" }, [
  {
    name: "db.open",
    parameters: {
      target: {
        type: "str | fn",
        about: "A file, a URL, or a function from a tenant's name to either",
        callback: { arguments: ["any"], runs: "later" },
      },
      options: { type: "map", about: "Takes no option: settings go in the URL", optional: true },
    },
    result: "null | error(str)",
    summary: "Chooses the program's database: a SQLite file, a PostgreSQL URL, or one for each tenant.",
    ...usesDatabase,
    changes: "always",
    load: async () => (await calls()).open,
  },
  {
    name: "db.connect",
    parameters: { target },
    result: "map | error(str)",
    summary: "Opens a further database, and gives a map of the calls that use it.",
    ...usesDatabase,
    lendsFunctions: true,
    changes: "maybe",
    givesMembersOf: "db",
    load: async () => (await calls()).connect,
  },
  {
    name: "db.system",
    parameters: { target },
    result: "null | error(str)",
    summary: "Chooses the database that holds Quillo's own sessions, rate counts and job runs.",
    ...usesDatabase,
    where: "top",
    load: async () => (await calls()).system,
  },
  {
    name: "db.query",
    parameters: { sql, values },
    result: "list<map> | error(str)",
    summary: "Runs one SQL statement and gives all its rows, each as a map.",
    ...usesDatabase,
    changes: "by-sql",
    load: async () => (await calls()).programCalls.query,
  },
  {
    name: "db.one",
    parameters: { sql, values },
    result: "map | null | error(str)",
    summary: "Runs one SQL statement and gives its first row, or null if it has none.",
    ...usesDatabase,
    changes: "by-sql",
    load: async () => (await calls()).programCalls.one,
  },
  {
    name: "db.exec",
    parameters: { sql, values },
    result: "map | error(str)",
    summary: "Runs SQL for its effect, and gives the number of rows it changed and the id it added.",
    ...usesDatabase,
    changes: "unless-sql-only-reads",
    load: async () => (await calls()).programCalls.exec,
  },
  {
    name: "db.exec_many",
    parameters: { sql, rows: { type: "list", about: "For each run, a list with a value for each `?`" } },
    result: "map | error(str)",
    summary: "Runs one statement for each list of values, all or nothing.",
    ...usesDatabase,
    changes: "unless-sql-only-reads",
    load: async () => (await calls()).programCalls.exec_many,
  },
  {
    name: "db.transaction",
    parameters: {
      options: {
        type: "map | fn",
        about: "Options, or the function itself when there are none",
        callback: { arguments: [], runs: "once" },
        options: TRANSACTION_OPTIONS,
      },
      work: {
        type: "fn",
        about: "The function, when options come first",
        optional: true,
        callback: { arguments: [], runs: "once" },
      },
    },
    result: "any",
    summary: "Runs a function so that its statements are all kept or all undone.",
    ...usesDatabase,
    load: async () => (await calls()).programCalls.transaction,
  },
  {
    name: "db.migrate",
    parameters: { folder: { type: "str", about: "The folder of `.sql` files", default: '`"migrations"`' } },
    result: "list | error(str)",
    summary: "Applies the .sql files in a folder that have not been applied yet, and gives their names.",
    ...usesDatabase,
    changes: "always",
    load: async () => (await calls()).programCalls.migrate,
  },
  {
    name: "db.tenants",
    parameters: {},
    result: "list | error(str)",
    summary: "Gives the sorted names of the tenants that have a database.",
    ...usesDatabase,
    load: async () => (await calls()).tenants,
  },
  {
    name: "db.tenant_exists",
    parameters: { name: { type: "str", about: "Any text, such as a visitor's" } },
    result: "bool",
    summary: "Tells whether a tenant has a database, without making one.",
    ...usesDatabase,
    load: async () => (await calls()).tenantExists,
  },
  {
    name: "db.error_kind",
    parameters: { value: { type: "any", about: "What a `db.*` call gave" } },
    result: "str?",
    summary: 'Names what a database error was about, such as "unique" or "conflict".',
    pure: true,
    run: (_: Context, value: Value) => (isError(value) ? value.kind : null),
  },
  {
    name: "db.sql_name",
    parameters: { names },
    summary: "Quotes a table or column name, or a list of them, for use in SQL. The same as `sql_name`.",
    ...givesSql,
    run: (_: Context, names: string | List) => sqlNames(names),
  },
  {
    name: "sql_name",
    parameters: { names },
    summary: "Quotes a table or column name, or a list of them, for use in SQL.",
    ...givesSql,
    run: (_: Context, names: string | List) => sqlNames(names),
  },
  {
    name: "sql_unchecked",
    parameters: { text: { type: "str", about: "SQL that you trust as you do the program" } },
    summary: "Lets text that is not written in the program be run as SQL; it escapes nothing.",
    ...givesSql,
    run: (_: Context, text: string) => text,
  },
  {
    name: "sql_param",
    parameters: { names },
    summary: "Writes a name, or a list of them, as `:name` placeholders.",
    ...givesSql,
    run: (_: Context, names: string | List) => sqlParameters(names),
  },
]);
