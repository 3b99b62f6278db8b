import type { Host } from "./host.ts";

/** Timers do not follow the calendar's clock when it is set, or while the machine sleeps. So a longer wait is split. */
export const LONGEST_TIMER_MS = 3_600_000;

export const pause = (host: Host, ms: number): Promise<void> => new Promise((resolve) => host.setTimer(ms, resolve));

/** Gives what `work` does, or what `late` does if the clock runs out first. */
export function within<T>(host: Host, ms: number, work: Promise<T>, late: () => T): Promise<T> {
  let cancel = () => {};
  const timeout = new Promise<void>((resolve) => {
    cancel = host.setTimer(ms, resolve);
  });
  return Promise.race([work, timeout.then(late)]).finally(cancel);
}

/** Calls back every `ms`, without keeping the process alive. Gives the function that stops that. */
export function repeat(host: Host, ms: number, callback: () => unknown): () => void {
  const tick = () => {
    cancel = host.setTimer(ms, tick, true);
    callback();
  };
  let cancel = host.setTimer(ms, tick, true);
  return () => cancel();
}
