import type { Program } from "../context/program.ts";
import { Databases } from "./databases.ts";
import type { Broadcast, BroadcastListener } from "./driver.ts";
import { DatabaseError } from "./errors.ts";

/** Messages to and from the other processes that share the system database. Null if its engine carries none. */
export function openBroadcast(program: Program, listener: BroadcastListener): Broadcast | null {
  try {
    return program.state(Databases).system().driver.openBroadcast(listener);
  } catch (thrown) {
    if (thrown instanceof DatabaseError) return null;
    throw thrown;
  }
}
