import type { Context } from "../../context/context.ts";
import { escapeHtml } from "../../values/escape.ts";
import { textOf } from "../../values/print.ts";
import { Response, type Value } from "../../values/value.ts";
import { AUTHORIZE_PATH } from "../paths.ts";
import type { Tool } from "../tools.ts";
import type { OAuthError } from "./answers.ts";
import { isDocumentId, isLoopback, type OAuthClient } from "./clients.ts";

const STYLE = `
:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
body { margin: 0; padding: 2rem 1rem }
main { max-width: 34rem; margin: 0 auto; overflow-wrap: anywhere }
h1 { font-size: 1.5rem; line-height: 1.25 }
h2 { font-size: 1.1rem; margin-top: 1.75rem }
ul { padding: 0; list-style: none }
li { padding: .6rem 0; border-top: 1px solid #8886 }
li p { margin: .15rem 0 0 }
code { font-size: 1rem; font-weight: 600; margin-right: .5rem }
form { display: flex; gap: .75rem; margin-top: 1.5rem }
button { font: inherit; padding: .6rem 1.5rem; border: 1px solid #767676; border-radius: .4rem; cursor: pointer }
button[value=allow] { background: #1a56c4; border-color: #1a56c4; color: #fff }
`;

/** The body is text with its own type, so that nothing of the program's is added to these pages. */
function page(ctx: Context, status: number, title: string, content: string): Response {
  const nonce = ctx.program.host.secureToken(16, "base64url");
  const headers = {
    "content-type": "text/html; charset=utf-8",
    "cache-control": "no-store",
    "x-frame-options": "DENY",
    "content-security-policy": `default-src 'none'; style-src 'nonce-${nonce}'; base-uri 'none'; frame-ancestors 'none'`,
    "referrer-policy": "same-origin",
  };
  const head = `<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>${title}</title><style nonce="${nonce}">${STYLE}</style>`;
  return new Response(
    status,
    headers,
    `<!doctype html><html lang="en"><head>${head}</head><body><main>${content}</main></body></html>`,
  );
}

export function problemPage(ctx: Context, { status, description }: OAuthError): Response {
  const title = "The client cannot be connected";
  const content = `<h1>${title}</h1><p>Nothing was shared, because ${escapeHtml(description)}.</p><p>Go back to your AI client and connect again.</p>`;
  return page(ctx, status, title, content);
}

interface Consent {
  readonly client: OAuthClient;
  readonly user: Value;
  readonly issuer: string;
  readonly redirectUri: string;
  readonly tools: readonly Tool[];
  readonly sealed: string;
}

function toolItem({ name, facts, endpoint }: Tool): string {
  const summary = endpoint.description?.split("\n\n")[0];
  const kind = facts.readOnly ? "only reads" : "may change things";
  return `<li><code>${escapeHtml(name)}</code> <small>${kind}</small>${summary ? `<p>${escapeHtml(summary)}</p>` : ""}</li>`;
}

export function consentPage(ctx: Context, { client, user, issuer, redirectUri, tools, sealed }: Consent): Response {
  const { host, settings } = ctx.program;
  // As a browser reads it, so a look-alike name shows in its xn-- form.
  const hostOf = (url: string) => `<strong>${escapeHtml(host.parseUrl(url)?.origin.split("/")[2] ?? "")}</strong>`;
  const name = escapeHtml(client.name);
  const source = isDocumentId(client.id)
    ? `That name is given by ${hostOf(client.id)}.`
    : "The client chose that name itself.";
  const content = [
    `<h1>Let <bdi>${name}</bdi> act as you?</h1>`,
    `<p>You are signed in to ${hostOf(issuer)} as <strong><bdi>${escapeHtml(textOf(user))}</bdi></strong>.</p>`,
    `<p>${source} You will be sent back to ${hostOf(redirectUri)}${isLoopback(redirectUri) ? ", a program on this computer" : ""}.`,
    " Allow this only if you have just asked that client to connect.</p>",
    "<h2>It will be able to use these tools</h2>",
    tools.length > 0 ? `<ul>${tools.map(toolItem).join("")}</ul>` : "<p>None, for now.</p>",
    "<p>Signing out in this browser ends its access.</p>",
    `<form method="post" action="${escapeHtml(settings.base + AUTHORIZE_PATH)}">`,
    `<input type="hidden" name="request" value="${sealed}">`,
    '<button name="decision" value="allow">Allow</button><button name="decision" value="deny">Deny</button></form>',
  ];
  return page(ctx, 200, `Connect ${name}`, content.join(""));
}
