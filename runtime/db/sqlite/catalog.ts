import type { SqliteCell } from "../../context/host-database.ts";
import { quotedName } from "../sql/names.ts";
import { declaredType, type Relation, type TypedColumn } from "./typing/types.ts";

export type Lookup = (sql: string, ...values: SqliteCell[]) => SqliteCell[][];

/** By the `hidden` column of `pragma table_xinfo`. */
const ROLES: readonly TypedColumn["role"][] = [undefined, "hidden", "generated", "generated"];

function viewDefinition(lookUp: Lookup, name: string, schema: string | null): string | null {
  // A name with no schema is looked for among the temporary tables first, and then in the order of attaching.
  const [found] = lookUp(
    `select schema, type from pragma_table_list(?) where schema = coalesce(?, schema) collate nocase
     order by schema <> 'temp', schema <> 'main'`,
    name,
    schema,
  );
  if (found?.[1] !== "view") return null;
  const sql = `select sql from ${quotedName(found[0] as string)}.sqlite_schema where type = 'view' and name = ? collate nocase`;
  return lookUp(sql, name)[0][0] as string;
}

/** Reads the columns of a table or a view, as the connection sees it now. */
export function readRelation(lookUp: Lookup, name: string, schema: string | null): Relation {
  const rows = lookUp('select name, type, hidden, pk, "notnull" from pragma_table_xinfo(?, ?)', name, schema);
  const keyCount = rows.filter(([, , , keyPlace]) => Number(keyPlace) > 0).length;
  const columns = (rows as [string, string, bigint, bigint, bigint][]).map(
    ([spelling, type, hidden, keyPlace, isNotNull]) => ({
      name: spelling.toLowerCase(),
      spelling,
      declared: type,
      type: declaredType(type, `${name}.${spelling}`),
      role: ROLES[Number(hidden)],
      // A null for an `integer primary key` asks for the next number.
      isNullableKey: keyPlace > 0 && !isNotNull && (keyCount > 1 || type.toLowerCase() !== "integer"),
    }),
  );
  return { columns, view: viewDefinition(lookUp, name, schema) };
}
