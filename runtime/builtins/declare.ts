import type { Context, Effect } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import type { OptionRule } from "../values/options.ts";
import type { Eventually, Value } from "../values/value.ts";

/**
 * Emitted code has already checked the arguments against the parameters, so the code may name their exact types.
 * An omitted optional argument is undefined. A map of options comes as the plain object that `readOptions` gives.
 */
export type BuiltinCode = (ctx: Context, ...args: never[]) => Eventually<Value>;

interface Described {
  /** As a program writes a type: `str`, `"Lax" | "Strict"`. */
  readonly type: string;
  /** What it means, as a phrase for a table or for hover. */
  readonly about: string;
  /** What holds when it is left out, as Markdown: "`true`", "until the browser closes". */
  readonly default?: string;
  /** Set wherever a function is taken in order to be called. */
  readonly callback?: Callback;
}

/** One key of a builtin's map of options. The checker reads this, and so does the check before the code runs. */
export interface Option extends Described, OptionRule {}

/** How a builtin calls a function that it is given. */
export interface Callback {
  /** What the function gets. "item" is an item of the builtin's first argument. Left out if that varies. */
  readonly arguments?: readonly ("item" | "any")[];
  /** "once" and "repeatedly" are before the builtin returns. "later" is after it, as with a job or a hook. */
  readonly runs: "once" | "repeatedly" | "later";
  /** Its result is taken as a condition. */
  readonly isTest?: true;
  /** The argument may also be a list of such functions. */
  readonly inList?: true;
  /** What the function gives is sent as a page, to any visitor. */
  readonly givesPage?: true;
}

export type TextUse = "sql" | "markup" | "redirect" | "url";

export interface Parameter extends Described {
  /** It may be left out. A `default` implies this. */
  readonly optional?: true;
  /** It takes all the remaining arguments. */
  readonly rest?: true;
  /** Set for a map of options: the only keys that it may have. */
  readonly options?: Readonly<Record<string, Option>>;
  /** It is a path whose GET requests the builtin answers, as a route would. */
  readonly isServed?: true;
  /** Fails as the builtin would for this value, so that the checker can try an argument that is a literal. */
  readonly checkLiteral?: (value: string | number) => unknown;
  /** It picks a part of another argument, as a key does, and nothing of it is in the result. */
  readonly onlySelects?: true;
  /**
   * Set where text is obeyed and not merely carried, so that the checker asks where the text came from. "headers" is a
   * map whose `location` redirects. "body" is markup if those headers give it the content type of a page.
   */
  readonly usedAs?: TextUse | "headers" | "body";
}

export type ResultParts =
  /** Some of the first argument's items, in a list or text like it. */
  | "same-items"
  /** One of the first argument's items, or null. */
  | "one-item"
  /** A list of what the callback gives. */
  | "callback-results"
  /** The second argument, or what the callback gives. */
  | "total"
  /** What is in its arguments, at the same places, as with `merge`. */
  | "same-parts"
  /** A list of the first argument's keys, of its values, or of its items paired with their positions. */
  | "keys"
  | "values"
  | "numbered-items"
  /** A list of pairs, each with an item of the first argument and one of the second. */
  | "paired-items"
  /** The first argument's entry under the second, or else the third. */
  | "entry"
  /** The first argument with the second added, or with the third put under the second. */
  | "added-item"
  | "replaced-entry";

export interface ImportedName {
  readonly specifier: string;
  readonly exported: string;
}

