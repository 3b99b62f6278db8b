import { execFile, spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { totalmem } from "node:os";
import type { Inspection, InspectionJob, InspectSql } from "../../context/sql-inspection.ts";
import { sqliteInspector } from "../../db/sqlite/inspect.ts";
import { InspectionCache } from "./inspection-cache.ts";
import { createSqliteHost } from "./sqlite-host.ts";

const require = createRequire(import.meta.url);

/** On a smaller machine, PGlite could get the server killed for want of memory. */
const isRoomy = () => Math.min(process.constrainedMemory() || totalmem(), totalmem()) > 768 * 2 ** 20;
const PROCESS_OPTIONS = { encoding: "utf8", timeout: 60_000, maxBuffer: 2 ** 28, env: {} } as const;

/** Quicker work than this is not worth a file in the cache. */
const WORTH_CACHING_MS = 10;

/**
 * What to do when PGlite has to start. "wait" always waits. "wait-once" is for starting a program: it waits only if the
 * answer can be cached and there is memory to spare. A function is called once the answer has come in the background.
 */
export type Patience = "wait" | "wait-once" | (() => void);

/** WebAssembly's optimising compiler would take longer than all the work. */
const pgliteArguments = () => ["--liftoff-only", require.resolve("#pglite-process")];

/** Answers from the cache, and asks the engine only about what is new. */
export function createSqlInspector(patience: Patience): InspectSql {
  const cache = new InspectionCache();
  const inspectSqlite = sqliteInspector(() => createSqliteHost(".").open(null));
  let isBusy = false;

  function askInBackground(job: InspectionJob, news: InspectionJob, onAnswer: () => void): void {
    if (isBusy) return;
    isBusy = true;
    const child = execFile(process.execPath, pgliteArguments(), PROCESS_OPTIONS, (error, output) => {
      isBusy = false;
      if (error) return;
      cache.add(job, JSON.parse(output));
      onAnswer();
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(news));
  }

  function askPglite(job: InspectionJob, news: InspectionJob): Inspection | null {
    if (typeof patience === "function") {
      askInBackground(job, news, patience);
      return null;
    }
    if (patience === "wait-once" && !(isRoomy() && cache.isWritable())) return null;
    const options = { ...PROCESS_OPTIONS, input: JSON.stringify(news) };
    const { status, stdout } = spawnSync(process.execPath, pgliteArguments(), options);
    if (status === 0) return cache.add(job, JSON.parse(stdout));
    process.stderr.write("warning: the SQL was not checked, because PGlite could not build the schema in memory\n");
    return null;
  }

  return (job) => {
    const known = cache.read(job);
    const statements = job.statements.filter((sql) => !known || !Object.hasOwn(known.statements, sql));
    if (known && (known.refusal || statements.length === 0)) return known;
    const start = performance.now();
    const bySqlite = inspectSqlite(job);
    if (bySqlite === null) return askPglite(job, { ...job, statements }) ?? known;
    return performance.now() - start > WORTH_CACHING_MS ? cache.add(job, bySqlite) : bySqlite;
  };
}
