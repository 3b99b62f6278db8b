// Numbers as people and spreadsheets write them: `1,234.50`, `1.234,50 €`, `1'234.50`, `(12.00)`.

export type DecimalMark = "." | ",";

export interface WrittenNumber {
  readonly isNegative: boolean;
  /** Digits, points and commas. */
  readonly digits: string;
  readonly exponent: string;
  readonly currency: string;
}

const NUMBER = /^([-−+]?) ?(\p{Sc}?) ?([-−]?)([.,]?\d(?:[\d.,' ’]*\d)?)([eE][+-]?\d+)? ?(\p{Sc}?)(-?)$/u;
const SPACED_GROUPS = /^\d{1,3}(?:[' ’]\d{3})+(?:[.,]\d+)?$/;

export function readWrittenNumber(cell: string): WrittenNumber | null {
  const isInBrackets = cell[0] === "(" && cell.endsWith(")");
  const found = NUMBER.exec((isInBrackets ? cell.slice(1, -1) : cell).replace(/\s/g, " "));
  if (!found) return null;
  const [, sign, before, lateSign, spaced, exponent = "", after, lastSign] = found;
  const signs = [sign, lateSign, lastSign, isInBrackets ? "-" : ""].join("");
  const digits = spaced.replace(/[' ’]/g, "");
  if (signs.length > 1 || (digits !== spaced && !SPACED_GROUPS.test(spaced))) return null;
  return { isNegative: signs !== "" && signs !== "+", digits, exponent, currency: before + after };
}

const READINGS = {
  ".": /^(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?$/,
  ",": /^(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?$/,
};

/** The decimal marks under which the number is valid. Both are for `1,234` and for `12`. */
export const possibleMarks = ({ digits }: WrittenNumber): DecimalMark[] =>
  ([".", ","] as const).filter((mark) => READINGS[mark].test(digits));

/** The number as a program writes it; null if it makes no sense with that mark. */
export function plainNumber({ isNegative, digits, exponent }: WrittenNumber, mark: DecimalMark): string | null {
  if (!READINGS[mark].test(digits)) return null;
  const plain = mark === "." ? digits.replaceAll(",", "") : digits.replaceAll(".", "").replace(",", ".");
  return `${isNegative ? "-" : ""}${plain[0] === "." ? "0" : ""}${plain}${exponent}`;
}
