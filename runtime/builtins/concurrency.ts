import { readWhen } from "../web/concurrency/timetable-text.ts";
import { group } from "./declare.ts";
import { optionalMap } from "./parameters.ts";

const name = {
  type: "str",
  about: "Its name in logs and among servers",
  default: "the function's name, or else one made of its line number",
};

export const CONCURRENCY = group("Jobs and concurrency", [
  {
    name: "parallel",
    parameters: {
      functions: {
        type: "any",
        about: "Functions without parameters, or one list of them",
        rest: true,
        callback: { arguments: [], runs: "once", inList: true },
      },
    },
    result: "list",
    summary: "Runs functions so that their waits overlap, and gives their results in order.",
    waits: "always",
    load: async () => (await import("../web/concurrency/parallel.ts")).parallel,
  },
  {
    name: "schedule",
    parameters: {
      when: {
        type: "str | int",
        about: "An interval, as seconds or a duration, or a cron line",
        checkLiteral: readWhen,
      },
      job: { type: "fn", about: "The function to run", callback: { arguments: [], runs: "later" } },
      options: optionalMap("How the job is known, and whose clocks it follows", {
        name,
        zone: { type: "str", about: 'The time zone of the cron line, such as `"Europe/Oslo"`', default: "UTC" },
      }),
    },
    result: "null",
    summary: "Runs a job at an interval or by a cron line, once among all the servers.",
    where: "top",
    needsSite: true,
    load: async () => (await import("../web/concurrency/schedule.ts")).schedule,
  },
  {
    name: "every",
    parameters: {
      ms: { type: "num", about: "The period in milliseconds, 1 at least" },
      work: { type: "fn", about: "The function to call", callback: { runs: "later" } },
      options: optionalMap("How the job is known", { name }),
    },
    result: "null",
    summary: "Calls a function every so many milliseconds, in each server process or in a component.",
    needsSite: true,
    load: async () => (await import("../web/concurrency/jobs.ts")).every,
  },
]);
