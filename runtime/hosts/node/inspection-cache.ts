import { createHash } from "node:crypto";
import fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import QuickLRU from "quick-lru";
import manifest from "../../../package.json" with { type: "json" };
import type { Inspection, InspectionJob } from "../../context/sql-inspection.ts";

/** Raise this when an `Inspection` gains a field, or the checks that read it would be silent on a cached schema. */
const FORMAT = 2;
const MOST_SCHEMAS = 200;
const MOST_STATEMENTS = 2000;

/** What engines have said of each schema, in a file named for the schema's hash. Losing it costs only time. */
export class InspectionCache {
  private readonly folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "quillo", "sql");
  /** An editor needs the latest few even where nothing can be written. */
  private readonly inMemory = new QuickLRU<string, Inspection>({ maxSize: 8 });

  private pathOf({ engine, schema }: InspectionJob): string {
    const hash = createHash("sha256").update(JSON.stringify([manifest.version, FORMAT, engine, schema]));
    return join(this.folder, `${hash.digest("hex")}.json`);
  }

  read(job: InspectionJob): Inspection | null {
    const path = this.pathOf(job);
    try {
      return this.inMemory.get(path) ?? (JSON.parse(fs.readFileSync(path, "utf8")) as Inspection);
    } catch {
      return null;
    }
  }

  /** Gives what is now known of the schema. */
  add(job: InspectionJob, learnt: Inspection): Inspection {
    const older = Object.entries(this.read(job)?.statements ?? {});
    const wanted = new Set(job.statements);
    const kept = older.filter(([sql], index) => wanted.has(sql) || index >= older.length - MOST_STATEMENTS);
    const known = { ...learnt, statements: { ...Object.fromEntries(kept), ...learnt.statements } };
    const path = this.pathOf(job);
    this.inMemory.set(path, known);
    if (!this.isWritable()) return known;
    try {
      fs.writeFileSync(`${path}.${process.pid}`, JSON.stringify(known));
      fs.renameSync(`${path}.${process.pid}`, path);
      this.dropOldest();
    } catch {
      // The disk is full, or another process is tidying the folder too.
    }
    return known;
  }

  isWritable(): boolean {
    try {
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      fs.accessSync(this.folder, fs.constants.W_OK);
      return true;
    } catch {
      return false;
    }
  }

  private dropOldest(): void {
    const paths = fs.readdirSync(this.folder).map((name) => join(this.folder, name));
    if (paths.length <= MOST_SCHEMAS) return;
    const byAge = paths.map((path) => ({ path, time: fs.statSync(path).mtimeMs })).sort((a, b) => b.time - a.time);
    for (const { path } of byAge.slice(MOST_SCHEMAS)) fs.rmSync(path, { force: true });
  }
}
