// Prettier's document printer, and what the style's rules share.

import { builders, printer, utils } from "prettier/doc";
import type { Node } from "../syntax/ast.ts";
import type { Written } from "./written.ts";

export type Doc = builders.Doc;

export const { breakParent, conditionalGroup, fill, group, hardline, ifBreak, indent, indentIfBreak, join } = builders;
export const { line, lineSuffix, lineSuffixBoundary, literalline, softline } = builders;
export const { willBreak } = utils;

/** The width of the manual's code column. */
export const WIDTH = 90;
export const INDENT = 4;

export interface Printer {
  readonly written: Written;
  /** The node with its comments and brackets. With `"hoisted"`, the caller has printed the comments above it. */
  print(node: Node, parent: Node, leading?: "hoisted"): Doc;
}

export const render = (doc: Doc, printWidth = WIDTH): string =>
  printer.printDocToString(doc, { printWidth, tabWidth: INDENT, useTabs: false }).formatted;

/** The document on one line; null if it cannot be. */
export const oneLine = (doc: Doc): string | null => (willBreak(doc) ? null : render(doc, Number.MAX_SAFE_INTEGER));

/** Text whose later lines must not be indented. */
export const verbatim = (text: string): Doc => (text.includes("\n") ? join(literalline, text.split("\n")) : text);

/** `'a'` becomes `"a"`, unless that would take an escape. */
export const doubleQuoted = (literal: string): string =>
  literal.startsWith("'") && !/"|\\'/.test(literal) ? `"${literal.slice(1, -1)}"` : literal;
