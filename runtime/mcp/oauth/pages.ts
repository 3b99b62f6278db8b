import type { Context } from "../../context/context.ts";
import { escapeHtml } from "../../values/escape.ts";
import { counted } from "../../values/plural.ts";
import { textOf } from "../../values/print.ts";
import type { Response, Value } from "../../values/value.ts";
import { ownPage } from "../../web/responses/own-page.ts";
import { AUTHORIZE_PATH } from "../paths.ts";
import type { Primitive } from "../primitives/primitive.ts";
import type { OAuthError } from "./answers.ts";
import { isDocumentId, type OAuthClient } from "./clients.ts";
import { appSchemeOf, isLoopback } from "./redirect-uris.ts";

const CONSENT_STYLE = `
h2 { font-size: 1.1rem; margin-top: 1.75rem }
ul { padding: 0; list-style: none }
li { padding: .6rem 0; border-top: 1px solid #8886 }
li p { margin: .15rem 0 0 }
code { font-size: 1rem; font-weight: 600; margin-right: .5rem }
fieldset { margin: 1.75rem 0 0; padding: 0; border: 0 }
legend { padding: 0; font-size: 1.1rem; font-weight: 700 }
#decision { display: flex; gap: .75rem; margin-top: 1.5rem }
main:has([value=read]:checked) .changes { display: none }
button[value=allow] { background: #1a56c4; border-color: #1a56c4; color: #fff }
button[value=switch_user] { padding: 0; border: 0; background: none; color: LinkText; text-decoration: underline }
`;

export function problemPage(ctx: Context, { status, description }: OAuthError): Response {
  const title = "The client cannot be connected";
  const content = `<h1>${title}</h1><p>Nothing was shared, because ${escapeHtml(description)}.</p><p>Go back to your AI client and connect again.</p>`;
  return ownPage(ctx, status, title, content);
}

interface Consent {
  readonly client: OAuthClient;
  readonly user: Value;
  readonly issuer: string;
  readonly redirectUri: string;
  /** The client asked for no more than reading. */
  readonly readOnly: boolean;
  readonly lastsMs: number;
  readonly outlivesSession: boolean;
  readonly primitives: readonly Primitive[];
  readonly sealed: string;
}

function listItem({ name, kind, facts, description }: Primitive): string {
  const summary = description?.split("\n\n")[0];
  const note = `${kind === "tool" ? "" : `${kind}, `}${facts.readOnly ? "only reads" : "may change things"}`;
  const heading = `<code>${escapeHtml(name)}</code> <small>${note}</small>`;
  return `<li${facts.readOnly ? "" : ' class="changes"'}>${heading}${summary ? `<p>${escapeHtml(summary)}</p>` : ""}</li>`;
}

function durationText(ms: number): string {
  const minutes = Math.max(1, Math.round(ms / 60_000));
  const [size, unit] = minutes >= 2 * 1440 ? [1440, "day"] : minutes >= 120 ? [60, "hour"] : [1, "minute"];
  const count = Math.round(minutes / size);
  return counted(count, unit);
}

const READ_ONLY = "<strong>Read-only access:</strong> it can look things up, and change nothing";
const FULL = "<strong>Full access:</strong> it can look things up and make changes";

const accessChoice = (readOnly: boolean) =>
  readOnly
    ? `<p>${READ_ONLY}.</p>`
    : `<fieldset><legend>What it may do</legend><label><input type="radio" name="access" value="full" form="decision" checked> ${FULL}</label><label><input type="radio" name="access" value="read" form="decision"> ${READ_ONLY}</label></fieldset>`;

export function consentPage(ctx: Context, consent: Consent): Response {
  const { client, user, issuer, redirectUri, primitives } = consent;
  const { host, settings } = ctx.program;
  // As a browser reads it, so a look-alike name shows in its xn-- form.
  const hostOf = (url: string) => `<strong>${escapeHtml(host.parseUrl(url)?.origin.split("/")[2] ?? "")}</strong>`;
  const name = escapeHtml(client.name);
  const source = isDocumentId(client.id)
    ? `That name is given by ${hostOf(client.id)}.`
    : "The client chose that name itself.";
  const scheme = appSchemeOf(redirectUri);
  const destination = scheme
    ? `the app on this device that opens <strong>${escapeHtml(scheme)}:</strong> links`
    : `${hostOf(redirectUri)}${isLoopback(redirectUri) ? ", a program on this computer" : ""}`;
  const ending = consent.outlivesSession
    ? "Signing out in this browser does not end it."
    : "Signing out in this browser ends it.";
  const form = (id: string, buttons: string) =>
    `<form method="post" action="${escapeHtml(settings.base + AUTHORIZE_PATH)}" id="${id}"><input type="hidden" name="request" value="${consent.sealed}">${buttons}</form>`;
  const content = [
    `<h1>Let <bdi>${name}</bdi> act as you?</h1>`,
    `<p>You are signed in to ${hostOf(issuer)} as <strong><bdi>${escapeHtml(textOf(user))}</bdi></strong>. `,
    '<button name="decision" value="switch_user" form="switch">Not you? Sign out</button></p>',
    `<p>${source} You will be sent back to ${destination}.`,
    " Allow this only if you have just asked that client to connect.</p>",
    accessChoice(consent.readOnly),
    "<h2>It will be able to use</h2>",
    primitives.length > 0 ? `<ul>${primitives.map(listItem).join("")}</ul>` : "<p>Nothing, for now.</p>",
    `<p>Its access lasts ${durationText(consent.lastsMs)}. ${ending}</p>`,
    form(
      "decision",
      '<button name="decision" value="allow">Allow</button><button name="decision" value="deny">Deny</button>',
    ),
    form("switch", ""),
  ];
  return ownPage(ctx, 200, `Connect ${name}`, content.join(""), CONSENT_STYLE);
}
