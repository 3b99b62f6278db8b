import { type Bytes, isBytes } from "../values/bytes.ts";
import { endsWith } from "../values/growing-text.ts";
import { inSlices } from "../values/memory.ts";
import { trimText } from "../values/text.ts";
import type { Int, List, Value, ValueMap } from "../values/value.ts";
import { group } from "./declare.ts";
import { contains, indexOf, slice } from "./std/sequences.ts";
import { join, repeat, replace, split } from "./std/texts.ts";

const text = { type: "str", about: "Any text" };

export const STRINGS = group({ group: "Strings", pure: true }, [
  {
    name: "upper",
    parameters: { text },
    result: "str",
    summary: "Gives the text in capitals.",
    exactResult: true,
    run: (_, text: string) => inSlices(text, (slice) => slice.toUpperCase()),
  },
  {
    name: "lower",
    parameters: { text },
    result: "str",
    summary: "Gives the text in small letters.",
    exactResult: true,
    run: (_, text: string) => text.toLowerCase(),
  },
  {
    name: "trim",
    parameters: { text },
    result: "str",
    summary: "Removes the white space at both ends of a text.",
    exactResult: true,
    run: (_, text: string) => trimText(text),
  },
  {
    name: "split",
    parameters: {
      text,
      separator: { type: "str", about: "Literal text. An empty one cuts between all characters", default: '`" "`' },
    },
    result: "list<str>",
    summary: "Cuts a text at each occurrence of a separator.",
    exactResult: true,
    run: (_, text: string, separator: string = " ") => split(text, separator),
  },
  {
    name: "join",
    parameters: {
      list: { type: "list?", about: "The items, each taken as its text" },
      separator: { type: "str", about: "What goes between them", default: '`""`' },
    },
    result: "str",
    summary: "Makes one text of a list's items, with a separator between them.",
    exactResult: true,
    textOrigin: "joined",
    run: (ctx, list: List | null, separator: string = "") => join(list, separator, ctx.mask),
  },
  {
    name: "contains",
    parameters: {
      whole: { type: "str | list | map | null", about: "Where to look" },
      part: { type: "any", about: "What to look for" },
    },
    result: "bool",
    summary: "Tells whether a text holds a piece, a list an item, or a map a key.",
    tests: "membership",
    exactResult: true,
    run: (_, whole: string | List | ValueMap | null, part: Value) => contains(whole, part),
  },
  {
    name: "starts_with",
    parameters: { text, prefix: { type: "str", about: "The start to test for" } },
    result: "bool",
    summary: "Tells whether a text begins with another.",
    tests: "prefix",
    exactResult: true,
    run: (_, text: string, prefix: string) => text.startsWith(prefix),
  },
  {
    name: "ends_with",
    parameters: { text, suffix: { type: "str", about: "The end to test for" } },
    result: "bool",
    summary: "Tells whether a text ends with another.",
    exactResult: true,
    run: (_, text: string, suffix: string) => endsWith(text, suffix),
  },
  {
    name: "replace",
    parameters: {
      text,
      old: { type: "str", about: "The literal text to find" },
      new: { type: "str", about: "What takes its place" },
    },
    result: "str",
    summary: "Replaces every occurrence of a literal piece of text.",
    exactResult: true,
    textOrigin: "joined",
    run: (_, text: string, needle: string, replacement: string) => replace(text, needle, replacement),
  },
  {
    name: "slice",
    parameters: {
      sequence: { type: "list | str | bytes", about: "A list, a text or bytes" },
      start: { type: "int", about: "The first position, from 0. A negative one counts from the end" },
      end: { type: "int", about: "The position to stop before", default: "the end" },
    },
    result: "list | str | bytes",
    summary: "Gives the part of a list, a text or bytes between two positions.",
    resultHolds: "same-items",
    run: (_, whole: List | string | Bytes, start: Int, end?: Int) => {
      const [from, to] = [Number(start), Number(end ?? Infinity)];
      return isBytes(whole) ? whole.subarray(from, to) : slice(whole, from, to);
    },
  },
  {
    name: "index_of",
    parameters: {
      sequence: { type: "list | str", about: "Where to look" },
      part: { type: "any", about: "What to look for" },
    },
    result: "int?",
    summary: "Gives the first position of an item in a list, or of a piece in a text.",
    run: (_, whole: List | string, part: Value) => indexOf(whole, part),
  },
  {
    name: "repeat",
    parameters: { text, count: { type: "int", about: "How many copies" } },
    result: "str",
    summary: "Gives so many copies of a text, end to end.",
    exactResult: true,
    run: (_, text: string, count: Int) => repeat(text, Number(count)),
  },
]);
