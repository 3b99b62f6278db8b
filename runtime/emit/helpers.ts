import * as requestPatterns from "../context/request-patterns.ts";
import { announceVariable } from "../context/variable-topics.ts";
import { withNulls } from "../db/sql/placeholders.ts";
import { errorKindAmong, unseenError } from "../values/errors.ts";
import { keepDeclared } from "../values/keep-declared.ts";
import { refuseHalfUnit } from "../values/money.ts";
import { refuseMixedUnits } from "../values/time-units.ts";
import { refuseEmptyYes, refuseTextForNumber } from "../values/verdicts.ts";
import type * as rendering from "../web/components/render.ts";
import * as shared from "./shared-helpers.ts";

/** All that the server's emitted code may call, other than builtins. A page's helpers belong in shared-helpers.ts. */
export const HELPERS = {
  ...shared,
  ...requestPatterns,
  announceVariable,
  errorKindAmong,
  unseenError,
  refuseMixedUnits,
  keepDeclared,
  refuseEmptyYes,
  refuseTextForNumber,
  refuseHalfUnit,
  withNulls,
};

/** The helpers for rendering are loaded only for a program that has components or styles. */
export type HelperName = keyof typeof HELPERS | keyof typeof rendering;
