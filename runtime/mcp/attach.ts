import type { Program } from "../context/program.ts";
import { HttpDoor } from "./http/door.ts";
import { DoorSettings } from "./settings.ts";
import { endTokensWithSessions } from "./tokens/ending.ts";

/** Readies a program that has tools, before its top level runs. No other program loads the door's code. */
export function attachDoor(program: Program): void {
  program.state(DoorSettings).mount = new HttpDoor(program);
  endTokensWithSessions(program);
}
