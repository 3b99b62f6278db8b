import type { Fn, Value } from "../values/value.ts";

/** One bundling of the browser's runtime. A page's scripts only join its chunks. */
export interface Edition {
  /** By file name, the source of a CommonJS module, as a function of `require` and `module`. */
  readonly chunks: Readonly<Record<string, string>>;
  /** The chunks in the script that all its pages share. */
  readonly core: readonly string[];
  /** For each name that emitted code may use: an expression for it or for a promise of it, and the chunks that this requires. */
  readonly exports: Readonly<Record<string, { readonly expression: string; readonly chunks: readonly string[] }>>;
}

/** The browser's runtime and builtins, as tools/build-browser.mjs writes them. */
export interface Library {
  /** Smallest first. The last has everything, and a page gets the first that has all it uses. */
  readonly editions: readonly Edition[];
  /** The source of browser/require.ts's function. */
  readonly createRequire: string;
  /** The inline script, as an expression for a function of `LoaderSettings`. */
  readonly loader: string;
  /** The script that takes the loader's place in an AI client's frame. */
  readonly appFrame: string;
}

/** One top-level declaration of the program, compiled for the browser. */
export interface Unit {
  readonly code: string;
  /** Indexes of `BrowserCode.units`. */
  readonly uses: readonly number[];
  /** For each identifier that the code takes from the library, its name there. */
  readonly imports: Readonly<Record<string, string>>;
  /** The `PUBLIC_` variables that it reads. */
  readonly env: readonly string[];
  /** For each call of `t`, what its key is or, if `isPrefix`, starts with. */
  readonly texts: readonly { readonly key: string; readonly isPrefix: boolean }[];
  /** It translates or formats, so its page is told the visitor's locale. */
  readonly readsLocale: boolean;
  /**
   * It has work to do before the visitor interacts, such as a timer. Its page then loads the scripts when the browser
   * is idle.
   */
  readonly isActive: boolean;
}

/** A component, or a view that has a style. */
export interface PagePart {
  /** What marks it in a page's HTML. */
  readonly id: string;
  /** The unit that declares it, if it can run in a browser. */
  readonly unit: number | null;
  readonly isComponent: boolean;
}

/** What compiling finds out about a program's pages. Plain JSON data. */
export interface BrowserCode {
  readonly units: readonly Unit[];
  readonly parts: readonly PagePart[];
  /** The server fns that a component follows with `live`. No other can be followed. */
  readonly loaders: readonly string[];
  readonly usesMarkdown: boolean;
}

/** What only the running program can tell its pages. */
export interface PageSources {
  /** By part's id. */
  readonly styles: Readonly<Record<string, { readonly isGlobal: boolean; readonly text: Fn }>>;
  /** Constants that the browser could not work out for itself, such as a time. By unit, then by name. */
  readonly constants: Readonly<Record<number, () => Record<string, Value>>>;
  readonly markdown: Fn | null;
}
