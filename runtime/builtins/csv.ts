import { group } from "./declare.ts";
import { optionalMap } from "./parameters.ts";

const decimal = { type: '"." | ","', about: "The mark before a number's decimals" };

const parsing = {
  separator: { type: "str", about: "The character between cells", default: "found from the file" },
  charset: { type: "str", about: "For bytes with no byte order mark", default: '`"utf-8"`' },
  decimal: { ...decimal, default: "found from the file" },
  date_order: { type: '"dmy" | "mdy"', about: "How to read `01/02/2027`", default: "found from the file" },
  columns: { type: "map", about: "A column's title by its field's name, where the two differ" },
};

export const CSV = group("CSV", [
  {
    name: "csv.parse",
    parameters: {
      source: { type: "str | bytes | map", about: "A text, bytes, or an entry of `request.files`" },
      type: {
        type: "fn | map | null",
        about: "The name of a record type for the rows. Without one, the options may stand here",
        optional: true,
        options: parsing,
        callback: { arguments: ["any"], runs: "repeatedly" },
      },
      options: optionalMap("For what the file does not make clear", parsing),
    },
    result: "list<map> | error(str)",
    summary: "Reads a spreadsheet's CSV into a list of maps, or of records with their cells converted.",
    waits: "with-callback",
    pure: true,
    where: "server",
    load: async () => (await import("./std/csv/parse.ts")).parseCsv,
  },
  {
    name: "csv.stringify",
    parameters: {
      rows: { type: "list", about: "Maps, whose keys make the header, or lists" },
      options: optionalMap("How the file is written", {
        columns: { type: "list<str>", about: "The columns, in order", default: "every key of every row" },
        separator: { type: "str", about: "The character between cells", default: '`","`' },
        decimal: { ...decimal, default: '`"."`' },
        bom: { type: "bool", about: "Opens with a byte order mark, by which Excel knows UTF-8", default: "`false`" },
      }),
    },
    result: "str",
    summary: "Writes rows as CSV, in which no text can become a formula.",
    pure: true,
    where: "server",
    load: async () => (await import("./std/csv/stringify.ts")).stringifyCsv,
  },
]);
