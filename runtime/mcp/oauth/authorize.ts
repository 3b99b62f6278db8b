import type { Context } from "../../context/context.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import type { Response } from "../../values/value.ts";
import type { WebRequest } from "../../web/request/request.ts";
import { endSession } from "../../web/sessions/session-changes.ts";
import { currentSession } from "../../web/sessions/sessions.ts";
import { visibleAmong } from "../hooks.ts";
import { cookieCaller } from "../http/authenticate.ts";
import { AUTHORIZE_PATH } from "../paths.ts";
import { MODERN } from "../revisions.ts";
import { purposeFor, seal, unseal } from "../sealing.ts";
import { expiryOf, type Lifetime } from "../tokens/tokens.ts";
import { OAuthError, seeOther, withQuery } from "./answers.ts";
import { documentedClient, isDocumentId, type OAuthClient, registeredClient } from "./clients.ts";
import { beginGrant, type Consented } from "./grants.ts";
import { consentPage } from "./pages.ts";
import { Parameters } from "./parameters.ts";
import { isRegistered } from "./redirect-uris.ts";
import { asksOnlyToRead } from "./scopes.ts";

const CONSENT_LIFETIME_MS = 30 * 60_000;
const CHALLENGE = /^[\w-]{43}$/;

/** What `mcp_oauth` was told. */
export interface ConsentSettings extends Lifetime {
  readonly signIn: string;
}

/** Where the person is sent back to, however it ends. */
interface Return {
  readonly redirectUri: string;
  readonly state: string | null;
  readonly issuer: string;
}

/** The checked request. It is a hidden field of the consent form, sealed to the session, which is also what stops a forged post. */
interface Pending extends Consented, Return {
  readonly expires: number;
  /** The client asked for no more than reading. */
  readonly readOnly: boolean;
  /** The authorization request's query, kept so that the person can start again under another account. */
  readonly queryString: string;
}

const sendBack = ({ redirectUri, state, issuer }: Return, outcome: Record<string, string>) =>
  seeOther(withQuery(redirectUri, { ...outcome, state, iss: issuer }));

const toSignIn = ({ signIn }: ConsentSettings, queryString: string) =>
  seeOther(withQuery(signIn, { next: `${AUTHORIZE_PATH}?${queryString}` }));

function checkedRedirect(ctx: Context, client: OAuthClient, query: Parameters): string {
  const uri = query.optional("redirect_uri") ?? (client.redirectUris.length === 1 ? client.redirectUris[0] : "");
  if (isRegistered(client.redirectUris, uri) && ctx.program.host.parseUrl(uri)) return uri;
  throw new OAuthError("invalid_request", "the address to return to is not one that the client registered");
}

function checkedChallenge(query: Parameters): string {
  if (query.required("response_type") !== "code")
    throw new OAuthError("unsupported_response_type", "response_type must be code");
  const challenge = query.required("code_challenge");
  if (query.optional("code_challenge_method") === "S256" && CHALLENGE.test(challenge)) return challenge;
  throw new OAuthError("invalid_request", "PKCE is required, with code_challenge_method S256");
}

/** GET: checks the client's request, and shows it to the person. */
export function* askConsent(
  ctx: Context,
  request: WebRequest,
  addresses: readonly string[],
  settings: ConsentSettings,
): Steps<Response> {
  const { program } = ctx;
  const query = new Parameters(request, "query");
  const clientId = query.required("client_id");
  const registered = isDocumentId(clientId) ? null : yield* registeredClient(ctx, clientId);
  if (registered) checkedRedirect(ctx, registered, query);

  // Require a session first. For anyone else, the server neither fetches the client's metadata nor redirects to another
  // site.
  const session = yield* wait(currentSession(ctx));
  const caller = cookieCaller(session);
  if (!session || !caller) return toSignIn(settings, request.queryString);

  const client = registered ?? (yield* documentedClient(ctx, clientId, caller.key));
  const back = {
    redirectUri: checkedRedirect(ctx, client, query),
    state: query.optional("state"),
    issuer: addresses[0],
  };
  let challenge: string;
  try {
    challenge = checkedChallenge(query);
    query.checkResource(ctx, addresses);
  } catch (thrown) {
    if (!(thrown instanceof OAuthError)) throw thrown;
    return sendBack(back, { error: thrown.code, error_description: thrown.description });
  }

  const now = program.host.now();
  const { name, needsSecret } = client;
  const readOnly = asksOnlyToRead(query.optional("scope"));
  const consented = { clientId, clientName: name, needsSecret, challenge };
  const { queryString } = request;
  const pending: Pending = { ...back, ...consented, readOnly, queryString, expires: now + CONSENT_LIFETIME_MS };
  const sender = {
    ctx,
    caller: { ...caller, scope: { readOnly, tools: null } },
    client: { revision: MODERN, canAsk: false, name, version: null },
  } as const;
  return consentPage(ctx, {
    client,
    user: caller.user,
    ...back,
    readOnly,
    lastsMs: expiryOf(now, session, settings) - now,
    outlivesSession: settings.outlivesSession,
    primitives: yield* visibleAmong(sender, program.mcp.catalog.grantable),
    sealed: seal(program, purposeFor("consent", ctx, caller), pending),
  });
}

/** POST: the person's decision. */
export function* decide(ctx: Context, request: WebRequest, settings: ConsentSettings): Steps<Response> {
  if (request.isCrossSite) throw new OAuthError("access_denied", "the form was sent from another site", 403);
  const form = new Parameters(request, "form");
  const session = yield* wait(currentSession(ctx));
  const caller = cookieCaller(session);
  const pending =
    caller && unseal<Pending>(ctx.program, purposeFor("consent", ctx, caller), form.optional("request") ?? "");
  if (!session || !pending || pending.expires <= ctx.program.host.now()) {
    throw new OAuthError("access_denied", "the page was too old, or you have signed out since it was shown", 403);
  }
  const decision = form.optional("decision");
  if (decision === "switch_user") {
    yield* wait(endSession(ctx));
    return toSignIn(settings, pending.queryString);
  }
  if (decision !== "allow") return sendBack(pending, { error: "access_denied" });
  const { clientId, clientName, needsSecret, redirectUri, challenge } = pending;
  const readOnly = pending.readOnly || form.optional("access") === "read";
  const consented = { clientId, clientName, needsSecret, redirectUri, challenge };
  return sendBack(pending, { code: yield* beginGrant(ctx, session, consented, readOnly, settings) });
}
