import type { Program } from "../../context/program.ts";
import { toFailure } from "../../context/to-failure.ts";
import { DatabaseError } from "../errors.ts";

export const reasonOf = (thrown: unknown): string =>
  thrown instanceof DatabaseError ? thrown.payload : toFailure(thrown).message;

/**
 * Calls `look` every `ms` until the program stops. Only a server polls: scripts and tests have no other processes, and
 * a test can then skip a month at no cost. A failure is logged once, not at each try.
 */
export function keepPolling(program: Program, ms: number, subject: string, look: () => Promise<unknown>): void {
  const { isBesideServer, isMounted } = program.settings;
  if (program.address === null && !isBesideServer && !isMounted) return;
  let isFailing = false;
  const poll = async () => {
    if (program.phase === "stopping") return;
    try {
      await look();
      isFailing = false;
    } catch (thrown) {
      if (!isFailing) program.log(null, `could not look for ${subject}: ${reasonOf(thrown)}`);
      isFailing = true;
    }
    program.host.setTimer(ms, poll, true);
  };
  void poll();
}
