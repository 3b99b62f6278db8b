import { ANSWERS } from "./answers.ts";
import { BACKGROUND } from "./background.ts";
import { BYTES } from "./bytes.ts";
import { CHARACTERS, URL_DECODING } from "./characters.ts";
import { COMPONENTS } from "./components.ts";
import { CONCURRENCY } from "./concurrency.ts";
import { CRYPTO } from "./crypto.ts";
import { CSV } from "./csv.ts";
import { DATABASE } from "./database.ts";
import { DATES } from "./dates.ts";
import type { Builtin } from "./declare.ts";
import { FILES } from "./files.ts";
import { FORMS } from "./forms.ts";
import { GENERAL } from "./general.ts";
import { HTTP_CLIENT } from "./http.ts";
import { IMAGES } from "./images.ts";
import { JSON_BUILTINS } from "./json.ts";
import { LISTS } from "./lists.ts";
import { MAIL } from "./mail.ts";
import { MAPS } from "./maps.ts";
import { MARKUP } from "./markup.ts";
import { MATH } from "./math.ts";
import { MATH_FUNCTIONS } from "./math-functions.ts";
import { MCP } from "./mcp.ts";
import { MONEY } from "./money.ts";
import { NUMBERS } from "./numbers.ts";
import { OPENID } from "./openid.ts";
import { OPERATIONS } from "./operations.ts";
import { PAGES } from "./pages.ts";
import { CLOCK, PROCESS, RANDOM } from "./process.ts";
import { PROTECTION } from "./protection.ts";
import { RATE_LIMITS } from "./rate-limits.ts";
import { REGULAR_EXPRESSIONS } from "./regex.ts";
import { COOKIES, SESSIONS } from "./sessions.ts";
import { STATS } from "./stats.ts";
import { STRINGS } from "./strings.ts";
import { TENANTS } from "./tenants.ts";
import { TRANSLATIONS } from "./translations.ts";
import { VECTORS } from "./vectors.ts";

const GROUPS: Builtin[][] = [
  // The standard library
  GENERAL,
  STRINGS,
  CHARACTERS,
  BYTES,
  LISTS,
  MAPS,
  MARKUP,
  PAGES,
  URL_DECODING,
  NUMBERS,
  MATH,
  MATH_FUNCTIONS,
  STATS,
  VECTORS,
  JSON_BUILTINS,
  CSV,
  REGULAR_EXPRESSIONS,
  DATES,
  CLOCK,
  MONEY,
  RANDOM,
  PROCESS,
  CRYPTO,
  // The database
  DATABASE,
  TENANTS,
  RATE_LIMITS,
  TRANSLATIONS,
  HTTP_CLIENT,
  MAIL,
  CONCURRENCY,
  BACKGROUND,
  OPERATIONS,
  // The web
  ANSWERS,
  FORMS,
  FILES,
  IMAGES,
  COOKIES,
  SESSIONS,
  OPENID,
  PROTECTION,
  // Tools for AI clients
  MCP,
  // Components
  COMPONENTS,
];

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(GROUPS.flat().map((builtin) => [builtin.name, builtin]));
