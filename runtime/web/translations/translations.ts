import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { andThen, recovering } from "../../context/waiting.ts";
import { Failure, fail } from "../../values/failure.ts";
import { entriesOf } from "../../values/map.ts";
import type { Eventually, Fn, Value, ValueMap } from "../../values/value.ts";
import { requestOf, type WebRequest } from "../request/request.ts";
import { cookieOf } from "../sessions/current-visitor.ts";
import { Catalogue, type Locale, localeOf, localesIn } from "./catalogue.ts";
import { type Found, writeEntry } from "./entry-text.ts";

/** The locale of each request that has needed one. */
const chosen = new WeakMap<WebRequest, Eventually<Locale>>();

const catalogueOf = (ctx: Context) =>
  ctx.program.web.settings.catalogue ?? fail("there is nothing to translate with yet: call `translations` first");

/** The `locale` of the context in which the rule of `locale_from` runs, so that the rule may itself call `t`. */
const WITHOUT_RULE = "";

function byHeaders(ctx: Context, request: WebRequest, catalogue: Catalogue): Locale {
  const cookie = cookieOf(ctx, "locale");
  const locale = cookie === null ? undefined : catalogue.match(cookie);
  if (locale) return locale;
  request.vary("accept-language");
  return catalogue.preferred(request.headers["accept-language"] ?? "") ?? catalogue.fallback;
}

function askRule(ctx: Context, request: WebRequest, rule: Fn): Eventually<Value> {
  const asking = ctx.child();
  asking.locale = WITHOUT_RULE;
  // What the rule may do does not depend on which function first needed the locale.
  asking.effects = ctx.program.newContext().effects;
  return recovering(
    () => rule(asking, request.whole()),
    (thrown) => {
      if (!(thrown instanceof Failure && thrown.recoverable)) throw thrown;
      ctx.program.logFailure(ctx, thrown);
      return null;
    },
  );
}

function localeFor(ctx: Context, catalogue: Catalogue): Eventually<Locale> {
  if (ctx.locale) return catalogue.match(ctx.locale) ?? catalogue.fallback;
  const request = requestOf(ctx);
  if (request === null) return catalogue.fallback;
  if (ctx.locale === WITHOUT_RULE) return byHeaders(ctx, request, catalogue);
  const rule = ctx.program.web.settings.localeRule;
  const known = chosen.get(request);
  if (known) return known;
  const locale = andThen(rule && askRule(ctx, request, rule), (name) => {
    const found = (typeof name === "string" ? catalogue.match(name) : undefined) ?? byHeaders(ctx, request, catalogue);
    chosen.set(request, found);
    return found;
  });
  chosen.set(request, locale);
  return locale;
}

/** Null without translations. A promise only if the rule of `locale_from` really waits. */
export function currentLocale(ctx: Context): Eventually<string | null> {
  const { catalogue } = ctx.program.web.settings;
  return catalogue && andThen(localeFor(ctx, catalogue), (locale) => locale.name);
}

export function translations(ctx: Context, source: string | ValueMap, options: { default?: string } = {}): null {
  const locales =
    typeof source === "string"
      ? localesIn(ctx.program.host, source)
      : entriesOf(source).map(([name, entries]) => localeOf(name, entries));
  ctx.program.web.settings.catalogue = new Catalogue(locales, options.default);
  ctx.program.localeOf = currentLocale;
  return null;
}

export function localeFrom(ctx: Context, rule: Fn): null {
  ctx.program.web.settings.localeRule = rule;
  return null;
}

export function withLocale(caller: Context, name: string, work: Fn): Eventually<Value> {
  const catalogue = catalogueOf(caller);
  const ctx = caller.child();
  ctx.locale = (catalogue.match(name) ?? catalogue.fallback).name;
  return work(ctx);
}

function lookUp(catalogue: Catalogue, current: Locale, key: string): Found | null {
  const { name, entries } = current.entries.has(key) ? current : catalogue.fallback;
  const entry = entries.get(key);
  return entry ? [name, entry] : null;
}

export function translate(ctx: Context, key: string, values?: ValueMap | null, asMarkup = false): Eventually<string> {
  const catalogue = catalogueOf(ctx);
  return andThen(localeFor(ctx, catalogue), (current) =>
    writeEntry(ctx, key, lookUp(catalogue, current, key), values ?? {}, asMarkup),
  );
}

/** What a page's components need in order to translate. */
export interface PageTranslation {
  readonly locale: string;
  readonly entries: Readonly<Record<string, Found>>;
}

/** Holds the entries whose keys `isWanted` holds for. */
export function pageTranslation(program: Program, locale: string, isWanted: (key: string) => boolean): PageTranslation {
  const catalogue = program.web.settings.catalogue as Catalogue;
  const current = catalogue.match(locale) ?? catalogue.fallback;
  const keys = [...new Set([...current.entries.keys(), ...catalogue.fallback.entries.keys()])].filter(isWanted);
  return { locale, entries: Object.fromEntries(keys.map((key) => [key, lookUp(catalogue, current, key) as Found])) };
}
