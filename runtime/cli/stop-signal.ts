import { parentPort } from "node:worker_threads";

/**
 * How the process is to stop. The main thread enforces this, since an endless loop in the program would block the
 * worker's timers.
 */
export interface StopTerms {
  /** The process ends this long after the signal, whatever it is doing. */
  readonly withinMs?: number;
  /** It also ends when the process that started it has. */
  readonly withParent?: boolean;
  /** SIGHUP is passed on to `onRestartSignal`, unless it means that the terminal has closed. */
  readonly restarts?: boolean;
}

/** Has the main thread's own messages written as `--log json` does. */
export const reportAsJson = (): void => parentPort?.postMessage("json");

/** Resolves at the first SIGINT or SIGTERM, which from now on no longer ends the process. A second one still does. */
export function stopSignal(terms: StopTerms = {}): Promise<void> {
  parentPort?.postMessage(terms);
  return new Promise((resolve) => parentPort?.on("message", (signal) => signal === "stop" && resolve()));
}

/** One restart runs at a time. Signals that come during it lead to one more. */
export function onRestartSignal(restart: () => Promise<void>): void {
  let last = Promise.resolve();
  let isDue = false;
  parentPort?.on("message", (signal) => {
    if (signal !== "restart" || isDue) return;
    isDue = true;
    last = last.then(() => {
      isDue = false;
      return restart();
    });
  });
}
