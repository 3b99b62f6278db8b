import { answers } from "./answers.ts";
import { CRYPTO } from "./crypto.ts";
import type { Builtin, Builtin } from "./declare.ts";
import { files } from "./files.ts";
import { GENERAL } from "./general.ts";
import { JSON_BUILTINS } from "./json.ts";
import { LISTS } from "./lists.ts";
import { MAPS } from "./maps.ts";
import { MARKUP } from "./markup.ts";
import { MATH } from "./math.ts";
import { NUMBERS } from "./numbers.ts";
import { CLOCK_AND_CHANCE, PROCESS } from "./process.ts";
import { protection } from "./protection.ts";
import { cookies, sessions } from "./sessions.ts";
import { STRINGS } from "./strings.ts";

const GROUPS: Builtin[][] = [
  // The standard library
  GENERAL,
  STRINGS,
  LISTS,
  MAPS,
  MARKUP,
  NUMBERS,
  MATH,
  JSON_BUILTINS,
  CLOCK_AND_CHANCE,
  PROCESS,
  CRYPTO,
  // The database
  // The web
  answers,
  files,
  cookies,
  sessions,
  protection,
  // Tools for AI clients
  // Components
];

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(GROUPS.flat().map((builtin) => [builtin.name, builtin]));
