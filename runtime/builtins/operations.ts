import type { Level } from "../context/log-lines.ts";
import { group } from "./declare.ts";

const logLine = (level: Level, summary: string) =>
  ({
    name: `log.${level}`,
    parameters: {
      message: { type: "any", about: "What happened, in words that stay the same each time" },
      fields: {
        type: "any",
        about: "A map of details. Any other value, such as an error, is the field `detail`",
        optional: true,
      },
    },
    result: "null",
    summary,
    reports: true,
    where: "server",
    load: async () => (await import("../web/operations/program-log.ts")).logAt(level),
  }) as const;

export const OPERATIONS = group("Logging and monitoring", [
  logLine("info", "Writes a line to the log, with the request's id and any fields."),
  logLine("warn", "Logs something that went wrong but was dealt with."),
  logLine("error", "Logs something that went wrong and needs a person."),
  {
    name: "on_failure",
    parameters: {
      hook: { type: "fn", about: "Gets a report of the failure", callback: { arguments: ["any"], runs: "later" } },
    },
    result: "null",
    summary: "Runs a function for each failure of a request, tool or job, to pass it on to an error tracker.",
    where: "top",
    load: async () => (await import("../web/operations/failure-hooks.ts")).onFailure,
  },
  {
    name: "ready",
    parameters: {
      name: { type: "str", about: "What the answer of `/_quillo/ready` calls the check" },
      check: {
        type: "fn",
        about: "Gives `false` or an error, or fails, when the server should get no traffic",
        callback: { arguments: [], runs: "later" },
      },
    },
    result: "null",
    summary: "Adds a check to `/_quillo/ready`, which tells a load balancer whether to send requests here.",
    where: "top",
    load: async () => (await import("../web/operations/readiness.ts")).ready,
  },
]);
