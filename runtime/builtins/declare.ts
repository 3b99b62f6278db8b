import type { Context, Effect } from "../context/context.ts";
import type { Eventually, Value } from "../values/value.ts";

/**
 * Emitted code has already checked the arguments against the signature, so the code may name their exact types.
 * An omitted optional argument is undefined.
 */
export type BuiltinCode = (ctx: Context, ...args: never[]) => Eventually<Value>;

/** One key of a builtin's map of options. */
export interface Option {
  /** As a program writes a type: `str`, `"Lax" | "Strict"`. */
  readonly type: string;
  /** What it means, as a phrase for a table or for hover. */
  readonly about: string;
  /** What holds when it is left out, as Markdown: "`true`", "until the browser closes". */
  readonly default?: string;
}

/** How a builtin calls a function that it is given. */
export interface Callback {
  /** What the function gets. "item" is an item of the builtin's first argument. */
  readonly arguments: readonly ("item" | "any")[];
  /** "once" and "repeatedly" are before the builtin returns. "later" is after it, as with a job or a hook. */
  readonly runs: "once" | "repeatedly" | "later";
}

export interface Parameter extends Option {
  /** It may be left out. A `default` implies this. */
  readonly optional?: true;
  /** It takes all the remaining arguments. */
  readonly rest?: true;
  /** Set for a map of options: the only keys that it may have. */
  readonly options?: Readonly<Record<string, Option>>;
  readonly callback?: Callback;
  /** Set where text is obeyed and not merely carried, so that the checker asks where the text came from. */
  readonly usedAs?: "sql" | "markup" | "redirect" | "url";
}

interface Declaration {
  /** As a program writes it: `trim`, `db.query`. */
  readonly name: string;
  /** By name, in order. A constant has none. */
  readonly parameters?: Readonly<Record<string, Parameter>>;
  /** As a program writes a type. `error(str)` is an error value with that payload. */
  readonly result?: string;
  /** `(str, map | null=, any...) -> list | error(str)`; for a constant, just its type. */
  readonly signature?: string;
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

export type Builtin = Declaration & Code & { readonly group: string; readonly signature: string };

function signatureText({ parameters, result = "any" }: Declaration): string {
  if (!parameters) return result;
  const mark = (one: Parameter) => (one.rest ? "..." : one.optional || one.default ? "=" : "");
  return `(${Object.values(parameters)
    .map((one) => one.type + mark(one))
    .join(", ")}) -> ${result}`;
}

/** Builtins under one heading of the reference. */
export const group = (heading: string, builtins: readonly (Declaration & Code)[]): Builtin[] =>
  builtins.map((builtin) => ({ signature: signatureText(builtin), ...builtin, group: heading }));
