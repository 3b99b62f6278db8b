import type { Fn, Value } from "../values/value.ts";

/** The browser's runtime and builtins, cut up at build time so that a page's script is only a matter of joining text. */
export interface Library {
  /** In an order in which they can run. `uses` holds indexes of this list. */
  readonly pieces: readonly (readonly [name: string, code: string, uses: readonly number[]])[];
  /** The piece for each name that emitted code may use. */
  readonly exports: Readonly<Record<string, number>>;
  /** The pieces that every page with components has. */
  readonly shared: readonly number[];
  /** The inline script, as an expression for a function of `LoaderSettings`. */
  readonly loader: string;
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
  /** It acts without being touched, so its page loads the scripts when idle. */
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
