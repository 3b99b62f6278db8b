import type { Context } from "../../context/context.ts";
import { equalInConstantTime } from "../../context/host-crypto.ts";
import type { Program } from "../../context/program.ts";
import type { Session } from "../../context/visitor.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import { Response } from "../../values/value.ts";
import { sign } from "../../web/sessions/secret.ts";
import { userOf } from "../../web/sessions/session-store.ts";
import { accessTokenText } from "../tokens/access-token.ts";
import { type Grant, newTokenText, type Token } from "../tokens/token.ts";
import { expiryOf, type Lifetime } from "../tokens/tokens.ts";
import { jsonAnswer, OAuthError } from "./answers.ts";
import { checkSecret, type PresentedClient } from "./client-authentication.ts";
import { keepRegistered } from "./clients.ts";
import type { Parameters } from "./parameters.ts";
import { asksOnlyToRead, scopeText } from "./scopes.ts";

// An OAuth grant is stored as a token's row from the moment of consent, so whatever ends a token ends it too. Its
// credentials are numbered: the code is 0, and the refresh tokens are 1, 2, 3... A reused one is recognised by its
// number, with no list of old ones.

const CODE_LIFETIME_MS = 60_000;
const ACCESS_LIFETIME_MS = 3_600_000;
/**
 * How long a refresh token may be used again. Clients refresh once for each request that got a 401, so the same one
 * often arrives several times.
 */
const REUSE_GRACE_MS = 2 * 60_000;
const MAX_REFRESHES_IN_GRACE = 32;
const CREDENTIAL = /^qmcr_([0-9a-f]{24})_(\d{1,9})_[\w-]{43}$/;
const VERIFIER = /^[\w.~-]{43,128}$/;

export type Consented = Pick<Grant, "clientId" | "clientName" | "redirectUri" | "challenge" | "needsSecret">;

/** A credential that this server once gave out for a grant that still stands. */
interface Presented {
  readonly token: Token;
  readonly grant: Grant;
  readonly generation: number;
}

const credential = (program: Program, id: string, { salt }: Grant, generation: number) =>
  `qmcr_${id}_${generation}_${sign(program, "mcp grant", `${id} ${generation} ${salt}`)}`;

/** Gives the authorization code. */
export function* beginGrant(
  ctx: Context,
  session: Session,
  consented: Consented,
  readOnly: boolean,
  lifetime: Lifetime,
): Steps<string> {
  const { program } = ctx;
  const now = program.host.now();
  const salt = program.host.secureToken(16, "base64url");
  const grant: Grant = {
    ...consented,
    salt,
    generation: 0,
    accessExpires: 0,
    lastsUntil: expiryOf(now, session, lifetime),
  };
  const draft = {
    user: userOf(session),
    expires: now + CODE_LIFETIME_MS,
    label: null,
    scope: { readOnly, tools: null },
    outlivesSession: lifetime.outlivesSession,
    grant,
  };
  const { id } = yield* program.mcp.tokens.add(ctx, newTokenText(program), session, draft);
  yield* keepRegistered(ctx, grant.clientId);
  return credential(program, id, grant, 0);
}

function* present(ctx: Context, text: string): Steps<Presented | null> {
  const [, id, digits] = CREDENTIAL.exec(text) ?? [];
  const token = id ? yield* ctx.program.mcp.tokens.byId(ctx, id) : null;
  if (!token?.grant) return null;
  const generation = Number(digits);
  const isGenuine = equalInConstantTime(text, credential(ctx.program, id, token.grant, generation));
  return isGenuine ? { token, grant: token.grant, generation } : null;
}

function fitsCode(ctx: Context, { grant, generation }: Presented, form: Parameters): boolean {
  const verifier = form.required("code_verifier");
  return (
    generation === 0 &&
    (form.optional("redirect_uri") ?? grant.redirectUri) === grant.redirectUri &&
    VERIFIER.test(verifier) &&
    equalInConstantTime(ctx.program.host.sha256(verifier, "base64url"), grant.challenge)
  );
}

