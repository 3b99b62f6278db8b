import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { equalInConstantTime } from "../../runtime/context/host-crypto.ts";
import { createSharedCryptoHost } from "../../runtime/hosts/common/crypto-host.ts";
import { Failure } from "../../runtime/values/failure.ts";
import { builtins, host, SEEDED } from "./builtins.ts";

const shared = createSharedCryptoHost(randomBytes);
const [verify] = await builtins("crypto.verify_password");
const CHEAP = { salt: "c2FsdC1vZi10aGUtc2Vh", memoryKib: 16, passes: 1, lanes: 2, hashBytes: 20 };

test("both hosts hash and encode alike", () => {
  const agree = (text: string, key: string, encoded: string) => {
    const results = [host, shared].map((one) => [
      one.sha256(text, "hex"),
      one.hmacSha256(key, text, "base64url"),
      one.toBase64Url(text),
      one.base64UrlToText(one.toBase64Url(one.encodeUtf8(`\ufeff${text}`))),
      one.base64UrlToText(encoded),
    ]);
    expect(results[0]).toEqual(results[1]);
    expect(results[0][3]).toBe(`\ufeff${text}`);
    expect([equalInConstantTime(text, key), equalInConstantTime(text, text)]).toEqual([text === key, true]);
  };
  const text = fc.string({ unit: "binary" });
  fc.assert(fc.property(text, text, fc.string({ unit: fc.constantFrom(..."Aw9-_+/= ") }), agree), SEEDED);
});

test("both hosts make the same Argon2id hash, which verifies by its own costs", async () => {
  const hash = await host.argon2id("pässword", CHEAP);
  expect(await shared.argon2id("pässword", CHEAP)).toBe(hash);
  const stored = `$argon2id$v=19$m=16,t=1,p=2$${CHEAP.salt}$${hash.replaceAll("-", "+").replaceAll("_", "/")}`;
  expect(await verify("pässword", stored)).toBe(true);
  const forged = ["m=999999999,t=1,p=2", "m=16,t=999999999,p=2", "m=16,t=0,p=2", "m=8,t=1,p=2", "m=16,t=1,p=0"];
  for (const costs of forged) expect(await verify("pässword", stored.replace("m=16,t=1,p=2", costs))).toBe(false);
});

test("hashes past the queue's end fail, and the queue then drains", async () => {
  const results = await Promise.allSettled(Array.from({ length: 1100 }, () => host.argon2id("x", CHEAP)));
  const refused = results.filter((result) => result.status === "rejected");
  expect(results.length - refused.length).toBeGreaterThan(1024);
  expect(refused.at(-1)?.reason).toBeInstanceOf(Failure);
  expect(await host.argon2id("x", CHEAP)).toHaveLength(27);
});

test("tokens never repeat as the pool of bytes is refilled", () => {
  expect(new Set(Array.from({ length: 2000 }, () => host.secureToken(12, "hex"))).size).toBe(2000);
});
