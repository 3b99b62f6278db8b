import * as requestPatterns from "../context/request-patterns.ts";
import * as running from "../context/running.ts";
import { announceVariable } from "../context/variable-topics.ts";
import { settle } from "../context/waiting.ts";
import * as access from "../values/access.ts";
import * as attributes from "../values/attributes.ts";
import { compare, equals } from "../values/compare.ts";
import { Dec } from "../values/dec.ts";
import { escapeHtml } from "../values/escape.ts";
import { fail } from "../values/failure.ts";
import { appended, concatenated, itemAt, itemsOf, sliced, Vector } from "../values/list.ts";
import { entryOf, mapFrom, merged, Table } from "../values/map.ts";
import * as markup from "../values/markup.ts";
import * as mistakes from "../values/mistakes.ts";
import { float, isFloat, isInt, isNum, toNumber } from "../values/numbers.ts";
import * as operators from "../values/operators.ts";
import * as owned from "../values/owned.ts";
import { textOf } from "../values/print.ts";
import * as typeMemory from "../values/type-memory.ts";
import { asDec, build, isDate, Mismatch } from "../values/types.ts";
import { ErrorValue, Html, isTruthy, Response } from "../values/value.ts";
import * as views from "../values/views.ts";

/** All that emitted code may call, other than builtins, under the names it is exported by. */
export const HELPERS = {
  ...access,
  ...attributes,
  ...markup,
  ...mistakes,
  ...operators,
  ...owned,
  ...requestPatterns,
  ...running,
  ...typeMemory,
  ...views,
  ...{ Dec, ErrorValue, Html, Mismatch, Response, Table, Vector },
  ...{ appended, concatenated, itemAt, itemsOf, sliced, entryOf, mapFrom, merged },
  ...{ float, isFloat, isInt, isNum, toNumber, asDec, build, isDate, isTruthy },
  ...{ announceVariable, compare, equals, escapeHtml, fail, settle, textOf },
};

export type HelperName = keyof typeof HELPERS;