interface Declaration {
  /** As a program writes it: `trim`, `db.query`. */
  readonly name: string;
  /** By name, in order. A constant has none. */
  readonly parameters?: Readonly<Record<string, Parameter>>;
  /** As a program writes a type. `error(str)` is an error value with that payload. */
  readonly result: string;
  /**
   * It never gives anything but `result`, not even an error value that it was handed, so emitted code may skip testing
   * what it gives. A `float` is then never an int.
   */
  readonly exactResult?: true;
  /** How the result is made of its arguments' parts, so that the checker can follow types and text through it. */
  readonly resultHolds?: ResultParts;
  /**
   * Where the text of the result comes from, if it is not simply taken from the arguments. "caller": a visitor chose it.
   * "joined": it is put together from the arguments. "sql-safe": it is fit for SQL. "checked": it is a path on this site.
   * "escaped": it is fit for markup. "url-encoded": it has no character that means something in markup or in a path.
   */
  readonly textOrigin?: "caller" | "joined" | "sql-safe" | "checked" | "escaped" | "url-encoded";
  /** When it gives true, its second argument is in its first ("membership"), starts it, or is a pattern that it fits. */
  readonly tests?: "membership" | "prefix" | "pattern";
  /** Its result says whether to let someone in, so a call whose result nothing reads is a mistake. */
  readonly givesVerdict?: true;
  /** Its result is another server's answer, with a `status` that may be a refusal. */
  readonly givesStatus?: true;
  /** Its arguments tell what happened, so an error value among them is no mistake. */
  readonly reports?: true;
  /** It reads or changes the visitor's session or cookies. */
  readonly usesSession?: true;
  /** The result is a map of functions that work as this module's members of the same names do. */
  readonly givesMembersOf?: string;
  /** Its result is JSON text. */
  readonly givesJson?: true;
  /** Nothing after a call of it runs. */
  readonly neverReturns?: true;
  /** It puts a question to the person at the AI client, after which the tool runs again from its first line. */
  readonly asks?: true;
  /** One sentence, for hover, completion and the index. */
  readonly summary: string;
  readonly effects?: readonly Effect[];
  /**
   * "always": it may give a promise. "with-callback": only if a function that it is given does. "with-locale": only if
   * the program gives `locale_from` a rule, which may.
   */
  readonly waits?: "always" | "with-callback" | "with-locale";
  /** It hands the program functions of its own that may wait, such as a stream's `send`. */
  readonly lendsFunctions?: true;
  /**
   * It changes something that outlives the call, so a tool may not ask after it. "maybe": only in some programs.
   * "by-sql": if its SQL is known to write. "unless-sql-only-reads": unless its SQL is known not to.
   */
  readonly changes?: "always" | "maybe" | "by-sql" | "unless-sql-only-reads";
  /** A transaction may run its function again after it, since it notes its change in the `Journal` or waits for the commit. */
  readonly isRepeatable?: true;
  /** Its change is a request that asks another server only to read, so a resource may make it and it destroys nothing. */
  readonly onlyFetches?: true;
  /** It only computes its result, if its callback does, so dropping the result is a mistake. */
  readonly pure?: true;
  /** Where it may be called, if not everywhere. "top": the server, before serving begins. "test": tests and scenarios. */
  readonly where?: "server" | "top" | "browser" | "test";
  /** It reads `ctx.site`, which holds only until it first waits or calls back. */
  readonly needsSite?: true;
  /** It reads how deep it was called: `ctx.depth` and `ctx.tagsAround`. */
  readonly needsDepth?: true;
  /** It saves a function by its name, to be found in `definitions.functions` by a later process. */
  readonly savesCallback?: true;
  /** Set for a name that `import js` takes. It may turn out to be any value, and not a function. */
  readonly imported?: ImportedName;
  /** Prepares each program that names the builtin, whether or not a call is ever reached. */
  readonly attach?: (program: Program) => Promise<void>;
}

type Code =
  | { readonly run: BuiltinCode }
  /** Heavy code: loaded before a program that names the builtin starts. */
  | { readonly load: () => Promise<BuiltinCode> }
  | { readonly constant: Value };

export type Builtin = Declaration & Code & { readonly group: string };

export const parametersOf = ({ parameters = {} }: Builtin): Parameter[] => Object.values(parameters);

/** The parameter that takes the argument at `index`. */
export function parameterAt(builtin: Builtin, index: number): Parameter | undefined {
  const all = parametersOf(builtin);
  return all[index] ?? all.find(({ rest }) => rest);
}

/** A group's heading, with what holds for each of its builtins that does not say otherwise. */
interface Shared extends Pick<Declaration, "pure" | "where" | "waits" | "effects" | "usesSession"> {
  readonly group: string;
}

/** Builtins under one heading of the reference: `group("Forms", [...])`, or `group({ group: "Maps", pure: true }, [...])`. */
export function group(heading: string | Shared, builtins: readonly (Declaration & Code)[]): Builtin[] {
  const shared = typeof heading === "string" ? { group: heading } : heading;
  return builtins.map((builtin) => Object.assign({}, shared, builtin));
}
