import type { Program } from "../context/program.ts";
import { settle } from "../context/waiting.ts";
import { DatabaseError } from "../db/errors.ts";
import { tenantDatabasesOf } from "../db/program-database.ts";
import { createNodeHost } from "../hosts/node/host.ts";
import { writeError, writeOutput } from "../hosts/node/output.ts";
import { compile, link } from "../program.ts";
import { describeFailure, Failure } from "../values/failure.ts";
import { textOf } from "../values/print.ts";
import { type DataDirFlag, withDataDir } from "./data-dir.ts";
import { findMain, reportLoadProblem, stopWith } from "./load-program.ts";

/** A server migrates a tenant on first use. One that fails does not hold up the rest. Gives whether all succeeded. */
async function migrateTenants(program: Program): Promise<boolean> {
  const tenants = tenantDatabasesOf(program);
  if (tenants === null) return true;
  let allSucceeded = true;
  for (const name of await settle(tenants.names(program.newContext()))) {
    try {
      await tenants.current(Object.assign(program.newContext(), { tenant: name }));
    } catch (thrown) {
      if (!(thrown instanceof Failure || thrown instanceof DatabaseError)) throw thrown;
      writeError(`quillo: ${name}: ${thrown instanceof Failure ? describeFailure(thrown) : textOf(thrown.payload)}\n`);
      allSucceeded = false;
    }
  }
  return allSucceeded;
}

/** `quillo migrate`: runs the top level, where `db.migrate` is called, and serves nothing. Gives the exit status. */
export async function migrate(file: string | undefined, flags: DataDirFlag): Promise<number> {
  const { folder, main } = findMain(file);
  const host = await withDataDir(createNodeHost({ folder }), flags, folder);
  let program: Program | undefined;
  try {
    const linked = await link(host, compile(host, { main }), { jobs: false, isBesideServer: true });
    program = linked.program;
    let count = 0;
    program.db.onMigrated = ({ tenant }, path) => {
      count++;
      writeOutput(`applied ${path}${tenant === null ? "" : ` for ${tenant}`}\n`);
    };
    await linked.runTopLevel();
    if (!program.db.hasReadMigrations) stopWith(`${main} has no migrations: call \`db.migrate()\` at its top level`);
    if (!(await migrateTenants(program))) return 1;
    if (count === 0) writeOutput("up to date\n");
    return 0;
  } catch (thrown) {
    return reportLoadProblem(thrown instanceof DatabaseError ? new Failure(textOf(thrown.payload)) : thrown);
  } finally {
    await program?.stop();
  }
}