/** The token endpoint: a code or a refresh token goes in, and the next pair of tokens comes out. */
export function* redeem(ctx: Context, form: Parameters, client: PresentedClient): Steps<Response> {
  const type = form.required("grant_type");
  if (type !== "authorization_code" && type !== "refresh_token") {
    throw new OAuthError("unsupported_grant_type", "grant_type must be authorization_code or refresh_token");
  }
  const name = type === "refresh_token" ? type : "code";
  const clientId = client.id ?? form.required("client_id");
  for (;;) {
    const presented = yield* present(ctx, form.required(name));
    const fits =
      presented?.grant.clientId === clientId &&
      (name === "code" ? fitsCode(ctx, presented, form) : presented.generation > 0);
    if (!fits)
      throw new OAuthError("invalid_grant", `the ${name} is wrong, expired or revoked, or is not for this request`);
    checkSecret(ctx, presented.grant, client);
    const isLatest = presented.generation === presented.grant.generation;
    if (!isLatest && !isWithinGrace(presented, ctx.program.host.now())) {
      // A reused credential means that two parties hold it, and either may be the thief. So end the grant.
      yield* wait(ctx.program.mcp.tokens.store.remove(ctx, "id", presented.token.id));
      throw new OAuthError("invalid_grant", `the ${name} was already used, so the grant has been ended`);
    }
    // A repeat gets the refresh token that the first use got, so the client may keep whichever answer comes last.
    const grant = isLatest ? yield* rotate(ctx, presented) : presented.grant;
    if (grant) return tokenResponse(ctx.program, presented.token, grant, asksOnlyToRead(form.optional("scope")));
  }
}

/** Whether a refresh token was replaced recently enough to be used again. An authorization code never may be. */
function isWithinGrace({ grant, generation }: Presented, now: number): boolean {
  const replacedAt = generation < grant.generation ? grant.refreshedAt?.at(generation - grant.generation) : undefined;
  return replacedAt !== undefined && now < replacedAt + REUSE_GRACE_MS;
}

/** Null if another request changed the row first. */
function* rotate(ctx: Context, { token, grant }: Presented): Steps<Grant | null> {
  const now = ctx.program.host.now();
  const recent = (grant.refreshedAt ?? []).filter((at) => now < at + REUSE_GRACE_MS);
  const refreshedAt = grant.generation === 0 ? [] : [...recent, now].slice(-MAX_REFRESHES_IN_GRACE);
  const next = { ...grant, generation: grant.generation + 1, refreshedAt };
  const rotated = { ...token, expires: grant.lastsUntil, grant: next };
  return (yield* wait(ctx.program.mcp.tokens.replace(ctx, token, rotated))) ? next : null;
}

function tokenResponse(program: Program, { id, scope }: Token, grant: Grant, asksToRead: boolean): Response {
  const now = program.host.now();
  const readOnly = scope.readOnly || asksToRead;
  const expires = Math.floor(Math.min(now + ACCESS_LIFETIME_MS, grant.lastsUntil));
  return jsonAnswer(200, {
    access_token: accessTokenText(program, grant, { id, readOnly, expires }),
    token_type: "Bearer",
    expires_in: Math.max(0, Math.floor((expires - now) / 1000)),
    refresh_token: credential(program, id, grant, grant.generation),
    scope: scopeText(readOnly),
  });
}

/** Revocation (RFC 7009): either of a grant's tokens ends it, and the answer never says whether one was known. */
export function* revoke(ctx: Context, form: Parameters, client: PresentedClient): Steps<Response> {
  const text = form.required("token");
  const tokens = ctx.program.mcp.tokens;
  const token = ((yield* present(ctx, text)) ?? (yield* wait(tokens.verify(ctx, text))))?.token;
  const isItsOwn = token?.grant && (client.id ?? token.grant.clientId) === token.grant.clientId;
  if (isItsOwn) yield* wait(tokens.store.remove(ctx, "id", token.id));
  return new Response(200, { "cache-control": "no-store" }, "");
}
