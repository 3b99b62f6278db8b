import { group } from "./declare.ts";

const text = { type: "str", about: "The text to search" };
const pattern = { type: "str", about: "A regular expression, with each backslash written twice" };
const flags = { type: "str?", about: "Any of `i`, `m` and `s`", optional: true } as const;

export const REGULAR_EXPRESSIONS = group({ group: "Regular expressions", pure: true }, [
  {
    name: "re.test",
    parameters: { text, pattern, flags },
    result: "bool",
    summary: "Tells whether a pattern matches anywhere in a text.",
    tests: "pattern",
    load: async () => (await import("./std/regex.ts")).test,
  },
  {
    name: "re.find",
    parameters: { text, pattern, flags },
    result: "map?",
    summary: "Gives the first match of a pattern, with its position and groups, or null.",
    load: async () => (await import("./std/regex.ts")).find,
  },
  {
    name: "re.find_all",
    parameters: { text, pattern, flags },
    result: "list",
    summary: "Lists every match of a pattern.",
    load: async () => (await import("./std/regex.ts")).findAll,
  },
  {
    name: "re.replace",
    parameters: {
      text,
      pattern,
      replacement: {
        type: "str | fn",
        about: "A template, or a function that gets the match",
        callback: { arguments: ["any"], runs: "repeatedly" },
      },
      flags,
    },
    result: "str",
    summary: "Replaces every match of a pattern, by a template or a function.",
    waits: "with-callback",
    load: async () => (await import("./std/regex.ts")).replace,
  },
  {
    name: "re.split",
    parameters: { text, pattern, flags },
    result: "list<str>",
    summary: "Cuts a text at each match of a pattern.",
    load: async () => (await import("./std/regex.ts")).split,
  },
  {
    name: "re.valid",
    parameters: { pattern: { type: "any", about: "What to test" }, flags },
    result: "bool",
    summary: "Tells whether a pattern and its flags would be accepted.",
    load: async () => (await import("./std/regex.ts")).isValid,
  },
]);
