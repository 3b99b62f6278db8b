import type { Formatted } from "./verified.ts";

export type { Formatted };

/** Lays a file out in Quillo's one style. The printer is loaded by the first call. */
export async function formatSource(text: string, path = "main.qwe"): Promise<Formatted> {
  return (await import("./verified.ts")).formatVerified(path, text);
}
