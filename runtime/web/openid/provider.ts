// The program's side of the exchanges with an OpenID provider (OpenID Connect Core, section 3.1).

import type { Context } from "../../context/context.ts";
import { toBase64 } from "../../values/bytes.ts";
import { percentEncoded } from "../../values/escape.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { entryOf, isMap, merged } from "../../values/map.ts";
import { nestedText, textOf } from "../../values/print.ts";
import { ErrorValue, type Fields, type Value, type ValueMap } from "../../values/value.ts";
import { httpRequest } from "../client/http-client.ts";
import { urlEncoded } from "../client/outgoing-body.ts";
import { verifiedClaims } from "./jwt.ts";

const TIMEOUT_SECONDS = 10;
const CACHE_SECONDS = 600;

const PROTECTED_ADDRESS = /^(?:https:\/\/|http:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?(?:\/|$))/i;

export interface Client {
  readonly issuer: string;
  readonly id: string;
  readonly secret: string | null;
  readonly redirectUri: string;
}

/** The values that tie a provider's answer to the browser that asked for it. */
export interface Attempt {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

/** The provider could not be reached, or what it said cannot be trusted. The reason is for the log. */
export class ProviderProblem {
  constructor(readonly reason: string) {}
}

function protectedAddress(what: string, address: Value | undefined): string {
  if (typeof address === "string" && PROTECTED_ADDRESS.test(address)) return address;
  throw new ProviderProblem(`${what} must be an https address, not ${nestedText(address ?? null)}`);
}

async function fetchJson(ctx: Context, url: string, request: { form?: Fields; headers?: Fields; cache?: number }) {
  const { form = null, cache } = request;
  const headers = { accept: "application/json", ...request.headers };
  const options = { timeout: TIMEOUT_SECONDS, redirects: 0, cache };
  const answer = await httpRequest(ctx, form ? "POST" : "GET", url, form, headers, options);
  if (answer instanceof ErrorValue) throw new ProviderProblem(textOf(answer.payload));
  const { ok, status, json } = answer as Fields;
  if (ok && isMap(json)) return json;
  const error = isMap(json) ? entryOf(json, "error") : undefined;
  throw new ProviderProblem(
    `${url} answered ${status} ${error === undefined ? "with no JSON to use" : nestedText(error)}`,
  );
}

export class Provider {
  private constructor(
    private readonly ctx: Context,
    private readonly client: Client,
    private readonly metadata: ValueMap,
  ) {}

  static async discover(ctx: Context, client: Client): Promise<Provider> {
    const root = protectedAddress("`issuer`", client.issuer).replace(/\/$/, "");
    const metadata = await fetchJson(ctx, `${root}/.well-known/openid-configuration`, { cache: CACHE_SECONDS });
    const issuer = entryOf(metadata, "issuer") ?? null;
    if (issuer !== root && issuer !== `${root}/`)
      throw new ProviderProblem(`${root} calls itself ${nestedText(issuer)}`);
    return new Provider(ctx, { ...client, issuer }, metadata);
  }

  authorizationUrl({ state, nonce, verifier }: Attempt, scope: string, further: ValueMap): string {
    const endpoint = this.endpoint("authorization_endpoint");
    const query = merged(further, {
      response_type: "code",
      response_mode: null,
      client_id: this.client.id,
      redirect_uri: this.client.redirectUri,
      scope,
      state,
      nonce,
      code_challenge: this.ctx.program.host.sha256(verifier, "base64url"),
      code_challenge_method: "S256",
    });
    return `${endpoint}${endpoint.includes("?") ? "&" : "?"}${urlEncoded(query)}`;
  }

  /** What the provider says of the person who came back with this code. `namedIssuer` is the callback's `iss`. */
  async claimsFor(code: string, namedIssuer: Value, { nonce, verifier }: Attempt): Promise<ValueMap> {
    const mustNameItself = entryOf(this.metadata, "authorization_response_iss_parameter_supported") === true;
    if ((mustNameItself || namedIssuer !== null) && namedIssuer !== this.client.issuer) {
      throw new ProviderProblem("the code comes from another provider");
    }
    const tokens = await this.redeem(code, verifier);
    const claims = await this.verify(textOf(entryOf(tokens, "id_token") ?? ""));
    if (entryOf(claims, "nonce") !== nonce) throw new ProviderProblem("the ID token was made for another attempt");
    if ((entryOf(claims, "azp") ?? this.client.id) !== this.client.id) {
      throw new ProviderProblem("the ID token was given to another client");
    }
    return this.withProfile(claims, entryOf(tokens, "access_token"));
  }

  private endpoint(name: string): string {
    return protectedAddress(`the provider's \`${name}\``, entryOf(this.metadata, name));
  }

  private redeem(code: string, verifier: string): Promise<ValueMap> {
    const { id, secret, redirectUri } = this.client;
    const form: Record<string, Value> = {
      grant_type: "authorization_code",
      code,
      redirect_uri: redirectUri,
      code_verifier: verifier,
    };
    const headers: Record<string, string> = { "content-type": "application/x-www-form-urlencoded" };
    const methods = entryOf(this.metadata, "token_endpoint_auth_methods_supported");
    if (secret !== null && (!isList(methods) || itemsOf(methods).includes("client_secret_basic"))) {
      const credentials = this.ctx.program.host.encodeUtf8(`${percentEncoded(id)}:${percentEncoded(secret)}`);
      headers.authorization = `Basic ${toBase64(credentials)}`;
    } else Object.assign(form, { client_id: id, client_secret: secret });
    return fetchJson(this.ctx, this.endpoint("token_endpoint"), { form, headers });
  }

  private async verify(token: string): Promise<ValueMap> {
    const { ctx, client } = this;
    const checks = { issuer: client.issuer, audience: client.id, requiredClaims: ["sub", "exp", "iat"] };
    const withKeys = async (cache: number) =>
      verifiedClaims(ctx, token, await fetchJson(ctx, this.endpoint("jwks_uri"), { cache }), checks);
    let claims = await withKeys(CACHE_SECONDS);
    // The provider may have changed its keys since they were fetched.
    if (claims instanceof ErrorValue) claims = await withKeys(0);
    if (claims instanceof ErrorValue) throw new ProviderProblem(textOf(claims.payload));
    return claims;
  }

  /** Some providers put the name and address in the ID token, and others give them only when asked. */
  private async withProfile(claims: ValueMap, accessToken: Value | undefined): Promise<ValueMap> {
    const canAsk = typeof accessToken === "string" && entryOf(this.metadata, "userinfo_endpoint") !== undefined;
    if (!canAsk || entryOf(claims, "email") !== undefined) return claims;
    const headers = { authorization: `Bearer ${accessToken}` };
    const profile = await fetchJson(this.ctx, this.endpoint("userinfo_endpoint"), { headers });
    if (entryOf(profile, "sub") !== entryOf(claims, "sub"))
      throw new ProviderProblem("the profile is another person's");
    return merged(profile, claims);
  }
}
