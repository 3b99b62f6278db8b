import { REAL_DIGITS } from "../decs/arithmetic.ts";
import { type DecFunction, decFunctionName } from "../decs/functions.ts";
import { COMPUTED, INT, type SqlType, type StoredDec, type Typed, type Units } from "./types.ts";

export type Arithmetic = "+" | "-" | "*" | "/" | "%";
export type Rounding = "round" | "trunc" | "ceil" | "floor";

/** Writes an aggregate's call again, with its `distinct`, `filter` and `over`, for another function and argument. */
export type Aggregate = (name: string, argument: string) => string;

/** Writes the SQL that works on decs. */
export interface DecSql {
  /** Converts any value to a dec in sortable form, so that any two such results compare correctly. */
  comparable(value: Typed): Typed;
  arithmetic(operator: Arithmetic, left: Typed, right: Typed): Typed;
  signed(operation: "negate" | "abs", value: Typed): Typed;
  rounded(rounding: Rounding, value: Typed, scale: string): Typed;
  sum(value: Typed, aggregate: Aggregate): Typed;
  cast(value: Typed, type: StoredDec): Typed;
  /** A dec's digits, with its scale. */
  text(value: Typed): string;
  /** Any value, for keeping in a `decimal(p,s)` column. */
  store(value: Typed, column: StoredDec): string;
}

const quotedText = (text: string) => `'${text.replaceAll("'", "''")}'`;
const call = (name: DecFunction, ...args: (string | number)[]) => `${decFunctionName(name)}(${args.join(", ")})`;

/** Sortable text ends in spaces that give its scale, and `rtrim` makes 1.5 equal 1.50. */
export const computed = (sql: string): Typed => ({ sql: `${sql} collate rtrim`, type: COMPUTED });

export const decLiteral = (digits: string): string => computed(call("of", quotedText(digits), 0, "''")).sql;

const columnOf = (type: SqlType) => ("column" in type ? type.column : "");

/** With more decimals than this, ordinary amounts could overflow a 64-bit count of units. */
const MAX_UNITS_SCALE = 4;

function unitsOf({ sql, type, units }: Typed): Units | undefined {
  if (units !== undefined) return units;
  if (type.kind === "int") return { sql: `(${sql})`, scale: 0, column: "" };
  if (type.kind !== "stored" || type.scale === null || type.scale > MAX_UNITS_SCALE) return undefined;
  if ((type.precision as number) > REAL_DIGITS) return undefined;
  return { sql: `cast(round((${sql}) * ${10 ** type.scale}) as integer)`, scale: type.scale, column: type.column };
}

const fromUnits = (units: Units): Typed => ({
  ...computed(call("units", units.sql, units.scale, quotedText(units.column || "a dec"))),
  units,
});

/** Integer arithmetic is exact, and some ten times quicker than a call out of SQLite. */
function unitsArithmetic(operator: Arithmetic, left?: Units, right?: Units): Units | undefined {
  if (!left || !right || operator === "/" || operator === "%") return undefined;
  const scale = operator === "*" ? left.scale + right.scale : Math.max(left.scale, right.scale);
  if (scale > MAX_UNITS_SCALE) return undefined;
  const side = (units: Units) =>
    operator === "*" || units.scale === scale ? units.sql : `${units.sql} * ${10 ** (scale - units.scale)}`;
  return { sql: `(${side(left)} ${operator} ${side(right)})`, scale, column: left.column || right.column };
}

function sortable({ sql, type, asDec }: Typed): string {
  if (type.kind === "computed" || type.kind === "null") return sql;
  const scale = type.kind === "stored" ? (type.scale ?? 0) : 0;
  return asDec ?? computed(call("of", sql, scale, quotedText(columnOf(type)))).sql;
}

const OPERATIONS = { "+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder" } as const;

/** Gives PostgreSQL's answers to the last digit, by calling the functions of `decs/functions.ts`. */
export const exactSql: DecSql = {
  comparable: (value) => (value.type.kind === "computed" ? value : { sql: sortable(value), type: COMPUTED }),
  arithmetic(operator, left, right) {
    const units = unitsArithmetic(operator, unitsOf(left), unitsOf(right));
    return units ? fromUnits(units) : computed(call(OPERATIONS[operator], sortable(left), sortable(right)));
  },
  signed: (operation, value) => computed(call(operation, sortable(value))),
  rounded: (rounding, value, scale) => computed(call(rounding, sortable(value), scale)),
  sum(value, aggregate) {
    const units = unitsOf(value);
    if (units) return fromUnits({ ...units, sql: aggregate("sum", units.sql) });
    return computed(aggregate(decFunctionName("sum"), sortable(value)));
  },
  cast: (value, { precision, scale }) =>
    precision === null
      ? { sql: `(${sortable(value)})`, type: COMPUTED }
      : computed(call("fit", sortable(value), precision, scale as number)),
  text: (value) => (value.type.kind === "digits" ? value.sql : call("text", sortable(value))),
  store(value, { precision, scale, column }) {
    const declared = [precision ?? 0, scale ?? 0, quotedText(column)];
    const isSortable = value.type.kind === "computed" || value.asDec !== undefined;
    return isSortable ? call("store", sortable(value), ...declared) : call("keep", value.sql, ...declared);
  },
};

function scaleOf({ type, units }: Typed): number | null {
  if (type.kind === "stored") return type.scale;
  return type.kind === INT.kind ? 0 : (units?.scale ?? null);
}

/** Rounds to the scale that the exact result would have, which removes floating-point error. */
const onScale = (sql: string, scale: number | null): Typed => ({
  sql: scale === null ? `(${sql})` : `round(${sql}, ${scale})`,
  type: { kind: "stored", precision: scale === null ? null : REAL_DIGITS, scale, column: "" },
});

const numeric = ({ sql, type }: Typed) =>
  type.kind === "digits" || type.kind === "string" ? `cast(${sql} as numeric)` : sql;

/**
 * For triggers, checks and generated columns. These are stored in the file, where any program must be able to run
 * them, so this uses SQLite's own functions alone, and is exact to 15 digits.
 */
export const portableSql: DecSql = {
  comparable: (value) =>
    value.type.kind === "stored" ? value : { ...onScale("", scaleOf(value)), sql: numeric(value) },
  arithmetic(operator, left, right) {
    const [a, b] = [left, right].map(numeric);
    // SQLite stores 10.00 as the integer 10, and would divide it as one.
    if (operator === "/") return onScale(`(${a}) * 1.0 / (${b})`, null);
    const scales = [left, right].map(scaleOf);
    const [first, second] = scales as number[];
    const scale = scales.includes(null) ? null : operator === "*" ? first + second : Math.max(first, second);
    return onScale(operator === "%" ? `mod(${a}, ${b})` : `(${a}) ${operator} (${b})`, scale);
  },
  signed: (operation, value) => onScale(`${operation === "abs" ? "abs" : "-"}(${numeric(value)})`, scaleOf(value)),
  rounded: (rounding, value, scale) =>
    onScale(rounding === "round" ? `round(${numeric(value)}, ${scale})` : `${rounding}(${numeric(value)})`, null),
  sum: (value, aggregate) => onScale(aggregate("sum", numeric(value)), scaleOf(value)),
  cast: (value, { scale }) => onScale(`cast(${value.sql} as numeric)`, scale),
  text(value) {
    const scale = scaleOf(value);
    return scale === null ? value.sql : `iif((${value.sql}) is null, null, format('%.${scale}f', ${value.sql}))`;
  },
  store: (value, { scale }) => (scale === null || scaleOf(value) === scale ? value.sql : onScale(value.sql, scale).sql),
};
