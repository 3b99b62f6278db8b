import { createLocalJWKSet, errors, importSPKI, importX509, type JWTVerifyGetKey, jwtVerify } from "jose";
import type { JwtKey, LibraryHost } from "../../context/host-library.ts";

const WITH_SECRET = ["HS256", "HS384", "HS512"];
const WITH_PUBLIC_KEY = "RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519".split(" ");

function keyFinder(key: JwtKey): JWTVerifyGetKey {
  if ("secret" in key) return () => key.secret;
  if ("jwks" in key) return createLocalJWKSet(JSON.parse(key.jwks));
  return ({ alg }) => (key.pem.includes("BEGIN CERTIFICATE") ? importX509 : importSPKI)(key.pem, alg);
}

export const verifyJwt: LibraryHost["verifyJwt"] = async (token, key, { now, leewaySeconds, ...claims }) => {
  // The kind of key decides the algorithms. If the token did, it could be signed with a public key as its secret.
  const algorithms = "secret" in key ? WITH_SECRET : WITH_PUBLIC_KEY;
  const options = { ...claims, algorithms, currentDate: new Date(now), clockTolerance: leewaySeconds };
  try {
    await jwtVerify(token, keyFinder(key), options);
  } catch (error) {
    if (error instanceof errors.JWTExpired) throw new Error("it has expired");
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
    // A token that names no key may be signed with any of a set.
    const attempts: Promise<unknown>[] = [];
    for await (const candidate of error) attempts.push(jwtVerify(token, candidate, options));
    await Promise.any(attempts).catch(() => Promise.reject(new Error("it passes with none of the keys")));
  }
};
