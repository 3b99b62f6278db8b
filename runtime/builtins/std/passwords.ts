import type { Context } from "../../context/context.ts";
import { type Argon2Settings, equalInConstantTime } from "../../context/host-crypto.ts";
import type { Value } from "../../values/value.ts";

const COSTS = { memoryKib: 19_456, passes: 2, lanes: 1, hashBytes: 32 };
const SALT_BYTES = 16;

/** A stored hash names its own costs. These bounds, far above real use, keep a forged one from taking the machine. */
const MAX_MEMORY_KIB = 2 * 1024 * 1024;
const MAX_WORK = 8 * MAX_MEMORY_KIB;
const MAX_LANES = 255;

const STORED = /^\$argon2id\$v=19\$m=(\d{1,9}),t=(\d{1,9}),p=(\d{1,3})\$([A-Za-z\d+/]{11,342})\$([A-Za-z\d+/]{6,342})$/;

const toBase64 = (base64Url: string) => base64Url.replaceAll("-", "+").replaceAll("_", "/");

export async function hashPassword({ program: { host } }: Context, password: string): Promise<string> {
  const salt = host.secureToken(SALT_BYTES, "base64url");
  const hash = await host.argon2id(password, { ...COSTS, salt });
  return `$argon2id$v=19$m=${COSTS.memoryKib},t=${COSTS.passes},p=${COSTS.lanes}$${toBase64(salt)}$${toBase64(hash)}`;
}

function readStored(stored: Value): { settings: Argon2Settings; hash: string } | null {
  const parts = typeof stored === "string" ? STORED.exec(stored) : null;
  if (!parts) return null;
  const [memoryKib, passes, lanes] = parts.slice(1, 4).map(Number);
  const [salt, hash] = parts.slice(4);
  const isSound = passes >= 1 && lanes >= 1 && memoryKib >= 8 * lanes && salt.length % 4 !== 1;
  if (!isSound || lanes > MAX_LANES || memoryKib > MAX_MEMORY_KIB || memoryKib * passes > MAX_WORK) return null;
  return { settings: { salt, memoryKib, passes, lanes, hashBytes: Math.floor((hash.length * 3) / 4) }, hash };
}

/** Hashes even when nothing can match, so that the time taken does not tell whether an account exists. */
export async function verifyPassword(
  { program: { host } }: Context,
  password: string,
  stored: Value,
): Promise<boolean> {
  const known = readStored(stored);
  const hash = await host.argon2id(password, known?.settings ?? { ...COSTS, salt: "A".repeat(22) });
  return known !== null && equalInConstantTime(toBase64(hash), known.hash);
}
