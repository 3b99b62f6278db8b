import { randomBytes } from "node:crypto";
import { basename } from "node:path";
import { isMcpEndpoint } from "../context/definitions.ts";
import type { Program } from "../context/program.ts";
import { isLoopback } from "../hosts/node/loopback.ts";
import { writeError } from "../hosts/node/output.ts";
import { MCP_PATH } from "../mcp/paths.ts";

/** Under `--watch`, the token for trying the MCP endpoint. One lasts through every reload. */
export class WatchToken {
  private isShown = false;

  private constructor(
    readonly text: string,
    private readonly folder: string,
  ) {}

  /** Null unless the server can be reached from this machine alone. */
  static for(address: string, folder: string): WatchToken | null {
    return isLoopback(address) ? new WatchToken(`qmcp_${randomBytes(32).toString("base64url")}`, folder) : null;
  }

  /** Prints it when the first version that has a tool starts. */
  showWith(program: Program): void {
    if (this.isShown || !program.definitions.endpoints.some(isMcpEndpoint)) return;
    program.onStart(() => {
      this.isShown = true;
      // The line is pasted into a shell, so the name must need no quoting.
      const name =
        basename(this.folder)
          .replace(/[^\w-]+/g, "-")
          .replace(/^-+|-+$/g, "") || "quillo";
      const command = `claude mcp add --transport http ${name} ${program.address}${MCP_PATH}`;
      const header = `--header "Authorization: Bearer ${this.text}"`;
      // A program with OAuth has accounts, so its tools are likely to turn away the token, which stands for no one.
      const advice = program.mcp.oauth?.isLocal
        ? `To try the tools from Claude Code, run this, then /mcp there to sign in:\n  ${command}\nTo call them with no one signed in, add ${header}\n`
        : `To try the tools from Claude Code, with no one signed in:\n  ${command} ${header}\n`;
      writeError(advice, "info");
    });
  }
}
