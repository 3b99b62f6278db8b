import { noteReported } from "../context/unseen-errors.ts";
import { lengthOf } from "../values/access.ts";
import { isError, refuseFault } from "../values/errors.ts";
import { fail } from "../values/failure.ts";
import { allowInText, textOf } from "../values/print.ts";
import { ErrorValue, kindOf, type Value } from "../values/value.ts";
import { group } from "./declare.ts";
import { attempt } from "./std/attempt.ts";
import { convertToDec, convertToFloat, convertToInt } from "./std/convert.ts";

const value = { type: "any", about: "Any value" };

export const GENERAL = group("Values and errors", [
  {
    name: "print",
    parameters: { values: { type: "any", about: "What to write", rest: true } },
    result: "null",
    summary: "Writes its arguments to standard output as one line, with a space between them.",
    exactResult: true,
    reports: true,
    run: (ctx, ...values: Value[]) => {
      ctx.transaction?.noteOutsideEffect();
      noteReported(ctx, values);
      ctx.program.print(ctx, values.map((value) => textOf(value)).join(" "));
      return null;
    },
  },
  {
    name: "str",
    parameters: { value: { type: "any", about: "Any value", optional: true } },
    result: "str",
    summary: "Gives the text of any value, as a template would show it.",
    pure: true,
    exactResult: true,
    run: (ctx, value: Value = null) => {
      allowInText(value);
      return textOf(value, ctx.mask);
    },
  },
  {
    name: "int",
    parameters: { value: { type: "any", about: "Text of ASCII digits, a number or a bool" } },
    result: "int | error(str)",
    summary: "Converts text, a number or a bool to an int, dropping any fraction of a number.",
    pure: true,
    exactResult: true,
    run: (_, value: Value) => convertToInt(value),
  },
  {
    name: "float",
    parameters: { value: { type: "any", about: "Text or a number" } },
    result: "float | error(str)",
    summary: "Converts text or a number to the nearest float.",
    pure: true,
    run: (_, value: Value) => convertToFloat(value),
  },
  {
    name: "dec",
    parameters: { value: { type: "any", about: "Text or a number" } },
    result: "dec | error(str)",
    summary: "Converts text or a number to an exact decimal.",
    pure: true,
    run: (_, value: Value) => convertToDec(value),
  },
  {
    name: "type_of",
    parameters: { value },
    result: "str",
    summary: "Names the kind of a value.",
    pure: true,
    exactResult: true,
    run: (_, value: Value) => {
      // `type_of(db.one(admins)) == "null"` must not take a broken query for a row.
      if (value instanceof ErrorValue && !value.isSeen) refuseFault(value);
      return kindOf(value);
    },
  },
  {
    name: "len",
    parameters: {
      value: { type: "str | bytes | list | map | html | null", about: "What to measure. Null has length 0" },
    },
    result: "int",
    summary: "Counts the characters of a text, the items of a list or the keys of a map.",
    pure: true,
    run: (_, value: Value) => lengthOf(value),
  },
  {
    name: "filled",
    parameters: { value },
    result: "any",
    summary: "Turns the empty string into null, so that `??` can replace it.",
    resultHolds: "same-parts",
    pure: true,
    run: (_, value: Value) => (value === "" ? null : value),
  },
  {
    name: "err",
    parameters: { payload: { type: "any", about: "What `.error` reads back", default: "`null`" } },
    result: "error(any)",
    summary: "Makes an error value that carries a payload.",
    pure: true,
    exactResult: true,
    reports: true,
    run: (ctx, payload: Value = null) => {
      noteReported(ctx, payload);
      return new ErrorValue(payload, "program");
    },
  },
  {
    name: "is_err",
    parameters: { value },
    result: "bool",
    summary: "Tells whether a value is an error.",
    pure: true,
    exactResult: true,
    run: (_, value: Value) => isError(value),
  },
  {
    name: "error",
    parameters: { value: { type: "any", about: "A result that may be an error" } },
    result: "any",
    summary: "Gives an error value's payload, or null for any other value.",
    pure: true,
    run: (_, value: Value) => (isError(value) ? value.payload : null),
  },
  {
    name: "unwrap",
    parameters: { value: { type: "any", about: "A result that may be an error" } },
    result: "any",
    summary: "Gives its argument back, or fails if that is an error.",
    resultHolds: "same-parts",
    run: (_, value: Value) => (isError(value) ? fail(textOf(value.payload)) : value),
  },
  {
    name: "attempt",
    parameters: {
      work: { type: "fn", about: "The function to run.", callback: { arguments: [], runs: "once" } },
    },
    result: "any",
    summary: "Runs a function, and gives its result, or its failure as an error value.",
    waits: "with-callback",
    run: attempt,
  },
  {
    name: "format_number",
    parameters: {
      number: { type: "num | dec", about: "The number to write" },
      locale: {
        type: "str?",
        about: 'A language tag, such as `"de-CH"`',
        default: 'the request\'s locale, or else `"en-US"`',
      },
      digits: {
        type: "int | map | null",
        about: "Exactly so many decimals, from 0 to 28, or their bounds",
        default: "all that the number has",
        options: {
          min: { type: "int", about: "Trailing zeros are dropped down to so many decimals", default: "`0`" },
          max: { type: "int", about: "It is rounded to so many decimals", default: "3 or `min`, whichever is larger" },
        },
      },
      mode: { type: "str?", about: "A rounding mode, as for `round`", optional: true },
    },
    result: "str",
    summary: "Writes a number for people, with a locale's grouping and decimal mark.",
    pure: true,
    waits: "with-locale",
    load: async () => (await import("./std/format-number.ts")).formatNumber,
  },
]);
