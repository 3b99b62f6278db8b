import { group } from "./declare.ts";

export const CONCURRENCY = group("Concurrency", [
  {
    name: "parallel",
    signature: "(any...) -> list",
    summary: "Runs functions so that their waits overlap, and gives their results in order.",
    waits: "always",
    load: async () => (await import("../web/concurrency/parallel.ts")).parallel,
  },
  {
    name: "schedule",
    signature: "(str | int, fn, map | null=) -> null",
    summary: "Runs a job at an interval or by a cron line, once among all the servers.",
    where: "top",
    keepsCallback: true,
    needsSite: true,
    load: async () => (await import("../web/concurrency/schedule.ts")).schedule,
  },
  {
    name: "every",
    signature: "(num, fn, map | null=) -> null",
    summary: "Calls a function every so many milliseconds, in each server process or in a component.",
    keepsCallback: true,
    needsSite: true,
    load: async () => (await import("../web/concurrency/jobs.ts")).every,
  },
]);
