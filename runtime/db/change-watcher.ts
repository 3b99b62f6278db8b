// A write tells live pages of the tables that its SQL names. This finds the other changes: those made through views,
// cascades and triggers, and writes by programs that announce nothing, such as a script or `psql`.

import type { Context } from "../context/context.ts";
import { getOrAdd } from "../context/maps.ts";
import type { Program } from "../context/program.ts";
import { type Driver, ownRows } from "./driver.ts";
import { keepPolling } from "./shared/polling.ts";
import { scanSql } from "./sql/statement.ts";

const GATHER_MS = 50;
const POLL_MS = 500;

/** Stands for every table. */
const ANY = "*";

/** The `ctx.follow` of the loader that made a change, if one did. */
type Source = Context["follow"];

export interface ChangeListener {
  isFollowing(tenant: string | null): boolean;
  /** The table may have changed; "*" is any. The source is "unknown" if only the database told of it. */
  onSuspect(tenant: string | null, table: string, source: Source | "unknown"): void;
}

interface Dependency {
  readonly source: string | null;
  readonly target: string | null;
  readonly definition: string | null;
}

interface Watched {
  readonly tenants: Set<string | null>;
  /** For each table, a value that changes whenever the table is written. */
  marks: Map<string, unknown> | null;
}

export class ChangeWatcher {
  /** Set by whoever serves live pages. */
  listener: ChangeListener | null = null;
  private readonly watched = new Map<Driver, Watched>();
  private written = new Map<string, readonly [tenant: string | null, table: string, source: Source]>();
  private isTracing = false;
  private isPolling = false;

  constructor(private readonly program: Program) {}

  /** Called once a loader follows the tables of a statement, and before that runs. */
  watch({ tenant }: Context, driver: Driver): void {
    const watched = getOrAdd(this.watched, driver, (): Watched => ({ tenants: new Set(), marks: fileMarks(driver) }));
    watched.tenants.add(tenant);
    if (this.isPolling || this.program.phase === "loading") return;
    this.isPolling = true;
    keepPolling(this.program, POLL_MS, "other programs' writes", () => this.poll());
  }

  /** Called for each committed write that was announced, by this process or another. */
  noteWrite(tenant: string | null, table: string, source: Source): void {
    if (this.watched.size === 0) return;
    const key = `${tenant} ${table}`;
    const earlier = this.written.get(key);
    this.written.set(key, [tenant, table, earlier && earlier[2] !== source ? null : source]);
    this.traceSoon();
  }

  private traceSoon(): void {
    if (this.isTracing || this.written.size === 0) return;
    this.isTracing = true;
    const trace = async () => {
      const writes = [...this.written.values()];
      this.written = new Map();
      for (const [driver, { tenants }] of [...this.watched]) {
        const own = writes.filter(([tenant]) => tenants.has(tenant));
        if (own.length === 0 || this.program.phase === "stopping") continue;
        // The dependencies are read each time, since any process may have changed the schema. If that fails, every
        // table may have changed.
        const edges = await this.dependencies(driver).catch(() => new Map([[ANY, [ANY]]]));
        for (const [tenant, table, source] of own)
          for (const other of reachedFrom([table], edges)) this.listener?.onSuspect(tenant, other, source);
      }
      this.isTracing = false;
      this.traceSoon();
    };
    this.program.host.setTimer(GATHER_MS, trace, true);
  }

  private async poll(): Promise<void> {
    for (const [driver, watched] of [...this.watched]) {
      const { tenants } = watched;
      for (const tenant of tenants) if (!this.listener?.isFollowing(tenant)) tenants.delete(tenant);
      if (tenants.size === 0) this.watched.delete(driver);
      else for (const table of await this.changedTables(driver, watched)) this.suspectInAll(tenants, table);
    }
  }

  private suspectInAll(tenants: Watched["tenants"], table: string): void {
    for (const tenant of tenants) this.listener?.onSuspect(tenant, table, "unknown");
  }

  private async changedTables(driver: Driver, watched: Watched): Promise<string[]> {
    const { writeMarksSql } = driver.dialect;
    const ctx = this.program.newContext();
    const rows = writeMarksSql && (await ownRows<{ name: string; mark: string }>(ctx, driver, writeMarksSql));
    const marks = rows ? new Map(rows.map(({ name, mark }) => [name, mark])) : fileMarks(driver);
    if (marks === null) return [];
    const before = watched.marks;
    const changed = before ? [...marks.keys()].filter((name) => marks.get(name) !== before.get(name)) : [ANY];
    const isNarrow = changed.length > 0 && !changed.includes(ANY);
    const reached = isNarrow ? reachedFrom(changed, await this.dependencies(driver)) : [];
    watched.marks = marks;
    return [...changed, ...reached];
  }

  /** For each table, the tables and views that a write to it may change. */
  private async dependencies(driver: Driver): Promise<Map<string, string[]>> {
    const { dialect } = driver;
    const edges = new Map<string, string[]>();
    const rows = await ownRows<Dependency>(this.program.newContext(), driver, dialect.dependenciesSql);
    for (const { source, target, definition } of rows) {
      const statements = scanSql(definition ?? "", dialect);
      const targets = target === null ? statements.flatMap(({ tablesWritten }) => tablesWritten) : [target];
      for (const from of source === null ? statements.flatMap(({ tablesRead }) => tablesRead) : [source])
        getOrAdd(edges, from, (): string[] => []).push(...targets);
    }
    return edges;
  }
}

/** For an engine that can tell only that some other process wrote. */
function fileMarks(driver: Driver): Map<string, unknown> | null {
  const writes = driver.foreignWrites();
  return writes === null ? null : new Map([[ANY, writes]]);
}

/** All that the edges lead to, without the tables that they start from. */
function reachedFrom(tables: readonly string[], edges: ReadonlyMap<string, readonly string[]>): string[] {
  const reached = new Set([...tables, ...(edges.get(ANY) ?? [])]);
  for (const table of reached) for (const target of edges.get(table) ?? []) reached.add(target);
  return reached.has(ANY) ? [ANY] : [...reached].slice(tables.length);
}
