import type { Context, Effect } from "../context/context.ts";
import type { Eventually, Value } from "../values/value.ts";

/**
 * Emitted code has already checked the arguments against the signature, so the code may name their exact types.
 * An omitted optional argument is undefined.
 */
export type BuiltinCode = (ctx: Context, ...args: never[]) => Eventually<Value>;

interface Declaration {
  /** As a program writes it: `trim`, `db.query`. */
  readonly name: string;
  /** `(str, map | null=, any...) -> list | error(str)`; for a constant, just its type. */
  readonly signature: string;
  /** One sentence, for hover, completion and the index. */
  readonly summary: string;
  readonly effects?: readonly Effect[];
  /**
   * "always": it may give a promise. "with-callback": only if a function that it is given does. "with-locale": only if
   * the program gives `locale_from` a rule, which may.
   */
  readonly waits?: "always" | "with-callback" | "with-locale";
  /** It keeps a function that it is given, to call after it has returned. */
  readonly keepsCallback?: true;
  /** It hands the program functions of its own that may wait, such as a stream's `send`. */
  readonly lendsFunctions?: true;
  /** It changes something that outlives the call, so a tool may not ask after it. "by-sql": only if its SQL writes. */
  readonly changes?: "always" | "by-sql";
  /** It only computes its result, so dropping that is a mistake. */
  readonly pure?: true;
  /** Where it may be called, if not everywhere. "top": the server, before serving begins. "test": tests and scenarios. */
  readonly where?: "server" | "top" | "browser" | "test";
  /** It reads `ctx.site`, which holds only until it first waits or calls back. */
  readonly needsSite?: true;
}

type Code =
  | { readonly run: BuiltinCode }
  /** Heavy code: loaded before a program that names the builtin starts. */
  | { readonly load: () => Promise<BuiltinCode> }
  | { readonly constant: Value };

export type Builtin = Declaration & Code & { readonly group: string };

/** Builtins under one heading of the reference. */
export const group = (heading: string, builtins: readonly (Declaration & Code)[]): Builtin[] =>
  builtins.map((builtin) => ({ ...builtin, group: heading }));
