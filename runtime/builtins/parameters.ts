// Shapes of parameters that many declarations share. A group whose code pages load writes them out instead, since this
// file would be one more chunk of their scripts.

import type { Option, Parameter } from "./declare.ts";

/** A map of options that may be left out. */
export const optionalMap = (about: string, options: Readonly<Record<string, Option>>): Parameter => ({
  type: "map?",
  about,
  optional: true,
  options,
});

/** The type of a text that must be one of these: `"png" | "jpeg"`. */
export const oneOf = (texts: readonly string[]): string => texts.map((text) => `"${text}"`).join(" | ");
