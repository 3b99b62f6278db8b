import { setImmediate } from "node:timers/promises";
import { onTestFinished } from "vitest";
import type { Host } from "../../runtime/context/host.ts";
import type { Settings } from "../../runtime/context/program.ts";
import { createNodeHost } from "../../runtime/hosts/node/host.ts";
import { load } from "../../runtime/program.ts";
import { Clock } from "../../runtime/testing/clock.ts";
import { folderWith } from "../web/support.ts";

/** It starts on Friday 2027-01-15 at 09:30 UTC. */
export const newClock = () => new Clock(Date.UTC(2027, 0, 15, 9, 30), () => setImmediate());

interface Options {
  /** One that another copy of the program is already using. */
  folder?: string;
  clock?: Clock;
  settings?: Partial<Settings>;
  adjust?: (host: Host) => void;
}

/** Runs a program's top level and starts it, in this process. It is stopped when the test ends. */
export async function loaded(source: string, options: Options = {}) {
  const { folder = folderWith({ "main.qwe": source }), clock, settings, adjust } = options;
  const printed: string[] = [];
  const logged: string[] = [];
  const host = createNodeHost({ folder });
  host.print = (line) => void printed.push(line);
  host.log = (line) => void logged.push(line);
  if (clock) {
    host.now = host.monotonic = () => clock.now;
    host.setTimer = (ms, callback, background) => clock.setTimer(ms, callback, background);
    // The clock would move on before a shared commit had been made.
    Object.assign(host.sqlite, { afterThisTurn: undefined });
  }
  adjust?.(host);
  const loading = () => load(host, { main: "main.qwe", check: false, settings });
  const program = await (clock ? clock.finish(loading) : loading());
  onTestFinished(() => (clock ? clock.finish(() => program.stop()) : program.stop()));
  await program.start();
  return { program, folder, printed, logged };
}
