// An OAuth access token is signed, not stored, so a grant can have several at once: a refresh does not end the one that
// another process of the client is still using. Each is good only while its grant's row stands.

import type { Program } from "../../context/program.ts";
import { isSigned, sign } from "../../web/sessions/secret.ts";
import type { Grant } from "./token.ts";

const SHAPE = /^(qmcp_([0-9a-f]{24})_([rw])(\d{1,9})_(\d{1,15}))_([\w-]{43})$/;
const PURPOSE = "mcp access token";

export interface AccessClaims {
  /** The id of the grant's row. */
  readonly id: string;
  readonly readOnly: boolean;
  readonly expires: number;
}

export function accessTokenText(program: Program, grant: Grant, { id, readOnly, expires }: AccessClaims): string {
  const claims = `qmcp_${id}_${readOnly ? "r" : "w"}${grant.generation}_${expires}`;
  return `${claims}_${sign(program, PURPOSE, `${claims} ${grant.salt}`)}`;
}

/** What the text says of itself, which proves nothing until `isAccessTokenOf` has agreed. Null for any other text. */
export function claimsIn(text: string): AccessClaims | null {
  const [, , id, access, , expires] = SHAPE.exec(text) ?? [];
  return id === undefined ? null : { id, readOnly: access === "r", expires: Number(expires) };
}

export function isAccessTokenOf(program: Program, grant: Grant, text: string): boolean {
  const parts = SHAPE.exec(text);
  return parts !== null && isSigned(program, PURPOSE, `${parts[1]} ${grant.salt}`, parts[6]);
}
