import type { Host } from "../../context/host.ts";
import { fail } from "../../values/failure.ts";
import { parseJson } from "../../values/json-parse.ts";
import { JsonProblem } from "../../values/json-problem.ts";
import { entriesOf, isMap } from "../../values/map.ts";
import { nestedText } from "../../values/print.ts";
import { describeKind, type Value, type ValueMap } from "../../values/value.ts";

/** Text, a placeholder's name, text... */
export type Message = readonly string[];

/** By plural category. An entry that is no plural has just `other`. */
export type Entry = { readonly other: Message; readonly [category: string]: Message | undefined };

export interface Locale {
  /** As the program wrote it. */
  readonly name: string;
  readonly entries: ReadonlyMap<string, Entry>;
}

const CATEGORIES = ["zero", "one", "two", "few", "many", "other"];
const LOCALE_NAME = /^[a-z]{2,3}([-_][a-z\d]{1,8})*$/i;

const messageOf = (text: string): Message => text.split(/\{([^{}\s]+)\}/);

function collect(entries: Map<string, Entry>, map: ValueMap, prefix: string, source: string): void {
  for (const [name, value] of entriesOf(map)) {
    const key = prefix + name;
    if (typeof value === "string") entries.set(key, { other: messageOf(value) });
    else if (!isMap(value))
      fail(`in ${source}, the entry \`${key}\` must be text or a map, not ${describeKind(value)}`);
    else if (!isPlural(value)) collect(entries, value, `${key}.`, source);
    else {
      const forms = entriesOf(value).map(([category, text]) => [category, messageOf(text as string)]);
      entries.set(key, Object.fromEntries(forms));
    }
  }
}

function isPlural(map: ValueMap): boolean {
  const forms = entriesOf(map);
  const isForm = ([category, text]: [string, Value]) => CATEGORIES.includes(category) && typeof text === "string";
  return forms.every(isForm) && forms.some(([category]) => category === "other");
}

export function localeOf(name: string, given: Value, source = `the locale ${name}`): Locale {
  if (!LOCALE_NAME.test(name)) fail(`${nestedText(name)} is no locale's name, such as "de" or "pt-BR"`);
  if (!isMap(given)) fail(`${source} must be a map of entries, not ${describeKind(given)}`);
  const entries = new Map<string, Entry>();
  collect(entries, given, "", source);
  return { name, entries };
}

export function localesIn(host: Host, folder: string): Locale[] {
  const staysInside = (path: string) => {
    if (host.resolvePath(path) === null) fail(`${path} is outside the program's folder`);
  };
  staysInside(folder);
  const files = host.listFolder(folder) ?? fail(`there is no folder \`${folder}\` of translations`);
  return files
    .filter((file) => /^[^.].*\.json$/i.test(file))
    .map((file) => ({ name: file.slice(0, -".json".length), path: `${folder.replace(/\/+$/, "")}/${file}` }))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, path }) => {
      if (!LOCALE_NAME.test(name)) fail(`${path} is not named for a locale, as de.json and pt-BR.json are`);
      staysInside(path);
      const text = host.readSource(path) ?? "";
      if (/[\0\ufffd]/.test(text)) fail(`${path} is not UTF-8 text: save it as UTF-8`);
      const parsed = parseJson(text);
      return parsed instanceof JsonProblem ? fail(`${path}: ${parsed.message}`) : localeOf(name, parsed, path);
    });
}

const folded = (name: string) => name.trim().toLowerCase().replaceAll("_", "-");

/** No real locale's name is longer. A request's header is cut to this. */
const LONGEST_NAME = 64;

export class Catalogue {
  readonly fallback: Locale;
  private readonly byName = new Map<string, Locale>();
  private readonly byLanguage = new Map<string, Locale>();

  constructor(locales: readonly Locale[], defaultName: string | undefined) {
    for (const locale of locales) {
      const name = folded(locale.name);
      const twin = this.byName.get(name);
      if (twin) fail(`${twin.name} and ${locale.name} are the same locale`);
      this.byName.set(name, locale);
      const [language] = name.split("-");
      if (!this.byLanguage.has(language)) this.byLanguage.set(language, locale);
    }
    if (locales.length === 0) fail("it was given no locale: a folder needs a file such as en.json");
    this.fallback =
      defaultName === undefined
        ? (this.byName.get("en") ?? locales[0])
        : (this.match(defaultName) ?? fail(`the default ${nestedText(defaultName)} is none of the locales`));
  }

  /** The exact name, then shorter ones down to the bare language, then any locale of that language. */
  match(wanted: string): Locale | undefined {
    const subtags = folded(wanted.slice(0, LONGEST_NAME)).split("-");
    for (let count = subtags.length; count > 0; count--) {
      const locale = this.byName.get(subtags.slice(0, count).join("-"));
      if (locale) return locale;
    }
    return this.byLanguage.get(subtags[0]);
  }

  /** By an `accept-language` header. */
  preferred(header: string): Locale | undefined {
    let best: Locale | undefined;
    let bestQuality = 0;
    for (const item of header.split(",")) {
      const quality = Number(/;\s*q\s*=([^;]*)/i.exec(item)?.[1] ?? 1);
      const locale = quality > bestQuality ? this.match(item.split(";")[0]) : undefined;
      if (locale) [best, bestQuality] = [locale, quality];
    }
    return best;
  }
}
