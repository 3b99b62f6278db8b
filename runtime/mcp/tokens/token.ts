import type { Program } from "../../context/program.ts";
import { textOf } from "../../values/print.ts";
import type { Value, ValueMap } from "../../values/value.ts";
import { isSigned, sign } from "../../web/sessions/secret.ts";
import { sessionDataFrom, sessionDataText } from "../../web/sessions/session-data.ts";
import type { Scope } from "../caller.ts";
import { member } from "../json-rpc.ts";

/** What OAuth adds to a token. */
export interface Grant {
  readonly clientId: string;
  readonly clientName: string;
  readonly redirectUri: string;
  readonly challenge: string;
  /** Makes its codes and refresh tokens unguessable to someone who has only the key. */
  readonly salt: string;
  /** 0 until the code is exchanged; each refresh adds one. */
  readonly generation: number;
  /** When the latest refreshes were made, oldest first, while the refresh tokens that they replaced still work. */
  readonly refreshedAt?: readonly number[];
  /** When the access token that the row's `signature` is for expires. 0 if all its access tokens are signed ones. */
  readonly accessExpires: number;
  /** Set if the client has a secret, and must present it. */
  readonly needsSecret?: boolean;
  /** When the token will expire, once it is more than a code. */
  readonly lastsUntil: number;
}

/** All that is kept of a token. Times are in milliseconds. */
export interface Token {
  readonly id: string;
  /** The token's own text is never kept. */
  readonly signature: string;
  readonly user: Value;
  readonly tenant: string | null;
  /**
   * The id of its session, which survives `renew_session`. A token that outlives its session has an id of its own here.
   */
  readonly family: string;
  readonly session: ValueMap;
  readonly made: number;
  /** Orders the tokens that a process made in one millisecond. */
  readonly ordinal: number;
  readonly expires: number;
  readonly lastUsed: number | null;
  readonly label: string | null;
  readonly scope: Scope;
  readonly grant: Grant | null;
}

/** A token as it is stored: columns to search by, and the rest as JSON. */
export interface TokenRow {
  readonly id: string;
  readonly signature: string;
  readonly user: string;
  /** The session's own user, who differs when `{ user }` was given. */
  readonly maker: string | null;
  /** "" for none. */
  readonly tenant: string;
  readonly family: string;
  readonly made: number;
  readonly expires: number;
  readonly last_used: number | null;
  readonly details: string;
  readonly seal: string;
}

export const SEALED_COLUMNS = [
  "id",
  "signature",
  "user",
  "maker",
  "tenant",
  "family",
  "made",
  "expires",
  "last_used",
  "details",
] as const;

const TOKEN_SHAPE = /^qmcp_[\w-]{43}$/;
const SEAL_PURPOSE = "mcp token row 1";

export const looksLikeToken = (text: string): boolean => TOKEN_SHAPE.test(text);

export const newTokenText = ({ host }: Pick<Program, "host">): string => `qmcp_${host.secureToken(32, "base64url")}`;

export const signatureOf = (program: Program, text: string): string => sign(program, "mcp token", text);

/** A user as a column holds it. PostgreSQL's text has no NUL. */
export const userText = (user: Value): string =>
  textOf(user).replace(/[\0\ufffd]/g, (character) => (character === "\0" ? "\ufffd0" : "\ufffd\ufffd"));

/**
 * The text that a row's seal signs. It records types too, so a column that was edited to another type does not match.
 */
const sealedText = (row: Omit<TokenRow, "seal">) =>
  JSON.stringify(SEALED_COLUMNS.map((column) => (typeof row[column] === "bigint" ? [`${row[column]}`] : row[column])));

export function toRow(program: Program, token: Token): TokenRow {
  const { id, signature, user, family, session, made, ordinal, expires, label, scope, grant } = token;
  const maker = member(session, "user");
  const row = {
    id,
    signature,
    user: userText(user),
    maker: maker === null ? null : userText(maker),
    tenant: token.tenant ?? "",
    family,
    made,
    expires,
    last_used: token.lastUsed,
    details: JSON.stringify({ values: sessionDataText({ user, session }), ordinal, label, scope, grant }),
  };
  return { ...row, seal: sign(program, SEAL_PURPOSE, sealedText(row)) };
}

/** Null for a row that is not as this program wrote it. */
export function fromRow(program: Program, row: TokenRow): Token | null {
  if (typeof row.seal !== "string" || !isSigned(program, SEAL_PURPOSE, sealedText(row), row.seal)) return null;
  const { id, signature, family, made, expires } = row;
  const { values, ordinal, label, scope, grant } = JSON.parse(row.details);
  const data = sessionDataFrom(values);
  const [user, session] = [member(data, "user"), member(data, "session") as ValueMap];
  const [tenant, lastUsed] = [row.tenant || null, row.last_used];
  return { id, signature, user, tenant, family, session, made, ordinal, expires, lastUsed, label, scope, grant };
}

export const isSameRow = (one: TokenRow, other: TokenRow): boolean =>
  one.seal === other.seal && SEALED_COLUMNS.every((column) => one[column] === other[column]);
