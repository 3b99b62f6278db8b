import { TRANSACTION_OPTIONS } from "../db/transaction-options.ts";
import { group } from "./declare.ts";
import { optionalMap } from "./parameters.ts";

const code = () => import("./std/queued-jobs.ts");

const id = { type: "str", about: "The `id` that `dead_jobs` gave" };

export const BACKGROUND = group({ group: "Jobs and concurrency", effects: ["db"], waits: "always", where: "server" }, [
  {
    name: "enqueue",
    parameters: {
      job: { type: "fn", about: "A function declared with `fn` at a file's top level", callback: { runs: "later" } },
      arguments: { type: "list?", about: "Data to call it with", default: "none" },
      options: optionalMap("When and how often it is tried", {
        after: { type: "num | str", duration: true, about: "How long to wait before the first try" },
        at: { type: "str | int", about: "When to make the first try, as a date with its time, or ms since 1970" },
        retries: { type: "int", range: [0, 1000], about: "How many more tries may follow the first", default: "20" },
        key: {
          type: "str | int",
          about: "While a job of this function with this key is waiting or running, no other is added",
        },
      }),
    },
    result: "null",
    summary: "Saves a call to be made in the background, at least once, and again if it fails.",
    changes: "maybe",
    load: async () => (await code()).enqueue,
    savesCallback: true,
    attach: async (program) => (await code()).openQueue(program),
  },
  {
    name: "dead_jobs",
    parameters: {
      options: optionalMap("How many to give", {
        limit: { type: "int", range: [1, 10_000], about: "The most jobs in the list", default: "100" },
      }),
    },
    result: "list",
    summary: "Lists the queued jobs that have used up their retries, the latest first.",
    load: async () => (await code()).deadJobs,
  },
  {
    name: "retry_job",
    parameters: { id },
    result: "bool",
    summary: "Puts a dead job back in the queue, with all its retries.",
    changes: "maybe",
    load: async () => (await code()).retryJob,
  },
  {
    name: "discard_job",
    parameters: { id },
    result: "bool",
    summary: "Removes a dead job for good.",
    changes: "maybe",
    load: async () => (await code()).discardJob,
  },
  {
    name: "idempotent",
    parameters: {
      options: {
        type: "map | fn",
        about: "Options, or the function if there are none",
        callback: { arguments: [], runs: "once" },
        options: {
          key: {
            type: "str | int",
            about: "What marks repeats of one request, such as a webhook's event id",
            default: "the header `Idempotency-Key`, else the form's field `idempotency_key`",
          },
          required: { type: "bool", about: "Answers 400 to a request without a key", default: "`false`" },
          keep: { type: "num | str", duration: true, about: "How long the answer is kept", default: "a day" },
          isolation: TRANSACTION_OPTIONS.isolation,
        },
      },
      work: {
        type: "fn",
        about: "The function, after the options",
        optional: true,
        callback: { arguments: [], runs: "once" },
      },
    },
    result: "any",
    summary: "Runs a function in a transaction once for each key, and gives a repeated request the first answer.",
    changes: "maybe",
    load: async () => (await import("../web/idempotency/idempotent.ts")).idempotent,
  },
]);
