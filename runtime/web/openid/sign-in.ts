import type { Context } from "../../context/context.ts";
import { fail } from "../../values/failure.ts";
import { entryOf, merged } from "../../values/map.ts";
import { nestedText } from "../../values/print.ts";
import type { Eventually, Fn, Value, ValueMap } from "../../values/value.ts";
import type { WebRequest } from "../request/request.ts";
import { localPath } from "../responses/local-path.ts";
import { ownAnswer } from "../responses/own-answers.ts";
import { redirect } from "../responses/respond.ts";
import { isSecureByDefault } from "../sessions/cookies.ts";
import { sessionTenant } from "../settings.ts";
import { beginAttempt, endAttempt } from "./attempts.ts";
import { type Client, Provider, ProviderProblem } from "./provider.ts";

const DEFAULT_SCOPE = "openid email profile";

/** A longer one would not fit in the attempt's cookie. */
const MAX_NEXT_LENGTH = 800;

interface ProviderOptions {
  readonly issuer?: string;
  readonly client_id?: string;
  readonly client_secret?: string;
  readonly scope?: string;
  readonly parameters?: ValueMap;
}

/** At many providers anyone can type any address, so a program that finds accounts by `email` gets only a proven one. */
function withProvenEmail(claims: ValueMap): ValueMap {
  const email = entryOf(claims, "email") ?? null;
  const isProven = [true, "true"].includes(entryOf(claims, "email_verified") as string);
  return merged(claims, isProven || email === null ? { email } : { email: null, unverified_email: email });
}

function queryText(request: WebRequest, name: string): string | null {
  return (entryOf(request.field("query") as ValueMap, name) as string | undefined) ?? null;
}

class SignIn {
  constructor(
    private readonly callbackPath: string,
    private readonly options: ProviderOptions,
    private readonly onSignIn: Fn,
  ) {}

  async begin(ctx: Context, request: WebRequest): Promise<Value> {
    const { issuer = null, scope = DEFAULT_SCOPE, parameters = {} } = this.options;
    const wanted = queryText(request, "next") ?? "/";
    const next = (wanted.length <= MAX_NEXT_LENGTH && localPath(wanted)) || "/";
    const claims = ctx.program.web.settings.stubbedClaims;
    if (claims !== null) return this.admit(ctx, merged({ iss: issuer, email_verified: true }, claims), next);
    const client = this.clientFor(ctx, request);
    const provider = await Provider.discover(ctx, client);
    const fullScope = scope.split(" ").includes("openid") ? scope : `openid ${scope}`;
    return redirect(ctx, provider.authorizationUrl(beginAttempt(ctx, client.redirectUri, next), fullScope, parameters));
  }

  async finish(ctx: Context, request: WebRequest): Promise<Value> {
    const client = this.clientFor(ctx, request);
    const attempt = endAttempt(ctx, client.redirectUri, queryText(request, "state") ?? "");
    if (attempt === null)
      return ownAnswer(ctx, 400, "this sign-in has expired, or began in another browser: sign in again");
    const [code, error] = [queryText(request, "code"), queryText(request, "error")];
    if (error === "access_denied") return ownAnswer(ctx, 403, "the sign-in was declined");
    if (code === null || error !== null)
      throw new ProviderProblem(`the provider gave no code, but ${nestedText(error)}`);
    const provider = await Provider.discover(ctx, client);
    return this.admit(ctx, await provider.claimsFor(code, queryText(request, "iss"), attempt), attempt.next);
  }

  private async admit(ctx: Context, claims: ValueMap, next: string): Promise<Value> {
    return (await this.onSignIn(ctx, withProvenEmail(claims))) ?? redirect(ctx, next);
  }

  /** The `host` header is safe to use here: a provider sends codes only to addresses that were registered with it. */
  private clientFor(ctx: Context, request: WebRequest): Client {
    const { issuer, client_id: id, client_secret: secret } = this.options;
    if (!issuer || !id) fail("`openid_sign_in` has no `issuer` or no `client_id`: is a variable not set?");
    // A tenant that has its own sessions may have its own host, and the visitor must come back to the attempt's cookie.
    const configured = sessionTenant(ctx) === null && ctx.program.host.env("QUILLO_URL");
    const site = configured || `${isSecureByDefault(ctx) ? "https" : "http"}://${request.headers.host}`;
    const origin = ctx.program.host.parseUrl(site)?.origin ?? fail(`${nestedText(site)} is no address of a site`);
    return { issuer, id, secret: secret || null, redirectUri: origin + ctx.program.settings.base + this.callbackPath };
  }
}

function answerProblem(ctx: Context, thrown: unknown): Eventually<Value> {
  if (!(thrown instanceof ProviderProblem)) throw thrown;
  ctx.program.log(ctx, `\`openid_sign_in\`: ${thrown.reason}`);
  return ownAnswer(ctx, 502, "the sign-in could not be completed with the provider: try again");
}

export function openIdSignIn({ program }: Context, path: string, options: ProviderOptions, onSignIn: Fn): null {
  if (!/^(?:\/[\w-][\w.-]*)+$/.test(path))
    fail(`the path must be a plain one such as "/sign-in", not ${nestedText(path)}`);
  const { ownPages } = program.web.settings;
  const callbackPath = `${path}/callback`;
  if (ownPages.has(path) || ownPages.has(callbackPath)) fail(`${path} is taken by another provider`);
  const signIn = new SignIn(callbackPath, options, onSignIn);
  ownPages.set(path, (ctx, request) => signIn.begin(ctx, request).catch((thrown) => answerProblem(ctx, thrown)));
  ownPages.set(callbackPath, (ctx, request) =>
    signIn.finish(ctx, request).catch((thrown) => answerProblem(ctx, thrown)),
  );
  program.needsServer = true;
  return null;
}
