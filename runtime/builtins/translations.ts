import { group } from "./declare.ts";

const code = () => import("../web/translations/translations.ts");

export const TRANSLATIONS = group("Translations", [
  {
    name: "translations",
    signature: "(str | map, map | null=) -> null",
    summary: "Loads the program's texts in each language, from a folder of JSON files or a map.",
    where: "server",
    load: async () => (await code()).translations,
  },
  {
    name: "t",
    signature: "(str, map | null=) -> str",
    summary: "Gives a text in the current locale, with its values filled in and its plural chosen.",
    waits: "with-locale",
    load: async () => (await code()).translate,
  },
  {
    name: "locale",
    signature: "() -> str | null",
    summary: "Gives the locale that `t` is using, or null if the program has no translations.",
    waits: "with-locale",
    load: async () => (await code()).currentLocale,
  },
  {
    name: "locale_from",
    signature: "(fn) -> null",
    summary: "Gives a rule that picks a request's locale before its cookie and headers do.",
    keepsCallback: true,
    where: "server",
    load: async () => (await code()).localeFrom,
  },
  {
    name: "with_locale",
    signature: "(str, fn) -> any",
    summary: "Runs a function in another locale.",
    waits: "with-callback",
    where: "server",
    load: async () => (await code()).withLocale,
  },
]);
