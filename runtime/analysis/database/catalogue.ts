import { defineError, defineWarning } from "../../syntax/diagnostic.ts";
import { suggesting } from "../check/catalogue.ts";

export const sqlTableUnknown = defineError("sql_table_unknown", (name: string, near: string | null, hint: string) =>
  suggesting(`the database has no table \`${name}\``, near, hint),
);

export const sqlColumnUnknown = defineError(
  "sql_column_unknown",
  (name: string, near: string | null, hint: string | null) =>
    suggesting(`there is no column \`${name}\` here`, near, hint),
);

export const sqlInvalid = defineError("sql_invalid", (engine: string, reason: string, near: string | null) => ({
  message: `${engine} refuses this SQL: ${reason}`,
  hint: near && `did you mean \`${near}\`?`,
}));

export const transactionSplit = defineError("transaction_split", (verb: string) => ({
  message: `\`${verb}\` cannot stand alone, since a transaction does not outlast its call`,
  hint: "put the work in `db.transaction(() => { ... })`",
}));

export const migrationRefused = defineWarning("migration_refused", (engine: string, path: string, reason: string) => ({
  message: `${engine} refuses ${path}: ${reason}`,
  hint: "none of the program's SQL is checked until its migrations build",
}));

export const sqlValuesMismatch = defineError("sql_values_mismatch", (message: string, near: string | null) => ({
  message: near ? `${message}: did you mean :${near}?` : message,
}));

export const sqlColumnRepeated = defineError("sql_column_repeated", (name: string) => ({
  message: `this query gives two columns named \`${name}\`, and a row can hold only one`,
  hint: "list the columns, and rename one with `as`",
}));

export const integerCondition = defineError("integer_condition", (what: string) => ({
  message: `${what} is an integer column, which as a condition is true even when it is 0`,
  hint: "compare it, as in `> 0`, or an id with `!= null`; for a flag, you can declare the column `boolean`",
}));

export const timeSpelling = defineError("time_spelling", (column: string) => ({
  message: `SQLite's clock fills \`${column}\` and spells times in another way, so this one counts as later for the whole day`,
  hint: "write `datetime(?)` in place of its `?`",
}));
