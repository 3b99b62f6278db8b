import { charactersOf, trimText } from "../values/text.ts";
import type { Int, List, Value, ValueMap } from "../values/value.ts";
import { group } from "./declare.ts";
import { contains, indexOf, slice } from "./std/sequences.ts";
import { join, repeat, replace } from "./std/texts.ts";

export const STRINGS = group("Strings", [
  {
    name: "upper",
    signature: "(str) -> str",
    summary: "Gives the text in capitals.",
    pure: true,
    run: (_, text: string) => text.toUpperCase(),
  },
  {
    name: "lower",
    signature: "(str) -> str",
    summary: "Gives the text in small letters.",
    pure: true,
    run: (_, text: string) => text.toLowerCase(),
  },
  {
    name: "trim",
    signature: "(str) -> str",
    summary: "Removes the white space at both ends of a text.",
    pure: true,
    run: (_, text: string) => trimText(text),
  },
  {
    name: "split",
    signature: "(str, str=) -> list",
    summary: "Cuts a text at each occurrence of a separator.",
    pure: true,
    run: (_, text: string, separator: string = " ") => (separator === "" ? charactersOf(text) : text.split(separator)),
  },
  {
    name: "join",
    signature: "(list?, str=) -> str",
    summary: "Makes one text of a list's items, with a separator between them.",
    pure: true,
    run: (ctx, list: List | null, separator: string = "") => join(list, separator, ctx.mask),
  },
  {
    name: "contains",
    signature: "(str | list | map | null, any) -> bool",
    summary: "Tells whether a text holds a piece, a list an item, or a map a key.",
    pure: true,
    run: (_, whole: string | List | ValueMap | null, part: Value) => contains(whole, part),
  },
  {
    name: "starts_with",
    signature: "(str, str) -> bool",
    summary: "Tells whether a text begins with another.",
    pure: true,
    run: (_, text: string, prefix: string) => text.startsWith(prefix),
  },
  {
    name: "ends_with",
    signature: "(str, str) -> bool",
    summary: "Tells whether a text ends with another.",
    pure: true,
    run: (_, text: string, suffix: string) => text.endsWith(suffix),
  },
  {
    name: "replace",
    signature: "(str, str, str) -> str",
    summary: "Replaces every occurrence of a literal piece of text.",
    pure: true,
    run: (_, text: string, needle: string, replacement: string) => replace(text, needle, replacement),
  },
  {
    name: "slice",
    signature: "(list | str, int, int=) -> list | str",
    summary: "Gives the part of a list or text between two positions.",
    pure: true,
    run: (_, whole: List | string, start: Int, end?: Int) => slice(whole, Number(start), Number(end ?? Infinity)),
  },
  {
    name: "index_of",
    signature: "(list | str, any) -> int?",
    summary: "Gives the first position of an item in a list, or of a piece in a text.",
    pure: true,
    run: (_, whole: List | string, part: Value) => indexOf(whole, part),
  },
  {
    name: "repeat",
    signature: "(str, int) -> str",
    summary: "Gives so many copies of a text, end to end.",
    pure: true,
    run: (_, text: string, count: Int) => repeat(text, Number(count)),
  },
]);
