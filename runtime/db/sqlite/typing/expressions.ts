import { REAL_DIGITS } from "../decs/arithmetic.ts";
import type { Case, Clauses, Expression, Operation } from "../syntax/tree.ts";
import { noteComparison } from "../text-values.ts";
import { rewriteCall } from "./calls.ts";
import { itemsOf } from "./choices.ts";
import { asFloat, asKey, assigned, asText, compared, merged, plain } from "./conversions.ts";
import { type Arithmetic, decLiteral, exactSql } from "./dec-sql.ts";
import { passedOn, type Row, rowOfSelect } from "./rows.ts";
import { type Edit, edited, type Scope, textOf, typeOfColumn } from "./scope.ts";
import { comparedAsTimes, ordersByClock, withUnitsChecked } from "./times.ts";
import { ANY_NUMBER, BOOL, declaredType, INT, isDec, type SqlType, type Typed, UNKNOWN } from "./types.ts";

const COMPARISONS = new Set("= == != <> < <= > >= is in between".split(" "));
const TEXT_TESTS = new Set("like glob regexp match".split(" "));
const LOGIC = new Set("and or not isnull notnull".split(" "));
const ARITHMETIC = new Set("+ - * / %".split(" "));

export const editsFor = (nodes: readonly Expression[], sqls: readonly string[]): Edit[] =>
  nodes.map((node, index) => [node, sqls[index]]);

export function clauseEdits(scope: Scope, { keys, others }: Partial<Record<keyof Clauses, readonly Expression[]>>) {
  return [
    ...(keys ?? []).map((key): Edit => [key, asKey(scope.decs, rewriteExpression(scope, key)).sql]),
    ...(others ?? []).map((other): Edit => [other, plain(scope.decs, rewriteExpression(scope, other))]),
  ];
}

export function rewriteRow(scope: Scope, node: Expression): Row {
  if (node.kind === "subquery") {
    const row = rowOfSelect(scope.rewriteSelect(node.select, scope));
    return { values: row.values, write: (sqls) => edited(scope, node, [[node.select, row.write(sqls)]]) };
  }
  if (node.kind !== "brackets" || node.items.length === 1) {
    return { values: [rewriteExpression(scope, node)], write: ([sql]) => sql };
  }
  return {
    values: node.items.map((item) => rewriteExpression(scope, item)),
    write: (sqls) => edited(scope, node, editsFor(node.items, sqls)),
  };
}

/** Rows are compared place by place, as in `(price, id) > (?, ?)`. */
function comparisonEdits(scope: Scope, operator: string, operands: readonly Expression[]): Edit[] {
  const rows = operands.map((operand) => rewriteRow(scope, operand));
  const width = rows[0].values.length;
  // `(a, b) in pairs` names a table, whose columns are not known here.
  const isAligned = rows.every(({ values }) => values.length === width);
  const columnAt = (place: number) => rows.map(({ values }) => values[place]);
  const comparedAt = (place: number) => {
    const nodes = operands.map((operand) => itemsOf(operand)[place] ?? operand);
    noteComparison(scope, operator, nodes, columnAt(place));
    return compared(scope.decs, columnAt(place));
  };
  const places = isAligned ? rows[0].values.map((_, place) => comparedAt(place)) : null;
  return rows.map(({ values, write }, index) => [
    operands[index],
    write(values.map((value, place) => places?.[place][index] ?? plain(scope.decs, value))),
  ]);
}

function rewriteNumber(sql: string): Typed {
  const digits = sql.replaceAll("_", "");
  if (/^\d{1,18}$/.test(digits)) return { sql, type: INT };
  const [whole, fraction = ""] = digits.split(".");
  const isShort = /^\d+$/.test(whole + fraction) && (whole + fraction).length <= REAL_DIGITS;
  const units = isShort ? { sql: `${Number(whole + fraction)}`, scale: fraction.length, column: "" } : undefined;
  return { sql, type: { kind: "number" }, asDec: decLiteral(digits), units };
}

