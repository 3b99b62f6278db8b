import type { Context } from "../../context/context.ts";
import type { WebRequest } from "../../web/request/request.ts";
import { MCP_PATH } from "../paths.ts";
import { OAuthError } from "./answers.ts";

const originOf = (address: string) => address.split("/", 3).join("/");

/** The query or the form of an OAuth request. */
export class Parameters {
  constructor(
    private readonly request: WebRequest,
    private readonly part: "query" | "form",
  ) {}

  /** An empty one counts as absent. */
  optional(name: string): string | null {
    const [value, repeated] = this.request.all(this.part, name) as string[];
    if (repeated !== undefined) throw new OAuthError("invalid_request", `${name} is given twice`);
    return value || null;
  }

  required(name: string): string {
    const value = this.optional(name);
    if (value === null) throw new OAuthError("invalid_request", `${name} is missing`);
    return value;
  }

  /** Tokens are issued for this MCP endpoint alone. Some clients name it by its origin, and older ones not at all. */
  checkResource(ctx: Context, addresses: readonly string[]): void {
    for (const resource of this.request.all(this.part, "resource") as string[]) {
      const url = ctx.program.host.parseUrl(resource)?.href.replace(/\/$/, "");
      if (!addresses.some((address) => url === address + MCP_PATH || url === address || url === originOf(address))) {
        throw new OAuthError("invalid_target", `the only resource here is ${addresses[0]}${MCP_PATH}`);
      }
    }
  }
}
