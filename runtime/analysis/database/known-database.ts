import type { Inspection, InspectSql, StatementReport, TableShape } from "../../context/sql-inspection.ts";
import type { Dialect } from "../../db/dialect.ts";
import { type Statement, scanSql } from "../../db/sql/statement.ts";
import { sqliteDialect } from "../../db/sqlite/dialect.ts";
import type { Node } from "../../syntax/ast.ts";
import { type StaticType, union } from "../check/static-type.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { chooseEngines } from "./engines.ts";
import { rowType } from "./rows.ts";
import { type ProgramFiles, planSchemas, type SchemaPlan } from "./schema.ts";
import { runsSql, type Site, sitesOf } from "./sites.ts";
import { GAP } from "./texts.ts";

/** What it takes to know a program's database. */
export interface SchemaHost extends ProgramFiles {
  readonly inspectSql: InspectSql;
}

/** A database that the program may run on: one engine with one schema. */
export class PossibleDatabase {
  constructor(
    readonly dialect: Dialect,
    readonly plan: SchemaPlan,
    readonly inspection: Inspection,
  ) {}

  /**
   * The engine's report on a statement. Null if there is none, or the statement uses a table that changes at run time.
   */
  reportOn(statement: Statement): StatementReport | null {
    const { sql, tablesRead, tablesWritten } = statement;
    const { statements } = this.inspection;
    const isSettled = ![...tablesRead, ...tablesWritten].some((table) => this.plan.unsettled.has(table));
    return isSettled && Object.hasOwn(statements, sql) ? statements[sql] : null;
  }
}

/**
 * Statements that are not checked: preparing them either checks nothing or, as with `pragma`, already runs them. An
 * unknown first word is prepared, since it is probably a typo.
 */
const NOT_PREPARED =
  /^(create|alter|drop|pragma|vacuum|analyze|reindex|attach|detach|explain|set|reset|show|do|call|copy|lock|listen|unlisten|notify|truncate|refresh|grant|revoke|comment|discard|declare|fetch|close|prepare|execute|deallocate)$/;

const isPrepared = ({ verb, control, reservedName }: Statement) =>
  !NOT_PREPARED.test(verb) && control === null && reservedName === null;

/** What engines say of a program's SQL, having prepared it against the program's schema in a throwaway database. */
export class KnownDatabase {
  /** Empty if the schema cannot be known. */
  readonly possible: readonly PossibleDatabase[] = [];
  /** The databases whose schema the engine refused. */
  readonly refused: PossibleDatabase[] = [];
  /** The calls that run SQL on the program's own database. */
  readonly sites = new Map<Node, Site>();
  readonly startsEmpty: boolean = false;
  /** The databases that only an environment variable can choose. They are built on need: PGlite is slow to start. */
  private unlikely: () => readonly PossibleDatabase[] = () => [];

  constructor(analysis: ProgramAnalysis, { readSource, listFolder, inspectSql }: Partial<SchemaHost> = {}) {
    const all = sitesOf(analysis);
    for (const site of all) if (site.call && site.isOwn && runsSql(site)) this.sites.set(site.call.node, site);
    // The REPL's earlier lines are not part of the program.
    if (!readSource || !listFolder || !inspectSql || this.sites.size === 0 || analysis.names.loaded.interactive) return;
    const host = { readSource, listFolder, inspectSql };
    const opens = all.filter(({ role }) => role === "open");
    const { dialects, others, startsEmpty } = chooseEngines(analysis, opens);
    this.startsEmpty = startsEmpty;
    const likely = this.inspect(host, all, dialects);
    this.possible = (likely?.length === 0 ? this.inspect(host, all, others) : likely) ?? [];
    // SQLite is often a default for development only. A default of PostgreSQL says what the SQL is written for.
    if (!likely?.length || !dialects.includes(sqliteDialect)) return;
    let unlikely: PossibleDatabase[] | undefined;
    this.unlikely = () => (unlikely ??= this.inspect(host, all, others) ?? []);
  }

  /** Whether the text is sound SQL for an engine that the environment may choose in place of the program's default. */
  suitsAnotherEngine(text: string): boolean {
    return this.unlikely().some((database) =>
      scanSql(text, database.dialect)
        .filter(isPrepared)
        .every((statement) => "columns" in (database.reportOn(statement) ?? {})),
    );
  }

  /**
   * Builds each possible database. Null if one of the engines is unavailable, since it might accept what the others
   * refuse.
   */
  private inspect(host: SchemaHost, all: readonly Site[], dialects: readonly Dialect[]): PossibleDatabase[] | null {
    const texts = [...this.sites.values()].flatMap((site) => site.texts).filter(({ text }) => !text.includes(GAP));
    const built: PossibleDatabase[] = [];
    for (const dialect of dialects) {
      const scanned = texts.flatMap(({ text }) => scanSql(text, dialect)).filter(isPrepared);
      const statements = [...new Set(scanned.map(({ sql }) => sql))];
      for (const plan of planSchemas(host, all, dialect)) {
        const inspection = host.inspectSql({ engine: dialect.name, schema: plan.steps, statements });
        if (inspection === null) {
          this.refused.length = 0;
          return null;
        }
        (inspection.refusal ? this.refused : built).push(new PossibleDatabase(dialect, plan, inspection));
      }
    }
    return built;
  }

  get tables(): readonly TableShape[] {
    const all = this.possible.flatMap(({ inspection }) => inspection.tables);
    return [...new Map(all.map((table) => [table.name, table])).values()];
  }

  /** The type of each row that a call gives; null if that is not known. */
  rowOf(call: Node): StaticType | null {
    const rows: StaticType[] = [];
    for (const { text } of this.sites.get(call)?.texts ?? []) {
      const before = rows.length;
      for (const database of text.includes(GAP) ? [] : this.possible) {
        const [statement, second] = scanSql(text, database.dialect);
        const report = statement && !second ? database.reportOn(statement) : null;
        if (report === null || ("problem" in report && report.problem.kind === "unsure")) return null;
        if ("columns" in report && report.columns.length > 0)
          rows.push(rowType(statement, database.dialect, database.inspection.tables, report.columns));
      }
      if (rows.length === before) return null;
    }
    return rows.length > 0 ? union(rows) : null;
  }
}
