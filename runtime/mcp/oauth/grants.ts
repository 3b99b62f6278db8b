import type { Context } from "../../context/context.ts";
import { equalInConstantTime } from "../../context/host-crypto.ts";
import type { Program } from "../../context/program.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import { Response } from "../../values/value.ts";
import { sign } from "../../web/sessions/secret.ts";
import type { Session } from "../../web/sessions/sessions.ts";
import { FULL_SCOPE } from "../caller.ts";
import { member } from "../json-rpc.ts";
import { type Grant, newTokenText, signatureOf, type Token } from "../tokens/token.ts";
import { expiryOf, Tokens } from "../tokens/tokens.ts";
import { jsonAnswer, OAuthError } from "./answers.ts";
import { keepRegistered } from "./clients.ts";
import type { Parameters } from "./parameters.ts";

// A grant is a token's row from the moment of consent, so it ends in all the ways that a token does, even as a code.
// Its code is credential 0, and its refresh tokens are 1, 2, 3...: an old one is recognised with no list of them.

const CODE_LIFETIME_MS = 60_000;
const ACCESS_LIFETIME_MS = 3_600_000;
const CREDENTIAL = /^qmcr_([0-9a-f]{24})_(\d{1,9})_[\w-]{43}$/;
const VERIFIER = /^[\w.~-]{43,128}$/;

export type Consented = Pick<Grant, "clientId" | "clientName" | "redirectUri" | "challenge">;

/** A credential that this server once gave out for a grant that still stands. */
interface Presented {
  readonly token: Token;
  readonly grant: Grant;
  readonly generation: number;
}

const credential = (program: Program, id: string, { salt }: Grant, generation: number) =>
  `qmcr_${id}_${generation}_${sign(program, "mcp grant", `${id} ${generation} ${salt}`)}`;

/** Gives the authorization code. */
export function* beginGrant(ctx: Context, session: Session, consented: Consented): Steps<string> {
  const { program } = ctx;
  const now = program.host.now();
  const salt = program.host.secureToken(16, "base64url");
  const grant: Grant = { ...consented, salt, generation: 0, accessExpires: 0, lastsUntil: expiryOf(now, session) };
  const draft = {
    user: member(session.data, "user"),
    expires: now + CODE_LIFETIME_MS,
    label: null,
    scope: FULL_SCOPE,
    grant,
  };
  const { id } = yield* program.state(Tokens).add(ctx, newTokenText(program), session, draft);
  yield* keepRegistered(ctx, grant.clientId);
  return credential(program, id, grant, 0);
}

function* present(ctx: Context, text: string): Steps<Presented | null> {
  const [, id, digits] = CREDENTIAL.exec(text) ?? [];
  const token = id ? yield* ctx.program.state(Tokens).byId(ctx, id) : null;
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
export function* redeem(ctx: Context, form: Parameters): Steps<Response> {
  const type = form.required("grant_type");
  if (type !== "authorization_code" && type !== "refresh_token") {
    throw new OAuthError("unsupported_grant_type", "grant_type must be authorization_code or refresh_token");
  }
  const name = type === "refresh_token" ? type : "code";
  const clientId = form.required("client_id");
  for (;;) {
    const presented = yield* present(ctx, form.required(name));
    const fits =
      presented?.grant.clientId === clientId &&
      (name === "code" ? fitsCode(ctx, presented, form) : presented.generation > 0);
    if (!fits)
      throw new OAuthError("invalid_grant", `the ${name} is wrong, expired or revoked, or is not for this request`);
    if (presented.generation !== presented.grant.generation) {
      // Two parties hold it, and there is no telling which is the thief.
      yield* wait(ctx.program.state(Tokens).store.remove(ctx, "id", presented.token.id));
      throw new OAuthError("invalid_grant", `the ${name} was already used, so the grant has been ended`);
    }
    const answer = yield* rotate(ctx, presented);
    if (answer) return answer;
  }
}

/** Null if another request changed the row first. */
function* rotate(ctx: Context, { token, grant }: Presented): Steps<Response | null> {
  const { program } = ctx;
  const now = program.host.now();
  const access = newTokenText(program);
  const accessExpires = Math.min(now + ACCESS_LIFETIME_MS, grant.lastsUntil);
  const next = { ...grant, generation: grant.generation + 1, accessExpires };
  const rotated = { ...token, signature: signatureOf(program, access), expires: grant.lastsUntil, grant: next };
  if (!(yield* wait(program.state(Tokens).replace(ctx, token, rotated)))) return null;
  return jsonAnswer(200, {
    access_token: access,
    token_type: "Bearer",
    expires_in: Math.max(0, Math.floor((accessExpires - now) / 1000)),
    refresh_token: credential(program, token.id, next, next.generation),
  });
}

/** Revocation (RFC 7009): either of a grant's tokens ends it, and the answer never says whether one was known. */
export function* revoke(ctx: Context, form: Parameters): Steps<Response> {
  const text = form.required("token");
  const tokens = ctx.program.state(Tokens);
  const token = ((yield* present(ctx, text)) ?? (yield* wait(tokens.verify(ctx, text))))?.token;
  const isItsOwn = token?.grant && (form.optional("client_id") ?? token.grant.clientId) === token.grant.clientId;
  if (isItsOwn) yield* wait(tokens.store.remove(ctx, "id", token.id));
  return new Response(200, { "cache-control": "no-store" }, "");
}
