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

/** Asks the main thread to take over the signals. It sets `done[0]` to 1 once it has. */
export interface SignalRequest {
  readonly terms: StopTerms;
  readonly done: Int32Array;
}

/** Has the main thread's own messages written as `--log json` does. */
export const reportAsJson = (): void => parentPort?.postMessage("json");

/** Resolves at the first SIGINT or SIGTERM, which from now on no longer ends the process. A second one still does. */
export function stopSignal(terms: StopTerms = {}): Promise<void> {
  if (parentPort) {
    // Wait for the main thread. Otherwise a signal sent right after "listening" is printed could still end the process.
    const done = new Int32Array(new SharedArrayBuffer(4));
    parentPort.postMessage({ terms, done } satisfies SignalRequest);
    Atomics.wait(done, 0, 0);
  }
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