function rewriteArithmetic(scope: Scope, node: Operation, operands: readonly Typed[]): Typed {
  const write = (sqls: string[]) => edited(scope, node, editsFor(node.operands, sqls));
  const kinds = operands.map(({ type }) => type.kind);
  if (kinds.includes("float")) {
    return { sql: write(operands.map((operand) => asFloat(scope.decs, operand))), type: { kind: "float" } };
  }
  const [left, right] = operands;
  const onDecs = (decs = scope.decs) => {
    if (right !== undefined) return decs.arithmetic(node.operator as Arithmetic, left, right);
    return node.operator === "-" ? decs.signed("negate", left) : decs.comparable(left);
  };
  if (operands.some(({ type }) => isDec(type))) return onDecs();
  const sql = write(operands.map((operand) => operand.sql));
  if (kinds.every((kind) => kind === "int")) return { sql, type: INT };
  if (!kinds.every((kind) => kind === "int" || kind === "number")) return { sql, type: ANY_NUMBER };
  // `1 + 0.175` is a float by itself, and a dec in `price * (1 + 0.175)`.
  return { sql, type: { kind: "number" }, asDec: onDecs(exactSql).sql };
}

function rewriteOperation(scope: Scope, node: Operation): Typed {
  const { operator } = node;
  if (COMPARISONS.has(operator)) {
    const typed = () => node.operands.map((operand) => rewriteExpression(scope, operand));
    const ofTimes = ordersByClock(scope, node) && comparedAsTimes(scope, node, typed());
    const sql = ofTimes || edited(scope, node, comparisonEdits(scope, operator, node.operands));
    return { sql: withUnitsChecked(scope, node, sql), type: BOOL };
  }
  const operands = node.operands.map((operand) => rewriteExpression(scope, operand));
  if (ARITHMETIC.has(operator)) return rewriteArithmetic(scope, node, operands);
  // A collation means nothing for a number, and would undo the one that computed decs are sorted by.
  if (operator === "collate" && isDec(operands[0].type)) return operands[0];
  const convert = operator === "||" || TEXT_TESTS.has(operator) ? asText : plain;
  const sqls = operands.map((operand) => convert(scope.decs, operand));
  const isTest = TEXT_TESTS.has(operator) || LOGIC.has(operator);
  const type = isTest ? BOOL : operator === "collate" ? operands[0].type : UNKNOWN;
  return { sql: edited(scope, node, editsFor(node.operands, sqls)), type };
}

function rewriteCase(scope: Scope, node: Case): Typed {
  const { subject, tests, results } = node;
  const testEdits = subject ? comparisonEdits(scope, "=", [subject, ...tests]) : clauseEdits(scope, { others: tests });
  const arms = results.map((result) => rewriteExpression(scope, result));
  const { type, values } = merged(scope.decs, arms);
  const sqls = values.map(({ sql }) => sql);
  return passedOn(edited(scope, node, [...testEdits, ...editsFor(results, sqls)]), type);
}

function rewriteCast(scope: Scope, node: Expression & { kind: "cast" }): Typed {
  const value = rewriteExpression(scope, node.operand);
  const type = declaredType(node.type);
  if (type.kind === "stored") return scope.decs.cast(value, type);
  return { sql: edited(scope, node, [[node.operand, assigned(scope.decs, value, type)]]), type };
}

/** Works out an expression's type, and rewrites whatever it does with decs. */
export function rewriteExpression(scope: Scope, node: Expression): Typed {
  const asWritten = (type: SqlType): Typed => ({ sql: textOf(scope, node), type });
  switch (node.kind) {
    case "number":
      return rewriteNumber(textOf(scope, node));
    case "string":
    case "null":
      return asWritten({ kind: node.kind });
    case "opaque":
      return asWritten(UNKNOWN);
    case "placeholder":
      return asWritten(scope.placeholders[node.index] ?? UNKNOWN);
    case "column": {
      const type = typeOfColumn(scope, node);
      if (type) return passedOn(textOf(scope, node), type);
      return asWritten(node.name === "true" || node.name === "false" ? BOOL : UNKNOWN);
    }
    case "brackets": {
      const items = node.items.map((item) => rewriteExpression(scope, item));
      const sqls = items.map((item) => (items.length === 1 ? item.sql : plain(scope.decs, item)));
      const sql = edited(scope, node, editsFor(node.items, sqls));
      return items.length === 1 ? { ...items[0], sql } : { sql, type: UNKNOWN };
    }
    case "subquery":
    case "exists": {
      const { sql, columns } = scope.rewriteSelect(node.select, scope);
      const type = node.kind === "exists" ? BOOL : (columns[0]?.type ?? UNKNOWN);
      return passedOn(edited(scope, node, [[node.select, sql]]), type);
    }
    case "operation":
      return rewriteOperation(scope, node);
    case "case":
      return rewriteCase(scope, node);
    case "cast":
      return rewriteCast(scope, node);
    case "call": {
      const args = node.args.map((arg) => rewriteExpression(scope, arg));
      return rewriteCall(scope, node, args, clauseEdits(scope, node.clauses));
    }
  }
}
