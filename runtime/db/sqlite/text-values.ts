// SQLite keeps "abc" in an integer column, and "false" in a boolean one, as text. PostgreSQL converts the text or
// refuses it. This does the same for a placeholder that is the whole of a column's new value.

import type { SqliteCell } from "../../context/host-database.ts";
import type { SqlTree } from "./syntax/tree.ts";
import type { Catalog, SqlType, TypedColumn } from "./typing/types.ts";

const TYPES = {
  ints: { declared: /^((tiny|small|medium|big)?int[248]?|integer)$/i, text: /^\s*[-+]?\d+(\.0*)?\s*$/ },
  floats: {
    declared: /^(real|float[48]?|double( precision)?)$/i,
    text: /^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i,
  },
  bools: { declared: /^bool(ean)?$/i, text: /^\s*[01]\s*$/ },
};

const BOOL_WORD = /^\s*(?:(t|true|y|yes|on)|f|false|n|no|off)\s*$/i;

/** A placeholder whose value goes into a column that is not for text. */
export interface Destination {
  readonly placeholder: number;
  /** Such as "orders.qty". */
  readonly column: string;
  readonly holds: keyof typeof TYPES;
}

/** Whole names are compared, since SQLite's own rule would take `point` and `interval` for integers. */
const heldBy = ({ declared = "" }: TypedColumn) =>
  (Object.keys(TYPES) as (keyof typeof TYPES)[]).find((kind) => TYPES[kind].declared.test(declared));

export function destinationsIn(tree: SqlTree, placeholders: readonly SqlType[], catalog: Catalog): Destination[] {
  if (tree.kind !== "change") return [];
  const { target, inserted, assignments } = tree;
  const { columns } = catalog(target.table as string, target.schema);
  const insertedNames = inserted?.columns ?? columns.filter(({ role }) => !role).map(({ name }) => name);
  const rows = [
    ...(inserted?.rows.arms ?? []).flatMap((arm) => (arm.kind === "row" ? [[insertedNames, arm.items] as const] : [])),
    ...assignments.map(({ columns, value }) => [columns, value.kind === "brackets" ? value.items : [value]] as const),
  ];
  return rows.flatMap(([names, values]) =>
    values.flatMap((value, place) => {
      // A dec is bound as text too, and the statement converts it.
      if (value.kind !== "placeholder" || placeholders[value.index]?.kind !== "string") return [];
      const column = columns.find(({ name }) => name === names[place]);
      const holds = column && heldBy(column);
      return holds ? [{ placeholder: value.index, column: `${target.table}.${column.spelling}`, holds }] : [];
    }),
  );
}

/** Whether SQLite would keep the value as text. */
export function isStrayText({ placeholder, holds }: Destination, cells: readonly SqliteCell[]): boolean {
  const cell = cells[placeholder];
  return typeof cell === "string" && !TYPES[holds].text.test(cell);
}

/** Turns words such as "on" and "false" into bools, and refuses other stray text as a `check` would. */
export function withoutStrayText(destinations: readonly Destination[], given: readonly SqliteCell[]): SqliteCell[] {
  const cells = [...given];
  for (const { placeholder, column, holds } of destinations.filter((each) => isStrayText(each, given))) {
    const text = given[placeholder] as string;
    const word = holds === "bools" ? BOOL_WORD.exec(text) : null;
    if (word === null) {
      const message = `${column} holds ${holds}, and was given the text ${JSON.stringify(text.slice(0, 40))}: convert it, or pass null for none`;
      throw Object.assign(new Error(message), { code: "SQLITE_CONSTRAINT_CHECK" });
    }
    cells[placeholder] = word[1] === undefined ? 0n : 1n;
  }
  return cells;
}
