import { availableParallelism } from "node:os";
import { hashRaw } from "@node-rs/argon2";
import type { Argon2Settings } from "../../context/host-crypto.ts";
import { fail } from "../../values/failure.ts";

/** Hashes run on Node's thread pool, and leave one of its threads for files and name look-ups. */
const MAX_RUNNING = Math.max(1, Math.min(availableParallelism(), (Number(process.env.UV_THREADPOOL_SIZE) || 4) - 1));
const MAX_WAITING = 1024;

const waiting: (() => void)[] = [];
let running = 0;

export async function argon2id(password: string, settings: Argon2Settings): Promise<string> {
  if (running < MAX_RUNNING) running++;
  else if (waiting.length < MAX_WAITING) await new Promise<void>((start) => waiting.push(start));
  else fail(`over ${MAX_WAITING} password hashes are waiting`);
  try {
    const digest = await hashRaw(password, {
      salt: Buffer.from(settings.salt, "base64url"),
      memoryCost: settings.memoryKib,
      timeCost: settings.passes,
      parallelism: settings.lanes,
      outputLen: settings.hashBytes,
    });
    return digest.toString("base64url");
  } finally {
    const startNext = waiting.shift();
    if (startNext) startNext();
    else running--;
  }
}
