// Converts a column's cells to its field's type. Where a cell could be read in two ways, the file's other cells decide.

import { type ScalarKind, textToScalar } from "../../../values/conversions.ts";
import { scalarKindsOf } from "../../../values/form-fields.ts";
import { optionsOf, type Type } from "../../../values/types.ts";
import type { Value } from "../../../values/value.ts";
import { type DateOrder, readDate } from "./dates.ts";
import { type DecimalMark, plainNumber, possibleMarks, readWrittenNumber, type WrittenNumber } from "./numbers.ts";
import { refuse } from "./problem.ts";

export interface CellOptions {
  readonly decimal?: DecimalMark;
  readonly date_order?: DateOrder;
}

const BOOLS = new Map([
  ...["true", "yes", "y", "1", "on"].map((word) => [word, true] as const),
  ...["false", "no", "n", "0", "off"].map((word) => [word, false] as const),
]);

const NUMBER_KINDS: readonly string[] = ["int", "float", "num", "dec"];

/** The decimal marks and date orders that the unambiguous cells use. They decide how the other cells are read. */
export class Evidence {
  readonly marks = new Set<DecimalMark>();
  readonly orders = new Set<DateOrder>();
}

const only = <T>(found: ReadonlySet<T>): T | undefined => (found.size === 1 ? [...found][0] : undefined);

export class Column {
  private readonly kinds;
  private readonly choices: readonly string[];
  private readonly takesAnyText: boolean;
  private readonly own = new Evidence();
  private currency = "";

  constructor(
    type: Type,
    private readonly file: Evidence,
    private readonly separator: string,
    private readonly options: CellOptions,
  ) {
    const alternatives = optionsOf(type);
    this.kinds = scalarKindsOf(type);
    this.choices = alternatives.flatMap((one) => (one.kind === "literal" ? [one.text] : []));
    this.takesAnyText = alternatives.some(({ kind }) => kind === "str" || kind === "any");
  }

  /** Call this with each of the column's cells before converting any, so that it can learn how they are written. */
  notice(cell: string): void {
    if (this.kinds.some((kind) => NUMBER_KINDS.includes(kind)) && /[.,]/.test(cell)) {
      const number = readWrittenNumber(cell);
      const marks = number ? possibleMarks(number) : [];
      if (marks.length === 1) for (const evidence of [this.own, this.file]) evidence.marks.add(marks[0]);
    }
    if (this.kinds.includes("date") && !/^\d{4}-/.test(cell)) {
      const { dmy, mdy } = readDate(cell);
      if ((dmy === null) !== (mdy === null))
        for (const evidence of [this.own, this.file]) evidence.orders.add(dmy ? "dmy" : "mdy");
    }
  }

  /** Null for a blank that stands for no value. */
  read(cell: string, isRequired: boolean): Value {
    if (cell === "") return this.takesAnyText && isRequired ? "" : null;
    const choice =
      this.choices.find((text) => text === cell) ??
      this.choices.find((text) => text.toLowerCase() === cell.toLowerCase());
    if (choice !== undefined) return choice;
    for (const kind of this.kinds) {
      const value = this.convert(cell, kind);
      if (value !== null) return value;
    }
    return this.takesAnyText ? cell : refuse(`is not ${this.wanted(cell)}`);
  }

  /** Null if the cell is not of that kind. */
  private convert(cell: string, kind: ScalarKind): Value {
    if (kind === "str") return cell;
    if (kind === "bool") return BOOLS.get(cell.toLowerCase()) ?? null;
    return kind === "date" ? this.date(cell) : this.number(cell, kind);
  }

  private wanted(cell: string): string {
    const [kind] = this.kinds;
    if (kind === "date") return /\d{4}/.test(cell) ? "a date, such as 2027-01-31" : "a date with a year of four digits";
    if (kind === "bool") return "true, false, yes or no";
    if (kind === "int")
      return /e\+/i.test(cell) ? "a whole number: the spreadsheet has dropped its last digits" : "a whole number";
    return kind
      ? "a number"
      : `one of ${this.choices.map((text) => JSON.stringify(text)).join(", ") || "the field's type"}`;
  }

  private number(cell: string, kind: "int" | "float" | "num" | "dec"): Value {
    if (/^-?\d+$/.test(cell)) return textToScalar(cell, kind);
    const number = readWrittenNumber(cell);
    const plain = number && plainNumber(number, this.markFor(number));
    if (!number || plain === null) return null;
    this.currency ||= number.currency;
    if (number.currency !== "" && number.currency !== this.currency)
      refuse(`is not in ${this.currency}, as the amounts above it are`);
    return textToScalar(kind === "int" ? plain.replace(/\.0+$/, "") : plain, kind);
  }

  private markFor(number: WrittenNumber): DecimalMark {
    if (this.options.decimal) return this.options.decimal;
    const marks = possibleMarks(number);
    if (marks.length < 2 || !/[.,]/.test(number.digits)) return marks[0] ?? ".";
    // In a comma-separated file with no other evidence, a point is the decimal mark.
    const usual = this.separator === "," && number.digits.includes(".") && this.file.marks.size === 0 ? "." : undefined;
    const mark = only(this.own.marks) ?? only(this.file.marks) ?? usual;
    return mark ?? refuse('may have decimals or a thousands separator: set the option `decimal` to "." or ","');
  }

  private date(cell: string): string | null {
    const readings = readDate(cell);
    const { dmy, mdy } = readings;
    const order = this.options.date_order ?? only(this.own.orders);
    if (order) return readings[order];
    if (dmy === mdy || (this.own.orders.size === 0 && (dmy ?? mdy) === null)) return dmy;
    // No country writes the month first with points.
    const likely =
      this.own.orders.size > 0 ? undefined : (only(this.file.orders) ?? (/^\d+\./.test(cell) ? "dmy" : undefined));
    return readings[
      likely ?? refuse('may have its day or its month first: set the option `date_order` to "dmy" or "mdy"')
    ];
  }
}
