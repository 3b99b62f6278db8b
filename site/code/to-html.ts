import { escapeHtml } from "#sandbox";
import type { Kind, Token } from "./tokens.ts";

/** For the name at an offset of the code: the number of its hover, and the address of its page if it has one. */
export type DescribeName = (offset: number) => { readonly hover: number; readonly href: string | undefined } | null;

const MAY_HOLD_NAMES: readonly (Kind | null)[] = [null, "call", "function", "type"];

function spanHtml({ text, kind }: Token, name: ReturnType<DescribeName> = null): string {
  const html = escapeHtml(text);
  const attributes = (kind ? ` class="t-${kind}"` : "") + (name ? ` data-hover="${name.hover}"` : "");
  // Out of the tab order: an example has dozens. The arrow keys reach them (examples/hover.ts).
  if (name?.href) return `<a${attributes} href="${name.href}" tabindex="-1">${html}</a>`;
  return attributes ? `<span${attributes}>${html}</span>` : html;
}

function tokenHtml(token: Token, start: number, describe?: DescribeName): string {
  const { text, kind } = token;
  if (!describe || !MAY_HOLD_NAMES.includes(kind)) return spanHtml(token);
  // A coloured token is one name, even `db.open`. Plain text may hold several.
  if (kind !== null) return spanHtml(token, describe(start + text.length - 1));
  return text.replace(/(\w+)|\W+/g, (piece, word, index) =>
    spanHtml({ text: piece, kind }, word ? describe(start + index) : null),
  );
}

export function tokensToHtml(lines: readonly Token[][], describe?: DescribeName): string {
  let offset = 0;
  let html = "";
  for (const token of lines.flatMap((tokens) => [...tokens, { text: "\n", kind: null }])) {
    html += tokenHtml(token, offset, describe);
    offset += token.text.length;
  }
  return html.slice(0, -1);
}
