import { quotedName } from "../../sql/names.ts";
import type { CommonTable, Expression, ResultColumn, Select, SelectCore, ValuesRow } from "../syntax/tree.ts";
import { asKey, merged } from "./conversions.ts";
import { clauseEdits, editsFor, rewriteExpression } from "./expressions.ts";
import { type Edit, edited, type Scope, type TypedSelect, textOf, within } from "./scope.ts";
import { type JoinedTable, renamed, rewriteSources } from "./sources.ts";
import type { Typed, TypedColumn } from "./types.ts";

/** One column of a result. A `*` makes several. */
export interface Output {
  readonly name: string;
  readonly value: Typed;
  readonly from: ResultColumn;
}

export function outputsOf(scope: Scope, columns: readonly ResultColumn[], tables: readonly JoinedTable[]): Output[] {
  return columns.flatMap((from): Output[] => {
    if (from.kind === "value") {
      const { value, alias } = from;
      const name = alias ?? (value.kind === "column" ? value.name : textOf(scope, value).toLowerCase());
      return [{ name, value: rewriteExpression(scope, value), from }];
    }
    return tables.flatMap((table) => {
      if (from.table !== null && from.table !== table.name) return [];
      const prefix = table.name === null ? "" : `${quotedName(table.name)}.`;
      return table.columns
        .filter(({ name, role }) => role !== "hidden" && (from.table !== null || !table.shared.includes(name)))
        .map(({ name, type }) => ({ name, value: { sql: prefix + quotedName(name), type }, from }));
    });
  });
}

/** Gives the outputs these values. One that changes gets an alias, so that it keeps its name. */
export function outputEdits(scope: Scope, outputs: readonly Output[], values: readonly Typed[]): Edit[] {
  return [...new Set(outputs.map(({ from }) => from))].flatMap((from): Edit[] => {
    const places = outputs.flatMap((output, index) => (output.from === from ? [index] : []));
    const aliased = () => places.map((index) => `${values[index].sql} as ${quotedName(outputs[index].name)}`).join();
    if (from.kind === "star") {
      return places.every((index) => values[index].sql === outputs[index].value.sql) ? [] : [[from, aliased()]];
    }
    const { sql } = values[places[0]];
    return [[from.value, from.alias !== null || sql === textOf(scope, from.value) ? sql : aliased()]];
  });
}

/** An arm of a select. It is written only once the other arms have settled which types its values take. */
interface Arm {
  readonly names: readonly string[];
  readonly values: readonly Typed[];
  edits(values: readonly Typed[], orderBy: readonly Expression[]): Edit[];
}

function armOfRow(scope: Scope, { items }: ValuesRow): Arm {
  const sqlOf = ({ sql }: Typed) => sql;
  return {
    names: items.map((_, index) => `column${index + 1}`),
    values: items.map((item) => rewriteExpression(scope, item)),
    edits: (values) => editsFor(items, values.map(sqlOf)),
  };
}

function armOfCore(outer: Scope, core: SelectCore): Arm {
  const sourceEdits: Edit[] = [];
  const tables = rewriteSources(outer, core.from, sourceEdits);
  const outputs = outputsOf(within(outer, tables), core.columns, tables);
  const edits = (values: readonly Typed[], orderBy: readonly Expression[]) => {
    const aliases = outputs.map(({ name }, index) => ({ name, type: values[index].type }));
    const scope = within(outer, [...tables, { name: null, columns: aliases }]);
    // A key may stand for a result column: by its number, or in `order by` by an alias, before any table's column.
    const placeOf = (key: Expression, seesAliasFirst: boolean) => {
      if (key.kind === "number") return Number(textOf(scope, key)) - 1;
      if (key.kind !== "column" || key.table !== null || !seesAliasFirst) return -1;
      return outputs.findIndex(({ from }) => from.kind === "value" && from.alias === key.name);
    };
    const keyEdits = (keys: readonly Expression[], seesAliasFirst: boolean) =>
      keys.flatMap((key): Edit[] => {
        const value = values[placeOf(key, seesAliasFirst)];
        if (value === undefined) return clauseEdits(scope, { keys: [key] });
        return value.type.kind === "digits" ? [[key, asKey(scope.decs, value).sql]] : [];
      });
    return [
      ...sourceEdits,
      ...outputEdits(scope, outputs, values),
      ...clauseEdits(scope, core),
      ...keyEdits(core.groupBy, false),
      ...keyEdits(orderBy, true),
    ];
  };
  return {
    names: outputs.map(({ name }) => name),
    values: outputs.map(({ value }) => (core.isDistinct ? asKey(outer.decs, value) : value)),
    edits,
  };
}

