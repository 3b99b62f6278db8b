import type { Program } from "../context/program.ts";

/** The `attach` of each builtin that reads `program.mcp`. A program with no tools may name one, as a script that revokes tokens does. */
export async function attachMcp(program: Program): Promise<void> {
  (await import("../mcp/services.ts")).attachMcp(program);
}
