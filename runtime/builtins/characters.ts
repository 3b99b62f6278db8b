import { group } from "./declare.ts";

const code = () => import("./std/characters.ts");

const text = { type: "str", about: "Any text" };
const padded = {
  text,
  width: { type: "int", about: "The least number of characters in the result" },
  fill: { type: "str", about: "What is added, repeated and cut to fit", default: '`" "`' },
};

export const CHARACTERS = group({ group: "Strings", pure: true }, [
  {
    name: "pad_start",
    parameters: padded,
    result: "str",
    summary: "Lengthens a text to a width by adding at its start.",
    exactResult: true,
    load: async () => (await code()).padStart,
  },
  {
    name: "pad_end",
    parameters: padded,
    result: "str",
    summary: "Lengthens a text to a width by adding at its end.",
    exactResult: true,
    load: async () => (await code()).padEnd,
  },
  {
    name: "chr",
    parameters: { code: { type: "int", about: "A Unicode code point" } },
    result: "str",
    summary: "Gives the character that has a code point.",
    exactResult: true,
    load: async () => (await code()).chr,
  },
  {
    name: "ord",
    parameters: { character: { type: "str", about: "Exactly one character" } },
    result: "int",
    summary: "Gives a character's code point.",
    exactResult: true,
    load: async () => (await code()).ord,
  },
  {
    name: "normalize",
    parameters: {
      text,
      form: {
        type: '"NFC" | "NFD" | "NFKC" | "NFKD"',
        about: "`C` joins letters and their accents, and `D` parts them. `K` also replaces ligatures and the like",
        default: '`"NFC"`',
      },
    },
    result: "str",
    summary: "Rewrites a text in a Unicode normal form, so that texts that look the same are equal.",
    exactResult: true,
    load: async () => (await code()).normalize,
  },
  {
    name: "cursor_index",
    parameters: { text, offset: { type: "int", about: "A position in UTF-16 units, as browsers count" } },
    result: "int",
    summary: "Converts a browser's position in a text to one in characters.",
    exactResult: true,
    load: async () => (await code()).cursorIndex,
  },
]);

export const URL_DECODING = group("HTML, Markdown and URLs", [
  {
    name: "url_decode",
    parameters: { text: { type: "str", about: "One part of a URL or of a query string" } },
    result: "str",
    summary: "Turns the percent-escapes of a URL back into characters.",
    pure: true,
    exactResult: true,
    load: async () => (await code()).urlDecode,
  },
]);
