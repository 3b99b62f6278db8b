import type { Context } from "../../context/context.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import type { Response } from "../../values/value.ts";
import type { WebRequest } from "../../web/request/request.ts";
import { currentSession } from "../../web/sessions/sessions.ts";
import type { Caller } from "../caller.ts";
import { MODERN } from "../client.ts";
import { Exchange } from "../exchange.ts";
import { visibleTools } from "../hooks.ts";
import { cookieCaller } from "../http/authenticate.ts";
import { AUTHORIZE_PATH } from "../paths.ts";
import { seal, unseal } from "../sealing.ts";
import { OAuthError, seeOther, withQuery } from "./answers.ts";
import { allowsRedirect, documentedClient, isDocumentId, type OAuthClient, registeredClient } from "./clients.ts";
import { beginGrant, type Consented } from "./grants.ts";
import { consentPage } from "./pages.ts";
import { Parameters } from "./parameters.ts";

const CONSENT_LIFETIME_MS = 30 * 60_000;
const CHALLENGE = /^[\w-]{43}$/;

/** Where the person is sent back to, however it ends. */
interface Return {
  readonly redirectUri: string;
  readonly state: string | null;
  readonly issuer: string;
}

/** The checked request. It rides in the consent form, sealed to the session, which is also what stops a forged post. */
interface Pending extends Consented, Return {
  readonly expires: number;
}

const consentPurpose = (ctx: Context, caller: Caller) => `mcp consent ${JSON.stringify([caller.key, ctx.tenant])}`;

const sendBack = ({ redirectUri, state, issuer }: Return, outcome: Record<string, string>) =>
  seeOther(withQuery(redirectUri, { ...outcome, state, iss: issuer }));

function checkedRedirect(ctx: Context, client: OAuthClient, query: Parameters): string {
  const uri = query.optional("redirect_uri") ?? (client.redirectUris.length === 1 ? client.redirectUris[0] : "");
  if (allowsRedirect(client, uri) && ctx.program.host.parseUrl(uri)) return uri;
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
  signIn: string,
): Steps<Response> {
  const { program } = ctx;
  const query = new Parameters(request, "query");
  const clientId = query.required("client_id");
  const registered = isDocumentId(clientId) ? null : yield* registeredClient(ctx, clientId);
  if (registered) checkedRedirect(ctx, registered, query);

  // For a stranger the server fetches nothing, and redirects to no other site.
  const caller = cookieCaller(yield* wait(currentSession(ctx)));
  if (!caller) return seeOther(withQuery(signIn, { next: `${AUTHORIZE_PATH}?${request.queryString}` }));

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

  const expires = program.host.now() + CONSENT_LIFETIME_MS;
  const pending: Pending = { ...back, clientId, clientName: client.name, challenge, expires };
  const exchange = new Exchange(ctx, caller, { revision: MODERN, canAsk: false, name: client.name, version: null });
  return consentPage(ctx, {
    client,
    user: caller.user,
    ...back,
    tools: yield* visibleTools(exchange),
    sealed: seal(program, consentPurpose(ctx, caller), pending),
  });
}

/** POST: the person's decision. */
export function* decide(ctx: Context, request: WebRequest): Steps<Response> {
  if (request.isCrossSite) throw new OAuthError("access_denied", "the form was sent from another site", 403);
  const form = new Parameters(request, "form");
  const session = yield* wait(currentSession(ctx));
  const caller = cookieCaller(session);
  const pending = caller && unseal<Pending>(ctx.program, consentPurpose(ctx, caller), form.optional("request") ?? "");
  if (!session || !pending || pending.expires <= ctx.program.host.now()) {
    throw new OAuthError("access_denied", "the page was too old, or you have signed out since it was shown", 403);
  }
  if (form.optional("decision") !== "allow") return sendBack(pending, { error: "access_denied" });
  const { clientId, clientName, redirectUri, challenge } = pending;
  return sendBack(pending, { code: yield* beginGrant(ctx, session, { clientId, clientName, redirectUri, challenge }) });
}
