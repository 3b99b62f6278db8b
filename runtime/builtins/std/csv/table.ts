// Text to rows of cells: which separator a file uses, and where its header is.

import Papa from "papaparse/papaparse.min.js";
import { refuse } from "./problem.ts";

export type Row = readonly string[];

export interface Table {
  readonly separator: string;
  /** With the empty ones, so that a row's position is its number in a spreadsheet, less one. */
  readonly rows: readonly Row[];
  readonly headerAt: number;
}

/** How well a row would do as the header. 0 if it would not. */
export type HeaderScore = (row: Row) => number;

const SEPARATORS = [",", ";", "\t", "|"];
const ROWS_TO_SEARCH = 50;
const LENGTH_TO_SEARCH = 256 * 1024;

const isEmptyRow = (row: Row): boolean => row.every((cell) => cell.trim() === "");
const firstFilled = (rows: readonly Row[]): number => rows.findIndex((row) => !isEmptyRow(row));

function split(text: string, separator: string, preview = 0) {
  // In `Ana, "a, b"` the quotes still mean one cell. This skips what is already inside quotes.
  const tidied = text.includes(' "') ? withoutSpaceBeforeQuotes(text, separator) : text;
  return Papa.parse<string[]>(tidied, { delimiter: separator, newline: "\n", preview });
}

function withoutSpaceBeforeQuotes(text: string, separator: string): string {
  const mark = `\\u{${(separator.codePointAt(0) as number).toString(16)}}`;
  return text.replace(new RegExp(`(?<=^|${mark}) *("[^"]*(?:""[^"]*)*")`, "gmu"), "$1");
}

interface Reading {
  readonly separator: string;
  readonly headerAt: number;
  readonly score: number;
}

/**
 * Reads the first rows with one separator, and scores the result. Without `scoreHeader`, the first row is the header,
 * and the score grows with the rows that have as many cells.
 */
function readStart(text: string, separator: string, scoreHeader: HeaderScore | null): Reading {
  const rows = split(text.slice(0, LENGTH_TO_SEARCH), separator, ROWS_TO_SEARCH).data;
  if (scoreHeader) {
    const scores = rows.map(scoreHeader);
    const score = Math.max(0, ...scores);
    return { separator, headerAt: score > 0 ? scores.indexOf(score) : firstFilled(rows), score };
  }
  const headerAt = firstFilled(rows);
  const width = rows[headerAt]?.length ?? 0;
  return { separator, headerAt, score: width < 2 ? 0 : rows.filter((row) => row.length === width).length };
}

export function readTable(written: string, given: string | undefined, scoreHeader: HeaderScore | null): Table {
  // Excel writes and obeys a first line such as `sep=;`.
  const [hint = "", hinted] = /^"?sep=(.)"?\r?\n/i.exec(written) ?? [];
  const text = written.slice(hint.length).replace(/\r\n?/g, "\n");
  const named = given ?? hinted;
  const readings = (named === undefined ? SEPARATORS : [named]).map((one) => readStart(text, one, scoreHeader));
  const [best, next] = readings.sort((a, b) => b.score - a.score);
  if (!scoreHeader && best.score > 0 && best.score === next?.score) {
    const both = [best, next].map(({ separator }) => JSON.stringify(separator)).join(" or ");
    refuse(`the cells may be separated by ${both}: set the option \`separator\``);
  }
  const { data: rows, errors } = split(text, best.separator);
  if (errors.length > 0) {
    refuse(
      `row ${(errors[0].row ?? 0) + 1}: a quoted cell does not end where it should; inside quotes, a quote is written ""`,
    );
  }
  const headerAt = best.headerAt < 0 ? firstFilled(rows) : best.headerAt;
  return { separator: best.separator, rows, headerAt };
}

/**
 * Calls back with each row of data and its number. A cell beyond the header's last column would be lost, so it is
 * refused.
 */
export function eachRow({ rows, headerAt }: Table, visit: (row: Row, number: number) => void): void {
  const width = (rows[headerAt] ?? []).length;
  for (let index = headerAt + 1; index < rows.length; index++) {
    const row = rows[index];
    if (isEmptyRow(row)) continue;
    if (row.length > width && !isEmptyRow(row.slice(width))) {
      refuse(
        `row ${index + 1} has ${row.length} cells, but the header has ${width}: is a separator inside a cell not in quotes?`,
      );
    }
    visit(row, index + 1);
  }
}
