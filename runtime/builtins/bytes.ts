import { group } from "./declare.ts";

const code = () => import("./std/bytes.ts");

const data = { type: "bytes | str", about: "Bytes, or a text to take as UTF-8" };

export const BYTES = group({ group: "Bytes", pure: true }, [
  {
    name: "bytes",
    parameters: { source: { type: "str | list | bytes", about: "A text, or a list of ints from 0 to 255" } },
    result: "bytes",
    summary: "Makes bytes from a text, as UTF-8, or from a list of numbers.",
    load: async () => (await code()).toBytes,
  },
  {
    name: "decode",
    parameters: {
      data: { type: "bytes", about: "The encoded text" },
      charset: { type: "str?", about: "Any name that browsers know", default: '`"utf-8"`' },
    },
    result: "str | error(str)",
    summary: "Reads bytes as text in a charset.",
    load: async () => (await code()).decode,
  },
  {
    name: "base64.encode",
    parameters: {
      data,
      options: {
        type: "map?",
        about: "Which alphabet to use",
        optional: true,
        options: { url: { type: "bool", about: "Writes `-` and `_`, and no padding", default: "`false`" } },
      },
    },
    result: "str",
    summary: "Writes bytes as base64 text.",
    load: async () => (await code()).encodeBase64,
  },
  {
    name: "base64.decode",
    parameters: { text: { type: "str", about: "Base64 in either alphabet, padded or not" } },
    result: "bytes | error(str)",
    summary: "Reads base64 text as bytes.",
    load: async () => (await code()).decodeBase64,
  },
  {
    name: "hex.encode",
    parameters: { data },
    result: "str",
    summary: "Writes bytes as two hexadecimal digits each.",
    load: async () => (await code()).encodeHex,
  },
  {
    name: "hex.decode",
    parameters: { text: { type: "str", about: "Pairs of digits, in either case" } },
    result: "bytes | error(str)",
    summary: "Reads hexadecimal text as bytes.",
    load: async () => (await code()).decodeHex,
  },
]);
