import type { Host } from "../context/host.ts";

/** A server renews its hold on work that it alone may do, so that the others go on soon after it has crashed. */
export const HOLD_MS = 15_000;
const RENEW_EVERY_MS = 5000;

/** Calls `holdUntil` with ever later times. Gives the function that stops that. */
export function keepHolding(host: Host, holdUntil: (time: number) => unknown): () => void {
  const renew = () => {
    cancel = host.setTimer(RENEW_EVERY_MS, renew, true);
    holdUntil(host.now() + HOLD_MS);
  };
  let cancel = host.setTimer(RENEW_EVERY_MS, renew, true);
  return () => cancel();
}
