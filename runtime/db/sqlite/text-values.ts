// Text that a program passes where SQL wants a number or a bool, as it does with whatever comes from a form or a URL.
// SQLite keeps "abc" in an integer column, finds no `paid = 'true'`, and sorts "2" after every `sum(qty)`. PostgreSQL
// converts the text or refuses it, and so does this. Likewise it refuses a null for a primary key, which SQLite would keep.

import { driverError, type SqliteCell } from "../../context/host-database.ts";
import type { Expression, SelectCore, SqlTree, ValuesRow } from "./syntax/tree.ts";
import { choicesOf, itemsOf } from "./typing/choices.ts";
import type { Scope } from "./typing/scope.ts";
import type { Destination, KeyValue, TextUses, Wanted } from "./typing/text-uses.ts";
import { isPlainNumber, type Typed, type TypedColumn } from "./typing/types.ts";

const DECLARED: Record<Wanted, RegExp> = {
  ints: /^((tiny|small|medium|big)?int[248]?|integer)$/i,
  floats: /^(real|float[48]?|double( precision)?)$/i,
  bools: /^bool(ean)?$/i,
};

const INT = /^\s*([-+]?)0*(\d{1,19})(?:\.0*)?\s*$/;
const FLOAT = /^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i;
const BOOL = /^\s*(?:(1|t|true|y|yes|on)|0|f|false|n|no|off)\s*$/i;
const ORDERING = /^([<>]=?|between|min|max)$/;
const ARITHMETIC = /^[-+*/%]$/;

/** Null if the text is not of that kind. */
function cellOf(text: string, kind: Wanted): bigint | number | null {
  if (kind === "bools") {
    const word = BOOL.exec(text);
    return word && (word[1] === undefined ? 0n : 1n);
  }
  const parts = INT.exec(text);
  const whole = parts && BigInt(parts[1] + parts[2]);
  if (whole !== null && whole === BigInt.asIntN(64, whole)) return whole;
  return kind === "floats" && FLOAT.test(text) && Number.isFinite(Number(text)) ? Number(text) : null;
}

/** A dec is bound as text too, but is left out here, since the statement converts it. */
const placeholdersAmong = ({ placeholders }: Scope, nodes: readonly Expression[]): number[] =>
  nodes.flatMap((node) =>
    node.kind === "placeholder" && placeholders[node.index]?.kind === "string" ? [node.index] : [],
  );

/** Adds to the scope's comparisons, if the values that are no placeholders are all numbers or all bools. */
export function noteComparison(
  scope: Scope,
  operation: string,
  nodes: readonly Expression[],
  values: readonly Typed[],
): void {
  const placeholders = nodes.map((node) => placeholdersAmong(scope, choicesOf(node)));
  const others = values.flatMap(({ type }, at) => (placeholders[at].length > 0 || type.kind === "null" ? [] : [type]));
  if (others.length === 0) return;
  const wants = others.every(isPlainNumber) ? "floats" : others.every(({ kind }) => kind === "bool") ? "bools" : null;
  if (wants === null) return;
  const isOrdering = ORDERING.test(operation);
  for (const placeholder of placeholders.flat())
    scope.comparisons.push({ placeholder, wants, isOrdering, spared: isOrdering ? scope.literals : [] });
}

/** Whole names are compared, since SQLite's own rule would take `point` and `interval` for integers. */
const heldBy = ({ declared = "" }: TypedColumn) =>
  (Object.keys(DECLARED) as Wanted[]).find((kind) => DECLARED[kind].test(declared));

/** A `*` hides which column each value is for. */
function valuesOf(arm: SelectCore | ValuesRow): readonly Expression[] {
  if (arm.kind === "row") return arm.items;
  return arm.columns.every((column) => column.kind === "value") ? arm.columns.map(({ value }) => value) : [];
}

const operandsOf = (node: Expression): Expression[] =>
  node.kind === "operation" && ARITHMETIC.test(node.operator)
    ? node.operands.flatMap(choicesOf).flatMap((operand) => [operand, ...operandsOf(operand)])
    : [];

