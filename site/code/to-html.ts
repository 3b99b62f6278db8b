import { escapeHtml } from "#sandbox";
import type { Token } from "./tokens.ts";

/** The address of a name's page, if it has one. */
export type LinkOf = (name: string) => string | undefined;

function tokenHtml({ text, kind }: Token, linkOf?: LinkOf): string {
  const html = escapeHtml(text);
  if (kind === null) return html;
  const href = kind === "call" && linkOf?.(text);
  // Out of the tab order: an example has dozens, and the page's prose and index lead to the same places.
  if (href) return `<a class="t-call" href="${href}" tabindex="-1">${html}</a>`;
  return `<span class="t-${kind}">${html}</span>`;
}

export const tokensToHtml = (lines: readonly Token[][], linkOf?: LinkOf): string =>
  lines.map((tokens) => tokens.map((token) => tokenHtml(token, linkOf)).join("")).join("\n");
