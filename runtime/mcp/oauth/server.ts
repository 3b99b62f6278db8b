import type { Context } from "../../context/context.ts";
import { andThen, type Steps, settle, wait } from "../../context/waiting.ts";
import { fail } from "../../values/failure.ts";
import { type Eventually, type Fn, Response, type Value } from "../../values/value.ts";
import type { WebRequest } from "../../web/request/request.ts";
import { localPath } from "../../web/responses/local-path.ts";
import { findTenant } from "../../web/settings.ts";
import { isPreflight, preflightResponse, withCors } from "../http/cors.ts";
import {
  AUTHORIZE_PATH,
  MCP_PATH,
  REGISTER_PATH,
  RESOURCE_METADATA_PATH,
  REVOKE_PATH,
  SERVER_METADATA_PATH,
  TOKEN_PATH,
} from "../paths.ts";
import type { AuthorizationServer } from "../services.ts";
import { addressesFor, readAddresses } from "./addresses.ts";
import { jsonAnswer, OAuthError } from "./answers.ts";
import { askConsent, type ConsentSettings, decide } from "./authorize.ts";
import { AUTH_METHODS, presentedClient } from "./client-authentication.ts";
import { register } from "./clients.ts";
import { redeem, revoke } from "./grants.ts";
import { problemPage } from "./pages.ts";
import { Parameters } from "./parameters.ts";
import { SCOPES } from "./scopes.ts";

interface OAuthOptions {
  readonly sign_in?: string;
  readonly url?: Value;
  readonly max_age?: number;
  readonly outlive_session?: boolean;
}

/** The code of `mcp_oauth`. */
export function enableOAuth(ctx: Context, options: OAuthOptions): null {
  const { sign_in: signIn, url = null, max_age: maxAge, outlive_session: outlivesSession = false } = options;
  if (signIn === undefined || localPath(signIn) === null || /[^\x21-\x7e]|#/.test(signIn)) {
    fail('option `sign_in` must be the path of the program\'s sign-in page, such as "/login"');
  }
  const addresses = url === null || typeof url === "function" ? url : readAddresses(ctx, url);
  if (ctx.program.mcp.catalog.all.length === 0)
    fail("this program has no tools (`fn mcp name(...)`) to connect a client to");
  ctx.program.mcp.oauth = new OAuthServer(ctx.program.settings.base, { signIn, maxAge, outlivesSession }, addresses);
  return null;
}

/** `addresses` is never empty, and the first is the issuer. */
type Handler = (ctx: Context, request: WebRequest, addresses: readonly string[]) => Eventually<Response>;
type Methods = { readonly GET?: Handler; readonly POST?: Handler };

const resourceMetadata: Handler = (_ctx, _request, [issuer]) =>
  jsonAnswer(200, {
    resource: issuer + MCP_PATH,
    authorization_servers: [issuer],
    scopes_supported: SCOPES,
    bearer_methods_supported: ["header"],
  });

const serverMetadata: Handler = (_ctx, _request, [issuer]) =>
  jsonAnswer(200, {
    issuer,
    authorization_endpoint: issuer + AUTHORIZE_PATH,
    token_endpoint: issuer + TOKEN_PATH,
    registration_endpoint: issuer + REGISTER_PATH,
    revocation_endpoint: issuer + REVOKE_PATH,
    scopes_supported: SCOPES,
    response_types_supported: ["code"],
    grant_types_supported: ["authorization_code", "refresh_token"],
    code_challenge_methods_supported: ["S256"],
    token_endpoint_auth_methods_supported: AUTH_METHODS,
    revocation_endpoint_auth_methods_supported: AUTH_METHODS,
    client_id_metadata_document_supported: true,
    authorization_response_iss_parameter_supported: true,
  });

const token: Handler = (ctx, request, addresses) => {
  const form = new Parameters(request, "form");
  form.checkResource(ctx, addresses);
  return settle(redeem(ctx, form, presentedClient(ctx, request, form)));
};

const revocation: Handler = (ctx, request) => {
  const form = new Parameters(request, "form");
  return settle(revoke(ctx, form, presentedClient(ctx, request, form)));
};

/** The program as an authorization server for its own MCP endpoint: the authorization code flow with PKCE, and no other. */
class OAuthServer implements AuthorizationServer {
  private readonly endpoints: ReadonlyMap<string, Methods>;
  private hasWarned = false;

  constructor(
    base: string,
    consent: ConsentSettings,
    private readonly url: readonly string[] | Fn | null,
  ) {
    const authorize: Methods = {
      GET: (ctx, request, addresses) => settle(askConsent(ctx, request, addresses, consent)),
      POST: (ctx, request) => settle(decide(ctx, request, consent)),
    };
    this.endpoints = new Map<string, Methods>([
      [RESOURCE_METADATA_PATH, { GET: resourceMetadata }],
      [RESOURCE_METADATA_PATH + MCP_PATH, { GET: resourceMetadata }],
      [SERVER_METADATA_PATH, { GET: serverMetadata }],
      // Under `--base` clients put the base after the well-known name (RFC 8414).
      [RESOURCE_METADATA_PATH + base + MCP_PATH, { GET: resourceMetadata }],
      [SERVER_METADATA_PATH + base, { GET: serverMetadata }],
      [AUTHORIZE_PATH, authorize],
      [TOKEN_PATH, { POST: token }],
      [REGISTER_PATH, { POST: (ctx, request) => settle(register(ctx, request)) }],
      [REVOKE_PATH, { POST: revocation }],
    ]);
  }

  get isLocal(): boolean {
    return this.url === null;
  }

  handle(ctx: Context, request: WebRequest, path: string): Eventually<Response> | null {
    const methods = this.endpoints.get(path);
    if (!methods) return null;
    // The consent page is the only one that reads cookies, and the only one that other sites may not read.
    const isPublic = path !== AUTHORIZE_PATH;
    if (isPublic && isPreflight(request)) return preflightResponse(request);
    const handler = request.method === "POST" ? methods.POST : request.onlyReads && methods.GET;
    if (!handler) return new Response(405, { allow: Object.keys(methods).join(", ") }, "method not allowed");
    const response = settle(this.answer(ctx, request, path, handler));
    return isPublic ? andThen(response, withCors) : response;
  }

  *resourceMetadataUrl(ctx: Context, request: WebRequest): Steps<string | null> {
    const [issuer] = yield* this.addresses(ctx, request);
    return issuer === undefined ? null : issuer + RESOURCE_METADATA_PATH + MCP_PATH;
  }

  private *answer(ctx: Context, request: WebRequest, path: string, handler: Handler): Steps<Response> {
    yield* wait(findTenant(ctx));
    const addresses = yield* this.addresses(ctx, request);
    if (addresses.length === 0) return new Response(404, {}, "not found");
    try {
      return yield* wait(handler(ctx, request, addresses));
    } catch (thrown) {
      if (!(thrown instanceof OAuthError)) throw thrown;
      return path === AUTHORIZE_PATH ? problemPage(ctx, thrown) : thrown.response;
    }
  }

  private addresses(ctx: Context, request: WebRequest): Steps<string[]> {
    if (this.url === null && !request.isLocal && !this.hasWarned) {
      this.hasWarned = true;
      ctx.program.log(ctx, "`mcp_oauth` has no `url`, so it serves only local requests: give it the public address");
    }
    return addressesFor(ctx, request, this.url);
  }
}
