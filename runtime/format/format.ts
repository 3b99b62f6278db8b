import type { Diagnostic } from "../syntax/diagnostic.ts";

/** The formatted text, or why there is none: the syntax errors, as a rule. */
export type Formatted = { readonly text: string } | { readonly problems: readonly Diagnostic[] };

/** Lays a file out in Quillo's one style. The printer is loaded by the first call. */
export async function formatSource(text: string, path = "main.qwe"): Promise<Formatted> {
  return (await import("./verified.ts")).formatVerified(path, text);
}