/** Each value that a statement stores, with its column. */
function storesIn(tree: SqlTree, scope: Scope) {
  if (tree.kind !== "change") return [];
  const { target, inserted, assignments } = tree;
  const { columns } = scope.catalog(target.table as string, target.schema);
  const insertedNames = inserted?.columns ?? columns.filter(({ role }) => !role).map(({ name }) => name);
  const rows = [
    ...(inserted?.rows.arms ?? []).map((arm) => ({
      names: insertedNames,
      values: valuesOf(arm),
      source: arm.kind === "row" ? "values" : "select",
    })),
    ...assignments.map(({ columns, value }) => ({ names: columns, values: itemsOf(value), source: "set" })),
  ];
  return rows.flatMap(({ names, values, source }) =>
    values.flatMap((value, place) => {
      const found = columns.find(({ name }) => name === names[place]);
      return found ? { value, found, column: `${target.table}.${found.spelling}`, source } : [];
    }),
  );
}

export const destinationsIn = (tree: SqlTree, scope: Scope): Destination[] =>
  storesIn(tree, scope).flatMap(({ value, found, column, source }) => {
    const holds = heldBy(found);
    if (!holds) return [];
    const spared = value.kind === "placeholder" && source !== "select" ? [] : scope.literals;
    const wanting = (wants: Wanted, nodes: readonly Expression[]) =>
      placeholdersAmong(scope, nodes).map((placeholder) => ({ placeholder, wants, column, holds, spared }));
    const choices = choicesOf(value);
    return [...wanting(holds, choices), ...wanting("floats", choices.flatMap(operandsOf))];
  });

/** A select and an update are left out, since they may find no row to store the value in. */
export const keysIn = (tree: SqlTree, scope: Scope): KeyValue[] =>
  storesIn(tree, scope).flatMap(({ value, found, column, source }) =>
    found.isNullableKey && value.kind === "placeholder" && source === "values"
      ? { placeholder: value.index, column }
      : [],
  );

/** Whether SQLite would keep the value as text, or count it as 0. It converts numbers by itself. */
function isStray({ placeholder, wants, spared }: Destination, cells: readonly SqliteCell[]): boolean {
  const cell = cells[placeholder];
  if (typeof cell !== "string") return false;
  return cellOf(cell, wants) === null ? !spared.includes(cell) : wants === "bools";
}

export const hasTextToConvert = ({ comparisons, destinations }: TextUses, cells: readonly SqliteCell[]): boolean =>
  comparisons.some(({ placeholder }) => typeof cells[placeholder] === "string") ||
  destinations.some((destination) => isStray(destination, cells));

function refuse(place: string, text: string): never {
  const message = `${place}, and was given the text ${JSON.stringify(text.slice(0, 40))}: convert it, or pass null for none`;
  throw driverError(message, "SQLITE_CONSTRAINT_CHECK");
}

/**
 * Text that cannot be converted is refused as a `check` would refuse it: SQLite takes it for greater than any number, so
 * `delete ... where id < ?` would take every row. A test for equality keeps it, so that the id "abc" finds no row.
 */
export function withTextConverted({ comparisons, destinations }: TextUses, given: readonly SqliteCell[]): SqliteCell[] {
  const cells = [...given];
  for (const { placeholder, wants, spared, isOrdering } of comparisons) {
    const text = given[placeholder];
    if (typeof text !== "string") continue;
    const cell = cellOf(text, wants);
    if (cell !== null) cells[placeholder] = cell;
    else if (isOrdering && !spared.includes(text))
      refuse(`the SQL compares a value with ${wants === "bools" ? "bools" : "numbers"}`, text);
  }
  for (const { placeholder, wants, column, holds } of destinations.filter((each) => isStray(each, given))) {
    const text = given[placeholder] as string;
    cells[placeholder] = cellOf(text, wants) ?? refuse(`${column} holds ${holds}`, text);
  }
  return cells;
}

export const nullKeyAmong = ({ keys }: TextUses, cells: readonly SqliteCell[]): KeyValue | undefined =>
  keys.find(({ placeholder }) => cells[placeholder] === null);
