import type { Context } from "../context/context.ts";
import type { Eventually, Response } from "../values/value.ts";
import type { WebRequest } from "./request/request.ts";

/** A part of Quillo that answers paths of its own, such as the MCP endpoint. */
export interface Mount {
  /**
   * Asked about each path under `/_quillo/` or `/.well-known/`, before cross-site protection and routing.
   * Null leaves it to others. What it gives or throws is treated as a route's is.
   */
  handle(ctx: Context, request: WebRequest): Eventually<Response> | null;
  /** Set if `handle` runs before `tenant_from` has. A mount that then needs the tenant calls `findTenant` itself. */
  readonly findsTenant?: true;
  /** May add to the markup of any answer whose body is html. */
  finishPage?(ctx: Context, request: WebRequest, markup: string): Eventually<string>;
}
