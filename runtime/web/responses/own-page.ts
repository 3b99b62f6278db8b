import type { Context } from "../../context/context.ts";
import { Response } from "../../values/value.ts";

const STYLE = `
:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
body { margin: 0; padding: 2rem 1rem; background: Canvas }
main { max-width: 34rem; margin: 0 auto; overflow-wrap: anywhere }
h1 { font-size: 1.5rem; line-height: 1.25 }
label { display: block; padding: .4rem 0 }
button { font: inherit; padding: .6rem 1.5rem; border: 1px solid #767676; border-radius: .4rem; cursor: pointer }
`;

/** A page of Quillo's own, from markup. The body is text with its own type, so that nothing of the program's is added. */
export function ownPage(ctx: Context, status: number, title: string, content: string, style = ""): Response {
  const nonce = ctx.program.host.secureToken(16, "base64url");
  const headers = {
    "content-type": "text/html; charset=utf-8",
    "cache-control": "no-store",
    "x-frame-options": "DENY",
    "content-security-policy": `default-src 'none'; style-src 'nonce-${nonce}'; base-uri 'none'; frame-ancestors 'none'`,
    "referrer-policy": "same-origin",
  };
  const head = `<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>${title}</title><style nonce="${nonce}">${STYLE}${style}</style>`;
  return new Response(
    status,
    headers,
    `<!doctype html><html lang="en"><head>${head}</head><body><main>${content}</main></body></html>`,
  );
}
