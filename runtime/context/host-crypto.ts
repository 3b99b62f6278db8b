/** Hex is lower-case, and base64url has no padding. */
export type ByteEncoding = "hex" | "base64url";

export interface Argon2Settings {
  /** In base64url. */
  readonly salt: string;
  readonly memoryKib: number;
  readonly passes: number;
  readonly lanes: number;
  readonly hashBytes: number;
}

export const HASHES = ["sha256", "sha384", "sha512", "sha1", "md5"] as const;
export type HashName = (typeof HASHES)[number];

/** Text is always taken as UTF-8. */
export interface CryptoHost {
  sha256(text: string, encoding: ByteEncoding): string;
  hmacSha256(key: string, message: string, encoding: ByteEncoding): string;
  /** The hash of the data or, with a key, its HMAC. */
  digest(hash: HashName, data: string | Uint8Array, key: string | Uint8Array | null): Uint8Array;
  /** Encodes this many random bytes from a secure source, 1,024 at most. */
  secureToken(bytes: number, encoding: ByteEncoding): string;
  /** The Argon2id hash in base64url, made off the serving thread. Fails when too many are waiting. */
  argon2id(password: string, settings: Argon2Settings): Promise<string>;
  encodeUtf8(text: string): Uint8Array;
  /** Bad bytes become U+FFFD. A byte order mark is kept. */
  decodeUtf8(bytes: Uint8Array): string;
  /** Strict: it tells when the charset is unknown, or the bytes are not text in it. A byte order mark is dropped. */
  decodeText(bytes: Uint8Array, charset: string): string | { readonly problem: "charset" | "bytes" };
  /** Of bytes, or of a text. */
  toBase64Url(data: Uint8Array | string): string;
  /** Takes base64 too, padded or not. Null if it is neither. */
  base64UrlToBytes(encoded: string): Uint8Array | null;
  base64UrlToText(encoded: string): string | null;
}

export const isBase64 = (text: string): boolean =>
  /^[\w+/-]*={0,2}$/.test(text) && (text.endsWith("=") ? text.length % 4 === 0 : text.length % 4 !== 1);

/**
 * Compares two texts in a time that depends only on the length of `given`, so that timing reveals nothing of the
 * secret.
 */
export function equalInConstantTime(given: string, secret: string): boolean {
  const other = given.length === secret.length ? secret : given;
  let difference = given.length ^ secret.length;
  for (let index = 0; index < given.length; index++) difference |= given.charCodeAt(index) ^ other.charCodeAt(index);
  return difference === 0;
}
