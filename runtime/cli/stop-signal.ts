import { parentPort } from "node:worker_threads";

/** The main thread sees to these, since a program that computes without end would hold up this one's timers. */
export interface StopTerms {
  /** The process ends this long after the signal, whatever it is doing. */
  readonly withinMs?: number;
  /** It also ends when the process that started it has. */
  readonly withParent?: boolean;
}

/** Resolves at the first SIGINT or SIGTERM, which from now on no longer ends the process. A second one still does. */
export function stopSignal(terms: StopTerms = {}): Promise<void> {
  parentPort?.postMessage(terms);
  return new Promise((resolve) => parentPort?.once("message", () => resolve()));
}
