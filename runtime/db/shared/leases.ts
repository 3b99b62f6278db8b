import type { Host } from "../../context/host.ts";
import type { Program } from "../../context/program.ts";
import { repeat } from "../../context/timers.ts";
import { toFailure } from "../../context/to-failure.ts";
import { recovering, type Steps, wait } from "../../context/waiting.ts";
import type { Eventually } from "../../values/value.ts";
import type { Keys } from "./keys.ts";

/** A lease is short and often renewed, so that other processes go on soon after its holder has crashed. */
export const LEASE_MS = 15_000;
const RENEW_EVERY_MS = 5000;

/** Calls `renewUntil` with ever later times. Gives the function that stops that. */
export const keepRenewing = (host: Host, renewUntil: (time: number) => unknown): (() => void) =>
  repeat(host, RENEW_EVERY_MS, () => renewUntil(host.now() + LEASE_MS));

/** A lease that cannot be written to lapses, which is no reason to fail the work that it guards. So that is only logged. */
export const writeOrLog = <T>(program: Program, write: () => Eventually<T>) =>
  recovering(write, (thrown) => program.logFailure(null, toFailure(thrown)));

export const leaseKey = (name: string): string => `lease:${name}`;

export interface Lease {
  release(): Eventually<unknown>;
}

/** Null if someone else holds it. It is renewed until it is released. */
export function* takeLease(program: Program, keys: Keys, name: string): Steps<Lease | null> {
  const { host } = program;
  const [ctx, key, holder] = [program.newContext(), leaseKey(name), host.secureToken(8, "hex")];
  if (!(yield* wait(keys.add(ctx, key, holder, host.now() + LEASE_MS)))) return null;
  const holdUntil = (expires: number) =>
    writeOrLog(program, () => keys.update<string>(ctx, key, (value) => (value === holder ? { value, expires } : null)));
  const stopRenewing = keepRenewing(host, holdUntil);
  return {
    release() {
      stopRenewing();
      return holdUntil(0);
    },
  };
}
