import { getOrAdd } from "../../../context/maps.ts";
import { quotedName } from "../../sql/names.ts";
import type { SqliteHandle } from "../handle.ts";
import type { Root } from "./plan.ts";

/** If a table's rowids do not reveal its size, its rows are counted up to this. A larger table may be of any size. */
const MOST_COUNTED = 2000;

/** A wider span of rowids than this is taken to be sparse, as with ids made from the time. */
const WIDEST_SPAN = 10_000_000;

/** For the schema table, and for the tables of other databases. */
const UNKNOWN_ROWS = 200;

/** Upper bounds on the sizes of a database's tables, each found by a few lookups and kept until anyone writes. */
export class TableSizes {
  private readonly rows = new Map<Root, number>();
  private readonly tables = new Map<Root, { name: string; hasRowids: boolean } | null>();
  private dataVersion: unknown;
  private writes = -1;
  private schemaVersion: unknown;
  private changes = 0;

  constructor(private readonly handle: SqliteHandle) {}

  /** A number that changes whenever a table's size may have. */
  version(): number {
    const { handle } = this;
    const dataVersion = handle.command("pragma data_version", true);
    if (dataVersion === this.dataVersion && handle.writes === this.writes) return this.changes;
    const schemaVersion = handle.command("pragma schema_version", true);
    if (schemaVersion !== this.schemaVersion) {
      this.tables.clear();
      handle.followSchema();
    }
    this.rows.clear();
    [this.dataVersion, this.writes, this.schemaVersion] = [dataVersion, handle.writes, schemaVersion];
    return ++this.changes;
  }

  rowsOf(root: Root): number {
    return getOrAdd(this.rows, root, () => this.measure(root));
  }

  private measure(root: Root): number {
    const { lookUp } = this.handle;
    const table = getOrAdd(this.tables, root, () => {
      const sql = `select tbl_name, (select not wr from pragma_table_list(tbl_name) where schema = 'main')
        from sqlite_schema where rootpage = ?`;
      const [found] = lookUp(sql, BigInt(root));
      return found ? { name: quotedName(found[0] as string), hasRowids: found[1] === 1n } : null;
    });
    if (!table) return UNKNOWN_ROWS;
    const end = (which: string) => `(select ${which}(_rowid_) from main.${table.name})`;
    const span = table.hasRowids ? Number(lookUp(`select ${end("max")} - ${end("min")} + 1`)[0][0]) : null;
    if (span !== null && span <= WIDEST_SPAN) return span;
    const count = Number(lookUp(`select count(*) from (select 1 from main.${table.name} limit ${MOST_COUNTED})`)[0][0]);
    return count < MOST_COUNTED ? count : Number.POSITIVE_INFINITY;
  }
}
