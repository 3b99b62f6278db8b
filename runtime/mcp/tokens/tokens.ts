import QuickLRU from "quick-lru";
import type { Context } from "../../context/context.ts";
import { orLog } from "../../context/or-log.ts";
import type { Program } from "../../context/program.ts";
import type { Session } from "../../context/visitor.ts";
import { andThen, type Steps, settle, wait } from "../../context/waiting.ts";
import type { Eventually, Value } from "../../values/value.ts";
import { type Caller, userLimitKey } from "../caller.ts";
import { type AccessClaims, claimsIn, isAccessTokenOf } from "./access-token.ts";
import { TokenStore } from "./store.ts";
import {
  fromRow,
  isSameRow,
  looksLikeToken,
  signatureOf,
  type Token,
  type TokenRow,
  toRow,
  userText,
} from "./token.ts";

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const MAX_VERIFIED = 10_000;

/** How long the program wants a token or a grant to last. */
export interface Lifetime {
  /** In seconds. */
  readonly maxAge?: number;
  /** Signing out of the browser does not end it. `end_sessions` and revocation do. */
  readonly outlivesSession: boolean;
}

/** When a token made now expires. */
export function expiryOf(now: number, session: Session, { maxAge, outlivesSession }: Lifetime): number {
  const usual = session.hasMaxAge && !outlivesSession ? session.expires - now : 30 * DAY_MS;
  return now + Math.min(maxAge === undefined ? usual : Math.ceil(maxAge * 1000), 366 * DAY_MS);
}

/** A token whose row has been checked. */
export interface Verified {
  readonly token: Token;
  readonly caller: Caller;
  readonly row: TokenRow;
  /** Set for an OAuth access token. */
  readonly claims: AccessClaims | null;
  /** Of the store, just before the row was last read. */
  version: number | null;
  /** The minute for which `last_used` has been saved. */
  notedMinute: number | null;
}

export type TokenDraft = Pick<Token, "user" | "expires" | "label" | "scope" | "grant"> &
  Pick<Lifetime, "outlivesSession">;

/** A program's tokens. */
export class Tokens {
  readonly store: TokenStore;
  /** By the token's text. It saves the hashing. Whether the row is still there is checked every time. */
  private readonly verified = new QuickLRU<string, Verified>({ maxSize: MAX_VERIFIED });
  private madeHere = 0;

  constructor(private readonly program: Program) {
    this.store = new TokenStore(program);
  }

  *add(ctx: Context, text: string, session: Session, { outlivesSession, ...draft }: TokenDraft): Steps<Token> {
    const { program } = this;
    const token: Token = {
      ...draft,
      id: program.host.secureToken(12, "hex"),
      signature: signatureOf(program, text),
      tenant: ctx.tenant,
      family: outlivesSession ? program.host.secureToken(16, "base64url") : session.family,
      session: session.data,
      made: program.host.now(),
      ordinal: ++this.madeHere,
      lastUsed: null,
    };
    yield* wait(this.store.insert(ctx, toRow(program, token)));
    return token;
  }

  /** The live ones in the current tenant, oldest first. */
  *ofUser(ctx: Context, user: Value): Steps<Token[]> {
    const rows = yield* wait(this.store.ofUser(ctx, ctx.tenant ?? "", userText(user)));
    const tokens = rows.flatMap((row) => this.open(row) ?? []);
    return tokens.sort((a, b) => a.made - b.made || a.ordinal - b.ordinal);
  }

  *byId(ctx: Context, id: string): Steps<Token | null> {
    return this.open(yield* wait(this.store.find(ctx, "id", id)));
  }

  /** False if another request changed or ended the token since `old` was read. */
  replace(ctx: Context, old: Token, token: Token): Eventually<boolean> {
    return this.store.replace(ctx, toRow(this.program, old), toRow(this.program, token));
  }

  /** Null unless the text is a live token. */
  verify(ctx: Context, text: string): Eventually<Verified | null> {
    const known = this.verified.get(text);
    const claims = known ? known.claims : claimsIn(text);
    if (!known && !claims && !looksLikeToken(text)) return null;
    const version = this.store.version();
    if (known && version !== null && known.version === version) return this.admit(ctx, known);
    const found = claims
      ? this.store.find(ctx, "id", claims.id)
      : this.store.find(ctx, "signature", known?.row.signature ?? signatureOf(this.program, text));
    return andThen(found, (row) => {
      const current = row && (known && isSameRow(known.row, row) ? known : this.remember(text, claims, row));
      if (!current) {
        this.verified.delete(text);
        return null;
      }
      current.version = version;
      return this.admit(ctx, current);
    });
  }

  private open(row: TokenRow | null): Token | null {
    const token = row && fromRow(this.program, row);
    return token && token.expires > this.program.host.now() ? token : null;
  }

  private remember(text: string, claims: AccessClaims | null, row: TokenRow): Verified | null {
    const token = this.open(row);
    if (!token || (claims && !(token.grant && isAccessTokenOf(this.program, token.grant, text)))) return null;
    const { id, user } = token;
    const scope = claims?.readOnly ? { ...token.scope, readOnly: true } : token.scope;
    const caller = { key: `token:${id}`, user, tokenId: id, scope, limitKey: userLimitKey(row.user) };
    const verified = { token, caller, row, claims, version: null, notedMinute: token.lastUsed };
    this.verified.set(text, verified);
    return verified;
  }

  private admit(ctx: Context, verified: Verified): Eventually<Verified | null> {
    const { expires, grant } = verified.token;
    const now = this.program.host.now();
    if (expires <= now || (verified.claims?.expires ?? grant?.accessExpires ?? expires) <= now) return null;
    const minute = now - (now % MINUTE_MS);
    return (verified.notedMinute ?? 0) >= minute ? verified : settle(this.noteUse(ctx, verified, minute));
  }

  private *noteUse(ctx: Context, verified: Verified, minute: number): Steps<Verified> {
    verified.notedMinute = minute;
    const save = () => this.replace(ctx, verified.token, { ...verified.token, lastUsed: minute });
    // The token is valid, and a database that refuses writes just now may still serve the call.
    yield* wait(orLog(ctx, "a token's `last_used` was not saved", save));
    return verified;
  }
}
