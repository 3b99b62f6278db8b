// A spreadsheet runs a cell such as `=1+1` or `@SUM(A1)` as a formula, unless an apostrophe comes first.

const FORMULA_START = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;

/** Text that itself opens with an apostrophe gets one more, so that reading it back gives the same text. */
export const guardFormula = (text: string): string => (FORMULA_START.test(text) ? `'${text}` : text);

export const unguardFormula = (cell: string): string =>
  cell[0] === "'" && FORMULA_START.test(cell) ? cell.slice(1) : cell;
