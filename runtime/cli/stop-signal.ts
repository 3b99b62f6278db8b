import { parentPort } from "node:worker_threads";

/** Resolves at the first SIGINT or SIGTERM, which from now on no longer ends the process. A second one still does. */
export function stopSignal(): Promise<void> {
  parentPort?.postMessage("pass signals on");
  return new Promise((resolve) => parentPort?.once("message", () => resolve()));
}