const armOf = (scope: Scope, arm: SelectCore | ValuesRow) =>
  arm.kind === "row" ? armOfRow(scope, arm) : armOfCore(scope, arm);

/**
 * Brings common tables into scope. Each is rewritten when it is first used, since one may name a later one. What must
 * change in their SQL is added to `edits`.
 */
export function withCommonTables(outer: Scope, tables: readonly CommonTable[], edits: Edit[]): Scope {
  if (tables.length === 0) return outer;
  const entries = tables.map(({ name, columns: names, select }) => {
    let known: readonly TypedColumn[] | null = null;
    let isRecursive = false;
    let isSettled = false;
    const columns = () => {
      if (known !== null) {
        isRecursive ||= !isSettled;
        return known;
      }
      // A recursive table starts with the types of its first arm. The later arms may turn an int into a dec.
      known = [];
      const typed = (part: Select) => {
        const result = rewriteSelect(part, scope);
        known = renamed(result.columns, names);
        return result.sql;
      };
      if (select.arms.length > 1) typed({ ...select, arms: [select.arms[0]], orderBy: [] });
      let sql = typed(select);
      for (let passes = isRecursive ? known.length : 0; passes > 0; passes--) {
        const before = sql;
        sql = typed(select);
        if (sql === before) break;
      }
      isSettled = true;
      edits.push([select, sql]);
      return known;
    };
    return { name, columns };
  });
  const scope: Scope = { ...outer, commonTables: [...entries, ...outer.commonTables] };
  return scope;
}

/** The `order by` of a union can only name its columns. One that repeats an expression gets that column's number. */
function compoundKeyEdits(scope: Scope, { arms, orderBy }: Select, outputs: readonly Arm[]): Edit[] {
  const spelt = (node: Expression) => textOf(scope, node).toLowerCase().replace(/\s/g, "");
  return orderBy.flatMap((key): Edit[] => {
    if (key.kind === "number" || (key.kind === "column" && !key.table && outputs[0].names.includes(key.name)))
      return [];
    for (const arm of arms) {
      if (arm.kind === "row" || arm.columns.some(({ kind }) => kind === "star")) continue;
      const place = arm.columns.findIndex((column) => column.kind === "value" && spelt(column.value) === spelt(key));
      if (place >= 0) return [[key, `${place + 1}`]];
    }
    return [];
  });
}

export function rewriteSelect(select: Select, outer: Scope): TypedSelect {
  const commonEdits: Edit[] = [];
  const scope = withCommonTables(outer, select.commonTables, commonEdits);
  const arms = select.arms.map((arm) => armOf(scope, arm));
  const [{ names, values }] = arms;
  const isCompound = arms.length > 1;
  const isAligned = arms.every((arm) => arm.values.length === values.length);
  const columnAt = (place: number) => arms.map((arm) => arm.values[place]);
  const places = isCompound && isAligned ? names.map((_, place) => merged(scope.decs, columnAt(place))) : null;
  const edits = arms.flatMap((arm, index) =>
    arm.edits(places?.map((place) => place.values[index]) ?? arm.values, isCompound ? [] : select.orderBy),
  );
  const isRewritten = edits.some(([place, sql]) => sql !== textOf(scope, place));
  const keyEdits = isCompound && isRewritten ? compoundKeyEdits(scope, select, arms) : [];
  const limitEdits = clauseEdits(scope, { others: select.limits });
  return {
    sql: edited(scope, select, [...edits, ...keyEdits, ...limitEdits, ...commonEdits]),
    columns: names.map((name, place) => ({ name, type: (places?.[place] ?? values[place]).type })),
  };
}
