import type { Context } from "../context/context.ts";
import type { Host } from "../context/host.ts";
import type { Program } from "../context/program.ts";
import { Exit } from "../context/signals.ts";
import { pause } from "../context/timers.ts";
import { fail } from "../values/failure.ts";
import { float, int, toNumber } from "../values/numbers.ts";
import { nestedText } from "../values/print.ts";
import type { Float, Int, Value } from "../values/value.ts";
import { group } from "./declare.ts";

/**
 * A timer may fire just before the clock has reached its time, so sleep again briefly. The tries are limited, in case
 * the clock was set back.
 */
async function sleep(host: Host, ms: number): Promise<null> {
  const until = host.now() + ms;
  await pause(host, ms);
  for (let tries = 0; tries < 3 && host.now() < until; tries++) await pause(host, 1);
  return null;
}

function randomInt(host: Host, least: Int, most: Int): Int {
  if (least > most) fail(`the first end, ${least}, is greater than the second, ${most}`);
  if (typeof least === "number" && typeof most === "number" && most - least < 2 ** 32) {
    return least + Math.floor(host.random() * (most - least + 1));
  }
  // Draw 128 bits, so that taking the remainder has no measurable bias.
  let bits = 0n;
  for (let part = 0; part < 4; part++) bits = (bits << 32n) + BigInt(Math.floor(host.random() * 2 ** 32));
  return int(BigInt(least) + (bits % (BigInt(most) - BigInt(least) + 1n)));
}

function uuid(host: Host): string {
  const hex = host.secureToken(16, "hex");
  const variant = "89ab"[Number.parseInt(hex[16], 16) & 3];
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20)}`;
}

export const CLOCK = group("Dates and time", [
  {
    name: "now",
    parameters: {},
    result: "int",
    summary: "Gives the milliseconds since the start of 1970 in UTC.",
    effects: ["time"],
    exactResult: true,
    run: (ctx) => ctx.program.host.now(),
  },
  {
    name: "sleep",
    parameters: { ms: { type: "num", about: "How long, in milliseconds" } },
    result: "null",
    summary: "Waits for so many milliseconds, while other requests go on.",
    effects: ["time"],
    waits: "always",
    where: "server",
    run: (ctx, ms: Int | Float) =>
      toNumber(ms) >= 0 && ms !== Infinity
        ? sleep(ctx.program.host, Math.floor(toNumber(ms)))
        : fail(`the milliseconds must be finite and not negative, but are ${nestedText(ms)}`),
  },
]);

export const RANDOM = group("Random numbers and ids", [
  {
    name: "random",
    parameters: {},
    result: "float",
    summary: "Gives a random float from 0 up to 1, not fit for secrets.",
    effects: ["random"],
    exactResult: true,
    run: (ctx) => float(ctx.program.host.random()),
  },
  {
    name: "random_int",
    parameters: {
      least: { type: "int", about: "The lowest result" },
      most: { type: "int", about: "The highest result" },
    },
    result: "int",
    summary: "Gives a random int between two ends, both included.",
    effects: ["random"],
    exactResult: true,
    run: (ctx, least: Int, most: Int) => randomInt(ctx.program.host, least, most),
  },
  {
    name: "uuid",
    parameters: {},
    result: "str",
    summary: "Gives a random version 4 UUID.",
    effects: ["random"],
    run: (ctx) => uuid(ctx.program.host),
  },
]);

const serves = ({ phase, needsServer, definitions: { routes, endpoints } }: Program) =>
  phase !== "loading" || needsServer || routes.length + endpoints.length > 0;

function inputOf({ program }: Context) {
  if (serves(program)) fail("standard input is for scripts, and this program serves");
  return program.host.input;
}

const readsInput = { parameters: {}, effects: ["env"], waits: "always", where: "server" } as const;

export const PROCESS = group("Scripts and environment", [
  {
    name: "env",
    parameters: {
      name: { type: "str", about: "The variable's name" },
      default: { type: "any", about: "What to give if it is not set", default: "`null`" },
    },
    result: "any",
    summary: "Reads an environment variable, or a line of the `.env` file.",
    effects: ["env"],
    where: "server",
    run: (ctx, name: string, fallback: Value = null) => ctx.program.host.env(name) ?? fallback,
  },
  {
    name: "args",
    parameters: {},
    result: "list<str>",
    summary: "Lists the words that follow `--` on the command line.",
    effects: ["env"],
    where: "server",
    run: (ctx) => ctx.program.host.args,
  },
  {
    name: "stdin",
    ...readsInput,
    result: "str",
    summary: "Reads all of a script's standard input as text.",
    run: (ctx) => inputOf(ctx)?.readAll() ?? "",
  },
  {
    name: "read_line",
    ...readsInput,
    result: "str?",
    summary: "Reads the next line of a script's standard input, or gives null at its end.",
    run: (ctx) => inputOf(ctx)?.readLine() ?? null,
  },
  {
    name: "exit",
    parameters: { status: { type: "int", about: "From 0, for success, to 255", default: "`0`" } },
    result: "null",
    summary: "Ends a script at once, with an exit status.",
    effects: ["env"],
    where: "server",
    changes: "maybe",
    neverReturns: true,
    run: ({ program }, status: Int = 0) => {
      if (status < 0 || status > 255) fail(`the status must be from 0 to 255, not ${status}`);
      if (serves(program)) fail("a program that serves cannot end itself");
      throw new Exit(Number(status));
    },
  },
]);
