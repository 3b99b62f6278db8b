import type { Program } from "../context/program.ts";
import { HttpTransport } from "./http/transport.ts";
import { McpSettings } from "./settings.ts";
import { endTokensWithSessions } from "./tokens/ending.ts";

/** Readies a program that has a `fn mcp`, before its top level runs. No other program loads the MCP endpoint's code. */
export function attachMcp(program: Program): void {
  program.state(McpSettings).mount = new HttpTransport(program);
  endTokensWithSessions(program);
}
