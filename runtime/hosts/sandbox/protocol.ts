// What the runtime inside QuickJS (the guest) and the code around it say to each other.

import type { Argon2Settings, CryptoHost } from "../../context/host-crypto.ts";
import type { SqliteCell, SqliteColumn } from "../../context/host-database.ts";
import type { LibraryHost } from "../../context/host-library.ts";
import type { LocaleHost } from "../../context/host-locale.ts";
import type { ModuleFacts } from "../../context/host-modules.ts";
import type { NetworkHost } from "../../context/host-network.ts";
import type { SearchHost } from "../../context/host-search.ts";
import type { Example } from "../../testing/example.ts";
import type { HttpRequest } from "../../web/messages.ts";

/** Opens the name of each of the program's own JavaScript modules, to tell them from the runtime's. */
export const PROGRAM_MODULES = "program/";

export interface SqlResult {
  readonly columns: SqliteColumn[];
  readonly rows: SqliteCell[][];
  readonly changes: number;
  readonly lastInsertRowid: bigint;
}

export interface SqlRequest {
  readonly connection: number;
  readonly sql: string;
  /** Null only prepares it. */
  readonly values: SqliteCell[] | null;
  readonly firstOnly: boolean;
  /** The guest's clock, for SQLite's own date functions. */
  readonly now: number;
}

export interface SqlServices {
  sqlOpen(path: string | null): number;
  sqlRun(request: SqlRequest): SqlResult;
  sqlInTransaction(connection: number): boolean;
  sqlClose(connection: number): void;
  sqlRemove(path: string): void;
}

/** All that the guest can reach. Every call is synchronous. */
export interface Services
  extends SqlServices,
    LocaleHost,
    Required<Pick<SearchHost, "searchLinearly">>,
    Omit<CryptoHost, "secureToken" | "argon2id">,
    Pick<NetworkHost, "parseUrl"> {
  argon2id(password: string, settings: Argon2Settings): string;
  /** Begins a call that cannot answer at once. Its answer comes as the command `answer`, with this id. */
  beginLibraryCall(id: number, name: keyof LibraryHost, args: never[]): void;
  exportsIn(source: string): ModuleFacts;
  /** Closes and deletes every database. */
  sqlReset(): void;
  /** Once a command has used its time, gives the reason to fail the work that is running; else null. */
  overrun(): string | null;
  tell(event: GuestEvent): void;
}

export type ServiceAnswer = { readonly value: unknown } | { readonly message: string; readonly code?: string };

/** What a program that is kept running does, besides answering. */
export type ProgramEvent =
  | { readonly type: "output"; readonly text: string }
  /** Null text: it has closed. */
  | { readonly type: "socket"; readonly id: number; readonly text: string | null }
  /** Null text: the stream has ended. */
  | { readonly type: "chunk"; readonly id: number; readonly text: string | Uint8Array | null };

export type GuestEvent =
  | ProgramEvent
  /** Null content: the path, and all inside it, was deleted. */
  | { readonly type: "file"; readonly path: string; readonly content: string | Uint8Array | null }
  | { readonly type: "done"; readonly id: number; readonly answer: ServiceAnswer };

/** What stands for the path of a database that has no file. */
export const IN_MEMORY = ":memory:";

/** The bytes of each SQLite file, by its path. */
export type DatabaseFiles = ReadonlyMap<string, Uint8Array>;

export type SentRequest = Omit<HttpRequest, "onGone" | "ip">;

export interface SentResponse {
  readonly status: number;
  readonly headers: [string, string][];
  readonly body: string | Uint8Array;
  /** The id of the `chunk` events that follow. */
  readonly stream: number | null;
}

export interface Rows {
  readonly columns: string[];
  /** At most a page of them. */
  readonly rows: (string | number | null)[][];
  readonly hasMore: boolean;
}

export interface Table extends Rows {
  /** Its file's path, or `IN_MEMORY`. */
  readonly database: string;
  readonly name: string;
  readonly count: number;
  /** The query that gives all its rows. */
  readonly sql: string;
}

export interface Served {
  readonly problem: string | null;
  readonly serves: boolean;
}

/** What the guest can be asked to do. */
export interface Commands {
  /** Gives the example's problem. */
  run(example: Example): Promise<string | null>;
  /** `written` holds the files that an earlier run of the program left. */
  serve(example: Example, now: number, seed: number, written?: [string, string | Uint8Array][]): Promise<Served>;
  /** The JavaScript that the served program was compiled to. */
  code(): Promise<string>;
  request(request: SentRequest): Promise<SentResponse>;
  /** The user that the MCP endpoint would take this request to come from; null for no one. */
  userOf(request: SentRequest): Promise<string | null>;
  /** One line to the MCP endpoint on stdio, and its answer if it has one. */
  mcp(line: string): Promise<string | null>;
  openSocket(request: SentRequest): Promise<number | null>;
  sendSocket(id: number, text: string): Promise<void>;
  /** Ends a stream too. */
  closeSocket(id: number): Promise<void>;
  /** Ends a call that `beginLibraryCall` began. */
  answer(id: number, answer: ServiceAnswer): Promise<void>;
  /** Moves a served program's clock. */
  pass(ms: number): Promise<void>;
}

export interface Command {
  readonly id: number;
  readonly name: keyof Commands;
  readonly args: unknown[];
}

/** The guest's answer to each turn of its event loop. */
export interface Turn {
  readonly busy: boolean;
  /** Milliseconds to a served program's next timer. */
  readonly wakeIn: number | null;
}

export const failedAnswer = (error: unknown): ServiceAnswer => {
  const { message = String(error), code } = (error ?? {}) as { message?: string; code?: string };
  return { message, code };
};

export function valueOfAnswer<T>(answer: ServiceAnswer): T {
  if ("message" in answer) throw Object.assign(new Error(answer.message), { code: answer.code });
  return answer.value as T;
}
