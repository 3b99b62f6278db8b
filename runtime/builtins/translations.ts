import { group } from "./declare.ts";
import { optionalMap } from "./parameters.ts";

const code = () => import("../web/translations/translations.ts");

export const TRANSLATIONS = group("Translations", [
  {
    name: "translations",
    parameters: {
      source: {
        type: "str | map",
        about: "A folder of JSON files named for their locales, or a map from each locale to its entries",
      },
      options: optionalMap("Which locale stands in for the others", {
        default: {
          type: "str",
          about: "The locale for a request that matches none, and for a key that its locale lacks",
        },
      }),
    },
    result: "null",
    summary: "Loads the program's texts in each language, from a folder of JSON files or a map.",
    where: "server",
    load: async () => (await code()).translations,
  },
  {
    name: "t",
    parameters: {
      key: { type: "str", about: "The entry's dotted key" },
      values: { type: "map?", about: "What fills each `{name}`. `count` picks the plural form", optional: true },
    },
    result: "str",
    summary: "Gives a text in the current locale, with its values filled in and its plural chosen.",
    waits: "with-locale",
    load: async () => (await code()).translate,
  },
  {
    name: "locale",
    parameters: {},
    result: "str?",
    summary: "Gives the locale that `t` is using, or null if the program has no translations.",
    waits: "with-locale",
    load: async () => (await code()).currentLocale,
  },
  {
    name: "locale_from",
    parameters: {
      rule: {
        type: "fn",
        about: "Gets `request`, and gives a locale or `null`",
        callback: { arguments: ["any"], runs: "later" },
      },
    },
    result: "null",
    summary: "Gives a rule that picks a request's locale before its cookie and headers do.",
    where: "server",
    load: async () => (await code()).localeFrom,
  },
  {
    name: "with_locale",
    parameters: {
      locale: { type: "str", about: "One of the locales given to `translations`" },
      work: { type: "fn", about: "The function to run", callback: { arguments: [], runs: "once" } },
    },
    result: "any",
    summary: "Runs a function in another locale.",
    waits: "with-callback",
    where: "server",
    load: async () => (await code()).withLocale,
  },
]);
