import { type Dialect, upsertOnConflict } from "../dialect.ts";
import { quotedName } from "../sql/names.ts";
import { keywordAt, quoted, tokenPattern, WORD } from "../sql/tokens.ts";
import { OVERTAKEN } from "./errors.ts";

export const sqliteDialect: Dialect = {
  name: "SQLite",
  migrationsFolder: "sqlite",
  tokens: tokenPattern({
    skipped: String.raw`[ \t-\r\ufeff]+|--[^\n]*|/\*[^]*?(?:\*/|$)`,
    string: quoted("'"),
    name: String.raw`${quoted('"')}|${quoted("`")}|\[[^\]]*\]?`,
    mark: String.raw`\?\d*|[:@$]${WORD}`,
    // A number such as 1.5e-3 is one word, and so is a blob such as x'ff'.
    word: String.raw`0[xX]\w+|(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:[eE][+-]?\d+)?|[xX]'[^']*'|${WORD}`,
    symbol: String.raw`->>?|\|\||<[<=>]|>[>=]|[=!]=|[^]`,
  }),
  opensBody(tokens) {
    const last = tokens.length - 1;
    const isAfterCreate = last === 1 || (last === 2 && keywordAt(tokens, 1).startsWith("temp"));
    return isAfterCreate && keywordAt(tokens, last) === "trigger";
  },
  bracketsHoldStatements: false,
  stringsHoldCode: false,
  stringsCanName: true,
  numberedMark: null,
  quote: quotedName,
  upsert: upsertOnConflict,
  definitionSql: "select sql as definition from sqlite_master where name = ?",
  tableNamesSql: "select name from sqlite_master where type = 'table'",
  // Transactions take turns, so any other conflict is a wait that ran out.
  isLostRace: ({ payload }) => payload === OVERTAKEN,
  dependenciesSql: `select lower(k."table") as source, lower(m.name) as target, null as definition
      from sqlite_master m, pragma_foreign_key_list(m.name) k
      where m.type = 'table' and (k.on_delete not in ('NO ACTION', 'RESTRICT') or k.on_update not in ('NO ACTION', 'RESTRICT'))
    union all select null, lower(name), sql from sqlite_master where type = 'view'
    union all select lower(tbl_name), null, sql from sqlite_master where type = 'trigger'`,
  isMissingTable: ({ payload }) => payload.startsWith("no such table"),
};
