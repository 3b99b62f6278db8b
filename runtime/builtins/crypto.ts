import { equalInConstantTime } from "../context/host-crypto.ts";
import { fail } from "../values/failure.ts";
import type { Int } from "../values/value.ts";
import { group } from "./declare.ts";

export const CRYPTO = group("Hashes, tokens and passwords", [
  {
    name: "crypto.sha256",
    parameters: { data: { type: "str", about: "What to digest" } },
    result: "str",
    summary: "Gives the SHA-256 digest of a text, in hex.",
    textOrigin: "url-encoded",
    pure: true,
    where: "server",
    run: (ctx, text: string) => ctx.program.host.sha256(text, "hex"),
  },
  {
    name: "crypto.hmac",
    parameters: { key: { type: "str", about: "The secret" }, message: { type: "str", about: "What to sign" } },
    result: "str",
    summary: "Signs a message with a key by HMAC-SHA256, in hex.",
    textOrigin: "url-encoded",
    pure: true,
    where: "server",
    run: (ctx, key: string, message: string) => ctx.program.host.hmacSha256(key, message, "hex"),
  },
  {
    name: "crypto.equal",
    parameters: { a: { type: "str", about: "One secret" }, b: { type: "str", about: "The other" } },
    result: "bool",
    summary: "Compares two secrets in a time that does not reveal where they differ.",
    pure: true,
    where: "server",
    run: (_, a: string, b: string) => equalInConstantTime(a, b),
  },
  {
    name: "crypto.token",
    parameters: { size: { type: "int?", about: "The number of random bytes, from 1 to 1024", default: "`32`" } },
    result: "str",
    summary: "Makes a secret that cannot be guessed and is safe in a URL.",
    effects: ["random"],
    where: "server",
    run: (ctx, given?: Int | null) => {
      const bytes = given ?? 32;
      if (bytes < 1 || bytes > 1024) fail(`the number of bytes must be from 1 to 1024, not ${bytes}`);
      return ctx.program.host.secureToken(Number(bytes), "base64url");
    },
  },
  {
    name: "crypto.hash_password",
    parameters: { password: { type: "str", about: "The password as it was typed" } },
    result: "str",
    summary: "Hashes a password with Argon2id and a fresh salt, for storing.",
    effects: ["random"],
    waits: "always",
    where: "server",
    load: async () => (await import("./std/passwords.ts")).hashPassword,
  },
  {
    name: "crypto.verify_password",
    parameters: {
      password: { type: "str", about: "The password as it was typed" },
      hash: { type: "any", about: "What `crypto.hash_password` gave" },
    },
    result: "bool",
    summary: "Tells whether a password is the one that a stored hash was made from.",
    pure: true,
    waits: "always",
    where: "server",
    load: async () => (await import("./std/passwords.ts")).verifyPassword,
  },
]);
