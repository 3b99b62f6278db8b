import { runInWorkers } from "../../dist/sandbox/refcheck.js";

const WORKER = new URL("../../dist/sandbox/node-worker.js", import.meta.url);

/** The outcome of each example, in order. `host` is "sandbox" or "node". */
export const runExamples = (examples, host) => runInWorkers(examples, WORKER, { host });
