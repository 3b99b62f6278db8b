// What emitted code may call both on the server and in a page, other than builtins.

export * from "../context/running.ts";
export { refusalAsError } from "../context/unread-status.ts";
export { settle } from "../context/waiting.ts";
export * from "../values/access.ts";
export * from "../values/attributes.ts";
export { build } from "../values/build.ts";
export { compare, equals } from "../values/compare.ts";
export { readConstraint } from "../values/constraints.ts";
export { Dec } from "../values/dec.ts";
export {
  ignoreErrors,
  isError,
  isReplaced,
  isTruthy,
  isTruthyInPassing,
  refuseCompared,
  refuseFault,
} from "../values/errors.ts";
export { escapeHtml } from "../values/escape.ts";
export { fail } from "../values/failure.ts";
export { appended, concatenated, itemAt, itemsOf, sliced, Vector } from "../values/list.ts";
export { entryOf, mapFrom, merged, Table } from "../values/map.ts";
export * from "../values/markup.ts";
export * from "../values/mistakes.ts";
export { float, isFloat, isInt, isNum, itself, toNumber, WholeFloat } from "../values/numbers.ts";
export * from "../values/operators.ts";
export * from "../values/owned.ts";
export { allowInText, textOf } from "../values/print.ts";
export { joinTexts } from "../values/text.ts";
export * from "../values/type-memory.ts";
export { asDec, isDate, Mismatch } from "../values/types.ts";
export { ErrorValue, Html, Response } from "../values/value.ts";
export * from "../values/views.ts";
