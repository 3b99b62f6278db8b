import type { Context } from "../../../context/context.ts";
import { type Steps, settle } from "../../../context/waiting.ts";
import { type Bytes, isBytes } from "../../../values/bytes.ts";
import { fail } from "../../../values/failure.ts";
import { mapFrom } from "../../../values/map.ts";
import { ITEM_BYTES, needRoomFor, needRoomForMatches, OBJECT_BYTES } from "../../../values/memory.ts";
import { declaredTypeOf, optionsOf } from "../../../values/types.ts";
import { ErrorValue, type Eventually, type Fn, type Value, type ValueMap } from "../../../values/value.ts";
import { unguardFormula } from "./formulas.ts";
import { CsvProblem, refuse } from "./problem.ts";
import { type RecordOptions, readRecords } from "./records.ts";
import { eachRow, readTable } from "./table.ts";

interface ParseOptions extends RecordOptions {
  readonly charset?: string;
}

/** Each map has every column, so without a limit, a long header over many short rows would grow with the square of the file. */
const MAX_MISSING_CELLS = 100_000;
const MAX_MISSING_PER_CHARACTER = 2;

const opensWith = (bytes: Bytes, ...start: number[]) => start.every((byte, index) => bytes[index] === byte);

function decoded({ program }: Context, bytes: Bytes, given = "utf-8"): string {
  if (opensWith(bytes, 0x50, 0x4b, 3, 4) || opensWith(bytes, 0xd0, 0xcf, 0x11, 0xe0)) {
    refuse("this is a workbook or an archive, not CSV: save the sheet as CSV");
  }
  // A byte order mark, as Excel writes for "CSV UTF-8" and "Unicode Text", settles the charset.
  const marked = opensWith(bytes, 0xff, 0xfe) ? "utf-16le" : opensWith(bytes, 0xfe, 0xff) ? "utf-16be" : null;
  const charset = marked ?? (opensWith(bytes, 0xef, 0xbb, 0xbf) ? "utf-8" : given);
  const text = program.host.decodeText(bytes, charset);
  if (typeof text === "string") return text;
  if (text.problem === "charset") fail(`option \`charset\`: "${charset}" is not a known charset`);
  return refuse(
    `the file is not ${charset.toUpperCase()} text: save it as UTF-8, or set the option \`charset\`, such as "windows-1252"`,
  );
}

function textOfSource(ctx: Context, source: string | Bytes | ValueMap, charset?: string): string {
  const content = typeof source === "string" || isBytes(source) ? source : ctx.request?.uploaded(source);
  if (content === undefined || content === null) fail("that map is not one of this request's uploads");
  const text = isBytes(content) ? decoded(ctx, content, charset) : content.replace(/^\ufeff/, "");
  if (text.includes("\0"))
    refuse('the file is not plain text: save it as UTF-8, or set the option `charset`, such as "utf-16le"');
  // The parser cannot be stopped. It makes an array for each line, and a piece of text for each separator or quote.
  needRoomForMatches(text, /\r\n?|\n/g, 3 * OBJECT_BYTES);
  needRoomForMatches(text, /[,;\t|"]/g, OBJECT_BYTES / 2);
  return text;
}

function readMaps(text: string, separator?: string): Value[] {
  const table = readTable(text, separator, null);
  const names = (table.rows[table.headerAt] ?? []).map((name) => unguardFormula(name.trim()));
  const seen = new Set<string>();
  for (const name of names)
    if (name !== "" && seen.size === seen.add(name).size) refuse(`two columns are called "${name}"`);
  let mayBeMissing = MAX_MISSING_CELLS + MAX_MISSING_PER_CHARACTER * text.length;
  const cellCount = Math.min(table.rows.length * names.length, text.length + mayBeMissing);
  needRoomFor(table.rows.length * OBJECT_BYTES + cellCount * ITEM_BYTES);
  const maps: Value[] = [];
  eachRow(table, (row, number) => {
    mayBeMissing -= Math.max(0, names.length - row.length);
    if (mayBeMissing < 0) refuse(`the header has ${names.length} cells, and most rows have far fewer`);
    const entries: [string, Value][] = [];
    for (const [at, name] of names.entries()) {
      if (name !== "") entries.push([name, unguardFormula(row[at] ?? "")]);
      else if (row[at]?.trim()) refuse(`row ${number} has a cell in column ${at + 1}, which has no name in the header`);
    }
    maps.push(mapFrom(entries));
  });
  return maps;
}

function* parse(
  ctx: Context,
  source: string | Bytes | ValueMap,
  builder: Fn | null,
  options: ParseOptions,
): Steps<Value> {
  try {
    const text = textOfSource(ctx, source, options.charset);
    if (builder === null) return readMaps(text, options.separator);
    const type = declaredTypeOf(builder);
    const [record, ...others] = type ? optionsOf(type) : [];
    if (!type || record?.kind !== "shape" || others.length > 0)
      fail("give it the name of a record type, as in `csv.parse(text, Line)`");
    return yield* readRecords(ctx, text, type, record.fields, options);
  } catch (thrown) {
    if (thrown instanceof CsvProblem) return new ErrorValue(thrown.message, "program");
    throw thrown;
  }
}

export function parseCsv(
  ctx: Context,
  source: string | Bytes | ValueMap,
  second?: Fn | ParseOptions,
  third?: ParseOptions,
): Eventually<Value> {
  const [builder, options = {}] = typeof second === "function" ? [second, third] : [null, third ?? second];
  checkSeparator(options.separator);
  return settle(parse(ctx, source, builder, options));
}

export function checkSeparator(separator?: string): void {
  if (separator !== undefined && !/^[^"\r\n]$/.test(separator)) fail("option `separator` must be one character");
}
