import type { BrowserCode, Edition, Library, PagePart, PageSources, Unit } from "../../context/browser-code.ts";
import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { andThen } from "../../context/waiting.ts";
import { fail } from "../../values/failure.ts";
import { memoized } from "../../values/memoized.ts";
import { describeKind, type Eventually, Response, type Value } from "../../values/value.ts";
import { writeWire } from "../../values/wire.ts";
import { headRange } from "../page-head.ts";
import type { WebRequest } from "../request/request.ts";
import { sendsNonce } from "../settings.ts";
import { pageTranslation } from "../translations/translations.ts";
import { type Frame, frameDocument } from "./frames.ts";
import { inertJson, partsIn } from "./markers.ts";
import { ownerOfPage } from "./page-owner.ts";
import { scopeCss } from "./scoped-css.ts";
import { bundleScript, editionFor, type LoaderSettings, runtimeScript, unitsNeededBy } from "./scripts.ts";

const DIGEST_LENGTH = 16;
const ASSET_PATH = /^\/_quillo\/(?:([rb])\/([\da-f]+)\.js|s\/([\da-f]+)\.css)$/;
const IMMUTABLE = "public, max-age=31536000, immutable";

interface Asset {
  /**
   * A digest of the text, followed by the set of components and views as bits. From that, any server of the program can
   * rebuild the text.
   */
  readonly hash: string;
  readonly text: string;
}

/** What a page with some set of parts loads. */
interface Needs {
  readonly link: string;
  readonly style: string;
  readonly scripts: readonly string[];
  /** Whether its code translates or formats. */
  readonly readsLocale: boolean;
  /** Null if it has no components. */
  settings(locale: string | null): LoaderSettings | null;
  /** The inline script for a locale; "" if it has no components. */
  loader(locale: string | null): string;
}

/** The scripts and style sheets of a program's pages, each made when it is first needed. */
export class Assets {
  private readonly runtime = memoized((edition: Edition) =>
    this.asset(runtimeScript(this.library as Library, edition), ""),
  );
  private readonly bundle = memoized((set: string) => this.asset(this.bundleText(set), set));
  private readonly sheet = memoized((set: string) => this.asset(this.sheetText(set), set));
  private readonly needs = memoized((ids: string) => this.needsOf(new Set(ids.split(" "))));

  constructor(
    private readonly program: Program,
    private readonly code: BrowserCode,
    private readonly sources: PageSources,
    /** Null for a program that has styles but no components. */
    private readonly library: Library | null,
  ) {}

  serve(request: WebRequest): Response | null {
    const [, kind = "s", script, sheet] = ASSET_PATH.exec(request.path) ?? [];
    const hash = script ?? sheet;
    if (hash === undefined || !request.onlyReads) return null;
    const set = hash.slice(DIGEST_LENGTH);
    if (set.length > this.code.parts.length || (kind !== "s" && !this.library)) return null;
    const asset =
      kind === "r"
        ? this.library?.editions.map(this.runtime).find((one) => one.hash === hash)
        : (kind === "b" ? this.bundle : this.sheet)(set);
    if (asset?.hash !== hash) return null;
    const type = `text/${kind === "s" ? "css" : "javascript"}; charset=utf-8`;
    return new Response(200, { "content-type": type, "cache-control": IMMUTABLE }, asset.text);
  }

  addToPage(ctx: Context, request: WebRequest, markup: string): Eventually<string> {
    const ids = partsIn(markup);
    if (ids.size === 0) return markup;
    const needs = this.needs([...ids].sort().join(" "));
    const { link, loader } = needs;
    return andThen(this.localeFor(ctx, needs), (locale) => {
      const code = loader(locale);
      if (code === "") return withHeadTags(markup, "", link);
      const nonce = sendsNonce(ctx) ? ` nonce="${request.nonce()}"` : "";
      return andThen(this.hasServerFns ? ownerOfPage(ctx, request) : null, (owner) =>
        withHeadTags(markup, `<script data-q-loader${owner ? `="${owner}"` : ""}${nonce}>${code}</script>`, link),
      );
    });
  }

  /** `ids` must include a component's. */
  frame(ids: ReadonlySet<string>): Frame {
    const needs = this.needsOf(ids);
    const document = frameDocument(needs.style, [...needs.scripts, (this.library as Library).appFrame]);
    return {
      document,
      digest: this.asset(document, "").hash,
      settings: (ctx) => andThen(this.localeFor(ctx, needs), (locale) => needs.settings(locale) as LoaderSettings),
    };
  }

