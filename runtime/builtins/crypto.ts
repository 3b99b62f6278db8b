import type { Context } from "../context/context.ts";
import { equalInConstantTime, HASHES, type HashName } from "../context/host-crypto.ts";
import { type Bytes, toBase64, toHex } from "../values/bytes.ts";
import { fail } from "../values/failure.ts";
import type { Int } from "../values/value.ts";
import { group } from "./declare.ts";
import { oneOf, optionalMap } from "./parameters.ts";

type Data = string | Bytes;

interface DigestOptions {
  readonly hash?: HashName;
  readonly encoding?: "hex" | "base64" | "base64url";
}

function digest({ program: { host } }: Context, data: Data, key: Data | null, options: DigestOptions = {}): string {
  const { hash = "sha256", encoding = "hex" } = options;
  const bytes = host.digest(hash, data, key);
  return encoding === "hex" ? toHex(bytes) : encoding === "base64" ? toBase64(bytes) : host.toBase64Url(bytes);
}

function isEqual({ program: { host } }: Context, a: Data, b: Data): boolean {
  if (typeof a === "string" && typeof b === "string") return equalInConstantTime(a, b);
  return equalInConstantTime(host.toBase64Url(a), host.toBase64Url(b));
}

const data = (about: string) => ({ type: "str | bytes", about });

const options = optionalMap("Which hash to use, and how to write it", {
  hash: { type: oneOf(HASHES), about: "The hash function", default: '`"sha256"`' },
  encoding: { type: '"hex" | "base64" | "base64url"', about: "How the result is written", default: '`"hex"`' },
});

const digests = { result: "str", textOrigin: "url-encoded", pure: true } as const;

export const CRYPTO = group({ group: "Hashes, tokens and passwords", where: "server" }, [
  {
    name: "crypto.sha256",
    parameters: { data: data("What to digest") },
    summary: "Gives the SHA-256 digest of a text or of bytes, in hex.",
    ...digests,
    run: (ctx, data: Data) =>
      typeof data === "string" ? ctx.program.host.sha256(data, "hex") : digest(ctx, data, null),
  },
  {
    name: "crypto.hash",
    parameters: { data: data("What to digest"), options },
    summary: "Gives a digest by SHA-2, SHA-1 or MD5, in hex or base64.",
    ...digests,
    run: (ctx, data: Data, options?: DigestOptions) => digest(ctx, data, null, options),
  },
  {
    name: "crypto.hmac",
    parameters: { key: data("The secret"), message: data("What to sign"), options },
    summary: "Signs a message with a key by HMAC.",
    ...digests,
    run: (ctx, key: Data, message: Data, options?: DigestOptions) => digest(ctx, message, key, options),
  },
  {
    name: "crypto.equal",
    parameters: { a: data("One secret"), b: data("The other") },
    result: "bool",
    givesVerdict: true,
    summary: "Compares two secrets in a time that does not reveal where they differ.",
    pure: true,
    run: isEqual,
  },
  {
    name: "crypto.token",
    parameters: { size: { type: "int?", about: "The number of random bytes, from 1 to 1024", default: "`32`" } },
    result: "str",
    summary: "Makes a secret that cannot be guessed and is safe in a URL.",
    effects: ["random"],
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
    load: async () => (await import("./std/passwords.ts")).hashPassword,
  },
  {
    name: "crypto.verify_password",
    parameters: {
      password: { type: "str", about: "The password as it was typed" },
      hash: { type: "any", about: "What `crypto.hash_password` gave" },
    },
    result: "bool",
    givesVerdict: true,
    summary: "Tells whether a password is the one that a stored hash was made from.",
    pure: true,
    waits: "always",
    load: async () => (await import("./std/passwords.ts")).verifyPassword,
  },
]);
