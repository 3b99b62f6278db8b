import { exportJWK, exportSPKI, generateKeyPair, type JWTPayload, SignJWT, UnsecuredJWT } from "jose";
import { expect, it } from "vitest";
import { runSource } from "../support/in-process.ts";

const SECRET = "a secret that only these tests know";
const utf8 = (text: string) => new TextEncoder().encode(text);
const signed = (claims: JWTPayload, key: CryptoKey | Uint8Array = utf8(SECRET), alg = "HS256") =>
  new SignJWT({ sub: "ana", ...claims }).setProtectedHeader({ alg }).sign(key);

async function verify(token: string, key: string, options = "{}", files = {}) {
  const { printed, logged } = await runSource(`print(jwt.verify("${token}", ${key}, ${options}))`, files);
  return (printed + logged).trim();
}

it.each(["RS256", "ES256", "EdDSA"])(
  "checks %s with a PEM, a JWK or a set, and takes none as a secret",
  async (alg) => {
    const [{ publicKey, privateKey }, other] = await Promise.all([generateKeyPair(alg), generateKeyPair(alg)]);
    const [pem, jwk, otherJwk] = [
      await exportSPKI(publicKey),
      await exportJWK(publicKey),
      await exportJWK(other.publicKey),
    ];
    const files = { pem, jwk: JSON.stringify(jwk), set: JSON.stringify({ keys: [otherJwk, jwk] }) };
    for (const [name, text] of Object.entries(files)) {
      for (const key of [`read_file("${name}")?`, `read_bytes("${name}")?`]) {
        expect(await verify(await signed({}, privateKey, alg), key, "{}", files)).toBe('{ sub: "ana" }');
        expect(await verify(await signed({}, utf8(text)), key, "{}", files)).toMatch(/^err/);
      }
    }
    expect(await verify(await signed({}, other.privateKey, alg), 'read_file("pem")?', "{}", files)).toMatch(/^err/);
  },
);

it.each<[JWTPayload, string, RegExp]>([
  [{ aud: ["app"], iss: "me" }, '{ audience: "app", issuer: "me" }', /^\{ sub: "ana"/],
  [{ exp: 1 }, "{}", /^err.*expired/],
  [{ nbf: 2 ** 33 }, "{}", /^err.*nbf/],
  [{ aud: "other" }, '{ audience: "app" }', /^err.*aud/],
  [{ aud: "other" }, "{}", /^err.*names an audience/],
  [{}, '{ issuer: "me" }', /^err.*iss/],
  [{}, '{ issuer: env("NOT_SET") }', /cannot be null/],
])("judges %j with %s", async (claims, options, outcome) => {
  expect(await verify(await signed(claims), `"${SECRET}"`, options)).toMatch(outcome);
});

it("refuses a token with no signature, another's, or no shape, and an empty key", async () => {
  for (const token of [new UnsecuredJWT({}).encode(), await signed({}, utf8("other")), "a.b", ""]) {
    expect(await verify(token, `"${SECRET}"`)).toMatch(/^err/);
  }
  expect(await verify(await signed({}), '""')).toContain("the key is empty");
});
