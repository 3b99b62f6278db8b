import { lengthOf } from "../values/access.ts";
import { isError } from "../values/errors.ts";
import { fail } from "../values/failure.ts";
import { textOf } from "../values/print.ts";
import { ErrorValue, kindOf, type Value } from "../values/value.ts";
import { group } from "./declare.ts";
import { attempt } from "./std/attempt.ts";
import { convertToDec, convertToFloat, convertToInt } from "./std/convert.ts";

export const GENERAL = group("General", [
  {
    name: "print",
    signature: "(any...) -> null",
    summary: "Writes its arguments to standard output as one line, with a space between them.",
    run: (ctx, ...values: Value[]) => {
      ctx.program.host.print(values.map((value) => textOf(value)).join(" "));
      return null;
    },
  },
  {
    name: "str",
    signature: "(any=) -> str",
    summary: "Gives the text of any value, as a template would show it.",
    pure: true,
    run: (ctx, value: Value = null) => textOf(value, ctx.mask),
  },
  {
    name: "int",
    signature: "(any) -> int | error(str)",
    summary: "Converts text, a number or a bool to an int, dropping any fraction of a number.",
    pure: true,
    run: (_, value: Value) => convertToInt(value),
  },
  {
    name: "float",
    signature: "(any) -> float | error(str)",
    summary: "Converts text or a number to the nearest float.",
    pure: true,
    run: (_, value: Value) => convertToFloat(value),
  },
  {
    name: "dec",
    signature: "(any) -> dec | error(str)",
    summary: "Converts text or a number to an exact decimal.",
    pure: true,
    run: (_, value: Value) => convertToDec(value),
  },
  {
    name: "type_of",
    signature: "(any) -> str",
    summary: "Names the kind of a value.",
    pure: true,
    run: (_, value: Value) => (isError(value) ? "error" : kindOf(value)),
  },
  {
    name: "len",
    signature: "(str | list | map | html | null) -> int",
    summary: "Counts the characters of a text, the items of a list or the keys of a map.",
    pure: true,
    run: (_, value: Value) => lengthOf(value),
  },
  {
    name: "filled",
    signature: "(any) -> any",
    summary: "Turns the empty string into null, so that `??` can replace it.",
    pure: true,
    run: (_, value: Value) => (value === "" ? null : value),
  },
  {
    name: "err",
    signature: "(any=) -> error(any)",
    summary: "Makes an error value that carries a payload.",
    pure: true,
    run: (_, payload: Value = null) => new ErrorValue(payload, "program"),
  },
  {
    name: "is_err",
    signature: "(any) -> bool",
    summary: "Tells whether a value is an error.",
    pure: true,
    run: (_, value: Value) => isError(value),
  },
  {
    name: "unwrap",
    signature: "(any) -> any",
    summary: "Gives its argument back, or fails if that is an error.",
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
    signature: "(num | dec, str?=, int | map | null=, str?=) -> str",
    summary: "Writes a number for people, with a locale's grouping and decimal mark.",
    pure: true,
    waits: "with-locale",
    load: async () => (await import("./std/format-number.ts")).formatNumber,
  },
]);
