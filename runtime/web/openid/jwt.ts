import type { Context } from "../../context/context.ts";
import type { JwtChecks, JwtKey } from "../../context/host-library.ts";
import type { Bytes } from "../../values/bytes.ts";
import { fail } from "../../values/failure.ts";
import { parseJson } from "../../values/json-parse.ts";
import { entryOf, isMap } from "../../values/map.ts";
import { builtinError, ErrorValue, type ValueMap } from "../../values/value.ts";
import { jsonText } from "../answer.ts";

/** Two machines' clocks differ a little. */
const DEFAULT_LEEWAY_SECONDS = 30;

const refused = (reason: string) => builtinError(`the token is not valid: ${reason}`);

function keyOf(ctx: Context, key: string | Bytes | ValueMap): JwtKey {
  const { host } = ctx.program;
  if (isMap(key)) return { jwks: jsonText(ctx, entryOf(key, "keys") === undefined ? { keys: [key] } : key) };
  const text = (typeof key === "string" ? key : host.decodeUtf8(key)).trim();
  if (text === "") fail("the key is empty, so anyone could sign a token");
  // Recognise a public key in any form. If one were used as a shared secret, anyone could sign tokens.
  const pemStart = text.indexOf("-----BEGIN ");
  if (pemStart >= 0) return { pem: text.slice(pemStart) };
  const parsed = text.includes('"kty"') ? parseJson(text) : null;
  if (isMap(parsed)) return keyOf(ctx, parsed);
  return { secret: typeof key === "string" ? host.encodeUtf8(key) : key };
}

export async function verifiedClaims(
  ctx: Context,
  token: string,
  key: string | Bytes | ValueMap,
  { leewaySeconds = DEFAULT_LEEWAY_SECONDS, ...checks }: Partial<JwtChecks>,
): Promise<ValueMap | ErrorValue> {
  const { host } = ctx.program;
  const outcome = await host
    .verifyJwt(token, keyOf(ctx, key), { ...checks, leewaySeconds, now: host.now() })
    .catch((error: Error) => refused(error.message));
  if (outcome instanceof ErrorValue) return outcome;
  // Read here and not by the library, so that an id past 2^53 stays exact.
  const claims = parseJson(host.base64UrlToText(token.split(".")[1]) ?? "");
  if (!isMap(claims)) return refused("its claims are not a JSON object");
  const isForSomeone = checks.audience === undefined && entryOf(claims, "aud") !== undefined;
  return isForSomeone ? refused("it names an audience, so the option `audience` must say who you are") : claims;
}

interface VerifyOptions {
  readonly issuer?: string | null;
  readonly audience?: string | null;
  readonly leeway?: number;
}

export function verifyJwt(
  ctx: Context,
  token: string | null,
  key: string | Bytes | ValueMap,
  options: VerifyOptions = {},
) {
  const { issuer, audience, leeway } = options;
  // A variable that is not set must not switch a check off.
  if (issuer === null || issuer === "" || audience === null || audience === "")
    fail("`issuer` and `audience` cannot be null or empty");
  if (token === null) return refused("there is none");
  return verifiedClaims(ctx, token, key, {
    leewaySeconds: leeway,
    ...(issuer && { issuer }),
    ...(audience && { audience }),
  });
}
