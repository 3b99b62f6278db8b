import type { Context } from "../context/context.ts";
import type { Steps } from "../context/waiting.ts";
import type { Eventually, Fn, Response } from "../values/value.ts";
import type { Mount } from "../web/mount.ts";
import type { WebRequest } from "../web/request/request.ts";

/** What the HTTP transport needs of `mcp_oauth`, whose code is loaded only for a program that calls it. */
export interface AuthorizationServer {
  /** Whether it was given no public address, and so serves the clients of this machine. */
  readonly isLocal: boolean;
  /** Null for a path that is not its own. */
  handle(ctx: Context, request: WebRequest, path: string): Eventually<Response> | null;
  /** What the MCP endpoint's 401 points to. Null where OAuth is not served. */
  resourceMetadataUrl(ctx: Context, request: WebRequest): Steps<string | null>;
}

/** A program's MCP endpoint, and what its top level has said about it. */
export class McpSettings {
  /** Null if the program has no `fn mcp`. */
  mount: Mount | null = null;
  oauth: AuthorizationServer | null = null;
  readonly guards: Fn[] = [];
  readonly auditors: Fn[] = [];
}
