import type { Context } from "../../context/context.ts";
import { andThen } from "../../context/waiting.ts";
import type { Eventually } from "../../values/value.ts";

/** Formats in the locale given, else in the request's, else in `en-US`. */
export function inLocale<T>(
  ctx: Context,
  given: string | null | undefined,
  format: (locale: string) => T,
): Eventually<T> {
  const locale = given ?? ctx.program.localeOf?.(ctx) ?? null;
  return andThen(locale, (found) => format(found ?? "en-US"));
}
