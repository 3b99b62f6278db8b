import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { andThen, type Steps } from "../../context/waiting.ts";
import type { Eventually } from "../../values/value.ts";
import type { Databases } from "../databases.ts";
import { KEYS, MESSAGES } from "../own-schema.ts";
import type { OwnTables } from "../own-tables.ts";
import { type Keys, MemoryKeys, TableKeys } from "./keys.ts";
import { type Lease, leaseKey, takeLease } from "./leases.ts";
import { Messages } from "./messages.ts";
import { polledBroadcast } from "./polled-broadcast.ts";

/** What a program's processes have in common, through the system database: expiring keys, leases and messages. */
export class SharedState {
  /** Seen by this process alone. */
  readonly memory: Keys;
  /** In the system database, even if the program has no database of its own. */
  readonly durable: Keys;
  /** The same keys as `durable`, for writes that a power cut may lose. */
  readonly lax: Keys;
  readonly messages: Messages;

  constructor(
    private readonly program: Program,
    private readonly databases: Databases,
    tables: OwnTables,
  ) {
    const { host, settings } = program;
    this.memory = new MemoryKeys(host);
    this.durable = new TableKeys(host, tables.open(KEYS));
    this.lax = new TableKeys(host, tables.open({ ...KEYS, durable: false }));
    this.messages = new Messages(
      program,
      async (listener) =>
        (await this.databases.system().driver.openBroadcast(listener)) ??
        polledBroadcast(program, tables.open(MESSAGES), listener),
      () => this.isShared || settings.instances > 1 || settings.isBesideServer,
    );
    program.onStop(() => this.messages.flush());
  }

  /** Whether other processes see `keys`. */
  get isShared(): boolean {
    return this.databases.isConfigured;
  }

  /** A program with no database keeps these in memory, and so leaves no file behind. */
  get keys(): Keys {
    return this.isShared ? this.durable : this.memory;
  }

  /** Writes nothing, so the answer may be out of date at once. */
  isLeased(ctx: Context, name: string): Eventually<boolean> {
    return andThen(this.lax.get(ctx, leaseKey(name)), Boolean);
  }

  lease(name: string): Steps<Lease | null> {
    return takeLease(this.program, this.lax, name);
  }
}
