import { ANSWERS } from "./answers.ts";
import { BYTES } from "./bytes.ts";
import { COMPONENTS } from "./components.ts";
import { CONCURRENCY } from "./concurrency.ts";
import { CRYPTO } from "./crypto.ts";
import { DATABASE } from "./database.ts";
import { DATES } from "./dates.ts";
import type { Builtin } from "./declare.ts";
import { FILES } from "./files.ts";
import { GENERAL } from "./general.ts";
import { HTTP_CLIENT } from "./http.ts";
import { JSON_BUILTINS } from "./json.ts";
import { LISTS } from "./lists.ts";
import { MAPS } from "./maps.ts";
import { MARKUP } from "./markup.ts";
import { MATH } from "./math.ts";
import { MCP } from "./mcp.ts";
import { MONEY } from "./money.ts";
import { NUMBERS } from "./numbers.ts";
import { OPERATIONS } from "./operations.ts";
import { CLOCK_AND_CHANCE, PROCESS } from "./process.ts";
import { PROTECTION } from "./protection.ts";
import { RATE_LIMITS } from "./rate-limits.ts";
import { REGULAR_EXPRESSIONS } from "./regex.ts";
import { COOKIES, SESSIONS } from "./sessions.ts";
import { STRINGS } from "./strings.ts";
import { TENANTS } from "./tenants.ts";
import { TRANSLATIONS } from "./translations.ts";

const GROUPS: Builtin[][] = [
  // The standard library
  GENERAL,
  STRINGS,
  BYTES,
  LISTS,
  MAPS,
  MARKUP,
  NUMBERS,
  MATH,
  JSON_BUILTINS,
  REGULAR_EXPRESSIONS,
  DATES,
  MONEY,
  CLOCK_AND_CHANCE,
  PROCESS,
  CRYPTO,
  // The database
  DATABASE,
  TENANTS,
  RATE_LIMITS,
  TRANSLATIONS,
  HTTP_CLIENT,
  CONCURRENCY,
  OPERATIONS,
  // The web
  ANSWERS,
  FILES,
  COOKIES,
  SESSIONS,
  PROTECTION,
  // Tools for AI clients
  MCP,
  // Components
  COMPONENTS,
];

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(GROUPS.flat().map((builtin) => [builtin.name, builtin]));