  private localeFor(ctx: Context, { readsLocale }: Needs): Eventually<string | null> {
    return (readsLocale && this.program.localeOf?.(ctx)) || null;
  }

  private get hasServerFns(): boolean {
    return this.program.definitions.endpoints.some(({ kind }) => kind === "serverFn");
  }

  private asset(text: string, set: string): Asset {
    return { hash: this.program.host.sha256(text, "hex").slice(0, DIGEST_LENGTH) + set, text };
  }

  private setOf(isIn: (part: PagePart) => boolean): string {
    const bits = this.code.parts.reduce((bits, part, index) => (isIn(part) ? bits | (1n << BigInt(index)) : bits), 0n);
    return bits.toString(16);
  }

  private partsOf(set: string): BrowserCode["parts"] {
    const bits = BigInt(`0x0${set}`);
    return this.code.parts.filter((_, index) => (bits >> BigInt(index)) & 1n);
  }

  private unitsIn(set: string): Unit[] {
    return unitsNeededBy(this.partsOf(set), this.code.units).map((index) => this.code.units[index]);
  }

  private bundleText(set: string): string {
    const units = this.unitsIn(set);
    return bundleScript(editionFor(this.library as Library, units), units, (name) => this.program.host.env(name));
  }

  private sheetText(set: string): string {
    const sheets = this.partsOf(set).flatMap(({ id }) => {
      const style = this.sources.styles[id];
      if (!style) return [];
      const text = style.text(this.program.newContext()) as Value;
      if (typeof text !== "string") fail(`a \`style\` must be text, not ${describeKind(text)}`);
      return scopeCss(text, style.isGlobal ? null : id);
    });
    return [...sheets.flatMap((sheet) => sheet.imports), ...sheets.map((sheet) => sheet.rules)].join("\n");
  }

  private needsOf(ids: ReadonlySet<string>): Needs {
    const { code, sources, library } = this;
    const { base } = this.program.settings;
    const shown = code.parts.filter(({ id }) => ids.has(id));
    const units = unitsNeededBy(shown, code.units);
    const canShow = ({ id, unit }: PagePart) => ids.has(id) || units.includes(unit ?? -1);
    const styled = this.setOf((part) => canShow(part) && part.id in sources.styles);
    const link =
      styled === "0" ? "" : `<link rel="stylesheet" href="${base}/_quillo/s/${this.sheet(styled).hash}.css">`;
    const style = this.sheet(styled).text;
    if (units.length === 0 || !library)
      return { link, style, scripts: [], readsLocale: false, settings: () => null, loader: () => "" };
    const set = this.setOf((part) => canShow(part) && part.isComponent);
    const [runtime, bundle] = [this.runtime(editionFor(library, this.unitsIn(set))), this.bundle(set)];
    const constants = Object.entries(Object.assign({}, ...units.map((index) => sources.constants[index]?.())));
    const written = constants.map(
      ([name, value]) => `"${name}":${writeWire(value as Value, "a constant that a component reads", () => {}, true)}`,
    );
    const shared: LoaderSettings = {
      scripts: [`${base}/_quillo/r/${runtime.hash}.js`, `${base}/_quillo/b/${bundle.hash}.js`],
      base,
      atIdle: units.some((index) => code.units[index].isActive),
      readsUrl: units.some((index) => Object.values(code.units[index].imports).includes("builtin url")),
      constants: `{${written}}`,
    };
    const texts = units.flatMap((index) => code.units[index].texts);
    const isWanted = (key: string) =>
      texts.some((text) => (text.isPrefix ? key.startsWith(text.key) : key === text.key));
    const settings = memoized((locale: string | null) => ({
      ...shared,
      translation: locale === null ? undefined : pageTranslation(this.program, locale, isWanted),
    }));
    const loader = memoized(
      (locale: string | null) => `(${library.loader})(${inertJson(JSON.stringify(settings(locale)))})`,
    );
    const readsLocale = units.some((index) => code.units[index].readsLocale);
    return { link, style, scripts: [runtime.text, bundle.text], readsLocale, settings, loader };
  }
}

function withHeadTags(markup: string, script: string, link: string): string {
  const [start, end] = headRange(markup);
  // A script after a style sheet would hold up the parser, so the loader comes first.
  return markup.slice(0, start) + script + markup.slice(start, end) + link + markup.slice(end);
}
