import type { Builtin } from "./declare.ts";

const GROUPS: Builtin[][] = [
  // The standard library
  // The database
  // The web
  // Tools for AI clients
  // Components
];

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(GROUPS.flat().map((builtin) => [builtin.name, builtin]));
