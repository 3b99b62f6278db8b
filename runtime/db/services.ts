import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { ChangeWatcher } from "./change-watcher.ts";
import { Databases } from "./databases.ts";
import { OwnTables } from "./own-tables.ts";
import { Registry } from "./registry.ts";
import { SharedState } from "./shared/state.ts";
import type { Statement } from "./sql/statement.ts";

declare module "../context/program.ts" {
  interface Program {
    /** Set by `link`. */
    db: DbServices;
  }
}

/** The objects of `db/` that a program has one of. Making them opens no database. */
export class DbServices {
  readonly registry: Registry;
  readonly databases: Databases;
  readonly ownTables: OwnTables;
  readonly shared: SharedState;
  readonly changeWatcher: ChangeWatcher;
  /** The statements whose refusal a transaction's function has survived before, and is likely to again. */
  readonly survivedStatements = new WeakSet<Statement>();
  /** For `quillo migrate`: whether `db.migrate` has found its folder. */
  hasReadMigrations = false;
  /** For `quillo migrate`: called with each file that is applied. */
  onMigrated: ((ctx: Context, path: string) => void) | null = null;

  constructor(program: Program) {
    this.registry = new Registry(program);
    this.databases = new Databases(program, this.registry);
    this.ownTables = new OwnTables(program);
    this.shared = new SharedState(program, this.databases, this.ownTables);
    this.changeWatcher = new ChangeWatcher(program);
  }
}
