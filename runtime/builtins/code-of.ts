import type { Builtin } from "./declare.ts";

/** What emitted code is given for a builtin: its function or its value, or a promise of a function that must be loaded. */
export const codeOf = (builtin: Builtin) =>
  "run" in builtin ? builtin.run : "load" in builtin ? builtin.load() : builtin.constant;
