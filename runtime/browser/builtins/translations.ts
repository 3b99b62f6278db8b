import { fail } from "../../values/failure.ts";
import type { ValueMap } from "../../values/value.ts";
import { writeEntry } from "../../web/translations/entry-text.ts";
import type { Run } from "../run.ts";
import { page } from "../transport.ts";

/** The locale that the server chose for the page. */
export const pageLocale = (): string | null => page.translation?.locale ?? null;

export function translate(ctx: Run, key: string, values?: ValueMap | null, asMarkup = false): string {
  const { entries } = page.translation ?? fail("there is nothing to translate with: call `translations` first");
  return writeEntry(ctx, key, Object.hasOwn(entries, key) ? entries[key] : null, values ?? {}, asMarkup);
}
