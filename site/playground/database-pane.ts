import type { Table } from "#sandbox";
import { find, make } from "../dom.ts";

const isQuillos = (table: Table) => table.name.startsWith("_quillo_");

function cell(value: Table["rows"][number][number]) {
  const look = value === null ? "t-comment" : typeof value === "number" && "t-constant";
  return make("td", { class: look }, String(value));
}

function tableView({ database, name, columns, rows, count }: Table, namesDatabase: boolean) {
  const size =
    count > rows.length ? `the first ${rows.length} of ${count} rows` : `${count} ${count === 1 ? "row" : "rows"}`;
  const note = make("span", { class: "note" }, namesDatabase ? `${size}, in ${database}` : size);
  const table = make(
    "table",
    { "aria-label": name },
    make("thead", {}, make("tr", {}, ...columns.map((column) => make("th", { scope: "col" }, column)))),
    make("tbody", {}, ...rows.map((row) => make("tr", {}, ...row.map(cell)))),
  );
  return make(
    "section",
    {},
    make("h2", {}, make("code", {}, name), " ", note),
    make("div", { class: "rows", tabindex: "0" }, table),
  );
}

export function showTables(tables: readonly Table[]) {
  const own = tables.filter((table) => !isQuillos(table));
  const internal = tables.filter(isQuillos).map((table) => tableView(table, true));
  const hasSeveral = new Set(own.map((table) => table.database)).size > 1;
  const open = document.querySelector("#tables details[open]") !== null;
  const list = find("#tables");
  list.replaceChildren(...own.map((table) => tableView(table, hasSeveral)));
  if (internal.length > 0) {
    const summary = make("summary", { class: "note" }, "Quillo's own tables");
    list.append(make("details", { open }, summary, make("div", { class: "stack" }, ...internal)));
  }
  find("#pane-database .blank").hidden = tables.length > 0;
}
