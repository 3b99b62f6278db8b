// The types of `import ... from "quillo"`. The package ships this file as it is, and index.ts is checked against it.

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";

/** The path of a main file or of its folder, or the text of each file by path, with main.qwe among them. */
export type ProgramSource = string | { readonly files: Readonly<Record<string, string>> };

/** One finding of the checker, as `quillo check --json` writes it. */
export interface Diagnostic {
  /** Relative to the main file's folder. */
  file: string;
  /** From 1. */
  line: number;
  /** From 1, in characters. */
  column: number;
  /** In characters. */
  length: number;
  level: "error" | "warning";
  /** Its name in the diagnostics guide. */
  code: string;
  message: string;
  hint: string | null;
}

/** Reports a program's mistakes without running it. */
export function check(source: ProgramSource): Diagnostic[];

export interface Compilation {
  diagnostics: Diagnostic[];
  /** The server's code, which only this version's runtime can run. Null if any diagnostic is an error. */
  javascript: string | null;
}

/** Checks a program and translates it, without running it. */
export function compile(source: ProgramSource): Compilation;

/** A program could not be found, checked or started. The message is what the command would print. */
export class ProgramError extends Error {
  /** Empty unless the checker is what refused it. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Each means what the option of `quillo run` does, and has its default. */
export interface HandlerOptions {
  /** The path under which the program is served, such as `/shop`. */
  base?: string;
  /** What `args()` gives. */
  args?: readonly string[];
  /** Variables for `env`, in front of the process's and those of `.env`. */
  env?: Readonly<Record<string, string>>;
  log?: "text" | "json" | "off";
  maxBodyBytes?: number;
  maxComputeMs?: number;
  maxToolCalls?: number;
  /** False runs no `schedule` jobs in this process. */
  jobs?: boolean;
  plainHttp?: boolean;
  /** Addresses and CIDR ranges whose `x-forwarded-for` is believed. */
  trustProxy?: readonly string[];
}

export interface Handler {
  /** Answers a request under `base`. Any other goes to `next`, or gets a 404 if there is none. */
  (request: IncomingMessage, response: ServerResponse, next?: () => void): void;
  /** For a server's `upgrade` event, which `live` data needs. Gives false, and leaves the socket alone, outside `base`. */
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): boolean;
  /** Lets the requests under way finish, then stops the program's jobs and closes its databases. */
  close(): Promise<void>;
}

/** Checks the program at a path, runs its top level, and gives what answers its requests. Rejects with a ProgramError. */
export function createHandler(path: string, options?: HandlerOptions): Promise<Handler>;
