import type { Builtin } from "./declare.ts";

/**
 * The only builtins that the compiler knows by name, each with what it knows. Any fact that a second builtin could
 * share belongs in `declare.ts` instead.
 */
export const INTRINSICS = {
  // Errors
  err: "its result is always an error, whose payload has the argument's type",
  is_err: "it narrows a condition, and is written in place",
  unwrap: "its result is its argument, less the errors",
  type_of: "it looks at an error only where its result is compared with `error`",
  // Lists and maps
  push: "`xs = push(xs, item)` edits in place",
  set: "`xs = set(xs, key, value)` edits in place",
  remove: "to drop its result leaves in a map the field that was to be hidden",
  len: "its result is a small int, and it is written in place",
  get: "it only reads a variable that is being edited in place",
  has: "it only reads a variable that is being edited in place",
  first: "it only reads a variable that is being edited in place",
  last: "it only reads a variable that is being edited in place",
  contains: "it only reads a variable that is being edited in place",
  index_of: "comparing its result with -1 is a habit from other languages",
  // Numbers
  abs: "its result has its argument's kind, and it is written in place",
  float: "it cannot give an error for a number, and is written in place",
  floor: "around a division of ints it is exact",
  ceil: "around a division of ints it is exact",
  round: "around a division of ints it is exact",
  "math.trunc": "around a division of ints it is exact",
  sqrt: "it is written in place",
  min: "two numbers are compared in place",
  max: "two numbers are compared in place",
  // Text and markup
  str: "it is written in place, and gives the text of an error too",
  css: "as a template's tag, it escapes the holes",
  raw: "`raw(t(...))` keeps the entry's markup and escapes the values",
  classes: "the compiler collects its result",
  t: "a page is sent the entries that its components name",
  locale: "its result differs between pages",
  locale_from: "once it is named, finding the locale may wait",
  markdown: "in a component it is a call to the server",
  // The database
  "db.open": "its target tells which engine prepares the program's SQL",
  "db.migrate": "its folder holds the schema",
  "db.query": "its result is a list of its statement's rows",
  "db.one": "its result is one of its statement's rows, or null",
  "db.exec": "at the top level, its `create` adds to the schema",
  "db.exec_many": "its statement takes its values from each of its rows",
  "db.transaction": "`false`, markup or a redirect from its function commits, even if it is meant to refuse",
  "date.now": "its result does not sort with the times that SQLite's clock writes",
  "date.from_ms": "its result does not sort with the times that SQLite's clock writes",
  "date.at": "its result does not sort with the times that SQLite's clock writes",
  // Files
  save_upload: "it replaces no file under a path that is made from the upload's own name",
  // Responses
  redirect: "its second argument is a route's status in the OpenAPI document",
  respond: "its arguments are a route's status and body in the OpenAPI document",
  // Components
  live: "`state x = live(...)` subscribes the page",
  waiting: "its argument is a state, not a value",
  publish: "a program that names it announces its changes",
  ask: "it waits for the visitor, and is mistaken for `about`",
  env: "a `PUBLIC_` variable is written into the page",
  js: "its path must be a literal",
  js_new: "its path must be a literal",
  js_has: "its path must be a literal",
  // Guards
  "db.error_kind": "compared with some kinds, it does not look at the errors of others",
  "crypto.equal": "a match with a variable that is not set is a failure",
  "crypto.hash_password": "a program that names it keeps hashes in a column called `password`",
  "crypto.hmac": "a signature is as unset as its key",
  validate: "its result says whether the data was right only by its fields",
  mcp_guard: "a text that its function gives does not refuse",
  read_upload: "a program that names it may keep a visitor's file in its database",
  // Tools and sessions
  cookie: "its result is the visitor's to choose, so it cannot say who they are",
  session: "its result holds what `set_session` was given",
  set_session: "its argument comes back from `session`",
  about: "its default must be one of its choices",
  end_sessions: "a program that names it ends tokens too, even if it has no tools",
} as const;

export type Intrinsic = keyof typeof INTRINSICS;

export const intrinsicOf = ({ name }: Builtin): Intrinsic | null =>
  Object.hasOwn(INTRINSICS, name) ? (name as Intrinsic) : null;

/** Whether a callee, or the meaning of a name, is one of these builtins. */
export const isIntrinsic = (
  what: { readonly kind: string; readonly builtin?: Builtin } | null | undefined,
  ...names: Intrinsic[]
): boolean => names.includes(what?.builtin?.name as Intrinsic);
