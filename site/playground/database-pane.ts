import { type Engine, IN_MEMORY, type Rows, type Table } from "#sandbox";
import { button, find, make, messageOf, withCode } from "../dom.ts";

const isQuillos = (table: Table) => table.name.startsWith("_quillo_");

const keyOf = (database: string, sql: string) => `${database} ${sql}`;

const LOST_AT_NEXT_RUN = 'Tables in memory start afresh at each run. Write `db.open("app.db")` to keep their rows.';

function cell(value: Rows["rows"][number][number]) {
  const look = value === null ? "t-comment" : typeof value === "number" && "t-constant";
  return make("td", { class: look }, String(value));
}

function grid(label: string, { columns, rows }: Rows) {
  const table = make(
    "table",
    { "aria-label": label },
    make("thead", {}, make("tr", {}, ...columns.map((column) => make("th", { scope: "col" }, column)))),
    make("tbody", {}, ...rows.map((row) => make("tr", {}, ...row.map(cell)))),
  );
  return make("div", { class: "rows", tabindex: "0" }, table);
}

/** The program's tables, and a box for queries. */
export class DatabasePane {
  private readonly list = find("#tables");
  private readonly form = find<HTMLFormElement>("#query");
  private readonly databases = find<HTMLSelectElement>("select", this.form);
  private readonly answer = find("#query-answer");
  /** By database and query, the offset of each page that was passed on the way to the one in view. */
  private readonly offsets = new Map<string, number[]>();
  private refreshes = 0;

  constructor(private readonly engine: Engine) {
    this.form.addEventListener("submit", async (event) => {
      event.preventDefault();
      const sql = find<HTMLInputElement>("input", this.form).value;
      this.offsets.delete(keyOf(this.databases.value, sql));
      const view = /^\s*(?:select|with|values)\b/i.test(sql)
        ? await this.pages("Result", this.databases.value, sql)
        : make("p", { class: "problem" }, ...withCode("This box only reads: begin with `select`."));
      this.answer.replaceChildren(view);
    });
  }

  reset() {
    this.refreshes++;
    this.offsets.clear();
    this.answer.replaceChildren();
    this.show([], []);
  }

  async refresh() {
    const refresh = ++this.refreshes;
    // It is refused only when another run starts meanwhile, and that one refreshes the pane again.
    const tables = await this.engine.tables().catch(() => null);
    if (tables === null) return;
    const hasSeveral = new Set(tables.flatMap((table) => (isQuillos(table) ? [] : table.database))).size > 1;
    const views = await Promise.all(tables.map((table) => this.tableView(table, hasSeveral || isQuillos(table))));
    if (refresh === this.refreshes) this.show(tables, views);
  }

  private show(tables: readonly Table[], views: readonly HTMLElement[]) {
    const internal = views.filter((_, index) => isQuillos(tables[index]));
    const open = this.list.querySelector("details[open]") !== null;
    this.list.replaceChildren(...views.filter((view) => !internal.includes(view)));
    if (tables.some((table) => table.database === IN_MEMORY && !isQuillos(table)))
      this.list.append(make("p", { class: "note" }, ...withCode(LOST_AT_NEXT_RUN)));
    if (internal.length > 0) {
      const summary = make("summary", { class: "note" }, "Quillo's own tables");
      this.list.append(make("details", { open }, summary, make("div", { class: "stack" }, ...internal)));
    }
    find("#pane-database .blank").hidden = tables.length > 0;

    const names = new Set(tables.flatMap((table) => (isQuillos(table) ? [] : table.database)));
    const chosen = this.databases.value;
    this.databases.replaceChildren(...[...names].map((name) => make("option", { selected: name === chosen }, name)));
    this.databases.hidden = names.size < 2;
    this.form.hidden = names.size === 0;
  }

  private async tableView(table: Table, namesDatabase: boolean) {
    const { database, name, count, sql } = table;
    const size = `${count} ${count === 1 ? "row" : "rows"}`;
    const note = make("span", { class: "note" }, namesDatabase ? `${size}, in ${database}` : size);
    const heading = make("h2", {}, make("code", {}, name), " ", note);
    return make("section", {}, heading, await this.pages(name, database, sql, table));
  }

  /** A query's rows, a page at a time. */
  private async pages(label: string, database: string, sql: string, firstPage?: Rows): Promise<HTMLElement> {
    const key = keyOf(database, sql);
    const offsets = this.offsets.get(key) ?? [];
    this.offsets.set(key, offsets);
    const view = make("div");
    const draw = async () => {
      const offset = offsets.at(-1) ?? 0;
      const page = (offset === 0 && firstPage) || (await this.engine.select(database, sql, offset).catch(messageOf));
      if (typeof page === "string") return view.replaceChildren(make("p", { class: "problem" }, page));
      const turn = (text: string, change: () => void) =>
        button(text, async () => {
          change();
          await draw();
          find(".rows", view).focus();
        });
      const controls = [
        offset > 0 && turn("Previous rows", () => offsets.pop()),
        page.hasMore && turn("Next rows", () => offsets.push(offset + page.rows.length)),
        (offset > 0 || page.hasMore) && make("span", { class: "note" }, `From row ${offset + 1}`),
      ];
      view.replaceChildren(grid(label, page), make("div", { class: "row" }, ...controls));
    };
    await draw();
    return view;
  }
}
