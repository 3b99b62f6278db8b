import { group } from "./declare.ts";

export const REGULAR_EXPRESSIONS = group("Regular expressions", [
  {
    name: "re.test",
    signature: "(str, str, str?=) -> bool",
    summary: "Tells whether a pattern matches anywhere in a text.",
    pure: true,
    load: async () => (await import("./std/regex.ts")).test,
  },
  {
    name: "re.find",
    signature: "(str, str, str?=) -> map?",
    summary: "Gives the first match of a pattern, with its position and groups, or null.",
    pure: true,
    load: async () => (await import("./std/regex.ts")).find,
  },
  {
    name: "re.find_all",
    signature: "(str, str, str?=) -> list",
    summary: "Lists every match of a pattern.",
    pure: true,
    load: async () => (await import("./std/regex.ts")).findAll,
  },
  {
    name: "re.replace",
    signature: "(str, str, str | fn, str?=) -> str",
    summary: "Replaces every match of a pattern, by a template or a function.",
    pure: true,
    waits: "with-callback",
    load: async () => (await import("./std/regex.ts")).replace,
  },
  {
    name: "re.split",
    signature: "(str, str, str?=) -> list",
    summary: "Cuts a text at each match of a pattern.",
    pure: true,
    load: async () => (await import("./std/regex.ts")).split,
  },
  {
    name: "re.valid",
    signature: "(any, str?=) -> bool",
    summary: "Tells whether a pattern and its flags would be accepted.",
    pure: true,
    load: async () => (await import("./std/regex.ts")).isValid,
  },
]);
