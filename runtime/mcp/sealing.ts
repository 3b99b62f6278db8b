import type { Context } from "../context/context.ts";
import { equalInConstantTime } from "../context/host-crypto.ts";
import type { Program } from "../context/program.ts";
import { sign } from "../web/sessions/secret.ts";
import type { Caller } from "./caller.ts";

// Signs data that leaves the server and must come back unchanged. It is not encrypted: anyone who holds it can read it.

const FORMAT = "v1";

/** A null key is the program's secret. */
function signature(program: Program, purpose: string, payload: string, key: string | null): string {
  const message = JSON.stringify([FORMAT, purpose, payload]);
  return key === null ? sign(program, "mcp seal", message) : program.host.hmacSha256(key, message, "base64url");
}

/**
 * `unseal` accepts the result only with the same `purpose`, so that should name everything that the data is bound to.
 */
export function seal(program: Program, purpose: string, data: unknown, key: string | null = null): string {
  const payload = program.host.toBase64Url(JSON.stringify(data));
  return `${FORMAT}.${payload}.${signature(program, purpose, payload, key)}`;
}

/** A `purpose` that binds the data to one caller in one tenant, and to whatever `more` there is. */
export const purposeFor = (kind: string, ctx: Context, caller: Caller, ...more: string[]): string =>
  `mcp ${kind} ${JSON.stringify([caller.key, ctx.tenant, ...more])}`;

export function unseal<T>(program: Program, purpose: string, text: string, key: string | null = null): T | null {
  const [format, payload, given, more] = text.split(".", 4);
  if (format !== FORMAT || given === undefined || more !== undefined) return null;
  if (!equalInConstantTime(given, signature(program, purpose, payload, key))) return null;
  return JSON.parse(program.host.base64UrlToText(payload) as string);
}
