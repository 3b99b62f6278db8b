import type { CryptoHost } from "./host-crypto.ts";
import type { DatabaseHost } from "./host-database.ts";
import type { FileHost } from "./host-files.ts";
import type { ScriptInput } from "./host-input.ts";
import type { LibraryHost } from "./host-library.ts";
import type { LocaleHost } from "./host-locale.ts";
import type { MailHost } from "./host-mail.ts";
import type { ModuleHost } from "./host-modules.ts";
import type { NetworkHost } from "./host-network.ts";
import type { SearchHost } from "./host-search.ts";
import type { Metrics } from "./metrics.ts";
import type { InspectSql } from "./sql-inspection.ts";

/** All that the runtime needs from outside ECMAScript. Node and the QuickJS sandbox each supply it. */
export interface Host
  extends ProcessHost,
    CryptoHost,
    LocaleHost,
    SearchHost,
    FileHost,
    DatabaseHost,
    NetworkHost,
    MailHost,
    LibraryHost,
    ModuleHost {
  /** Absent where the checker is to know nothing of the database. */
  readonly inspectSql?: InspectSql;
}

export interface ProcessHost {
  /** Writes a line of the program's own output. */
  print(line: string): void;
  /** Writes a line, or several, for whoever runs the program. */
  log(text: string): void;
  /** Only under `--metrics`. */
  readonly metrics?: Metrics;
  /** A source file's text, by its path from the main file's folder; null if there is none. */
  readSource(path: string): string | null;
  /** Makes emitted code callable. */
  compileFunction(parameters: string[], body: string): (...args: never[]) => unknown;
  readonly maxCallDepth: number;
  /** The environment, with what `.env` adds. */
  env(name: string): string | undefined;
  readonly args: readonly string[];
  readonly input?: ScriptInput;
  /** Milliseconds since 1970. */
  now(): number;
  /** Milliseconds from any start, with fractions, for measuring. */
  monotonic(): number;
  /** A counter that changes whenever the event loop has turned since the last call. */
  turn(): number;
  /** Calls back once, after any delay, however long. A `background` timer keeps no process alive. Gives its cancel. */
  setTimer(ms: number, callback: () => void, background?: boolean): () => void;
  /** From 0 up to 1; not for secrets. */
  random(): number;
  /** From a secure source. */
  randomBytes(count: number): Uint8Array;
}
