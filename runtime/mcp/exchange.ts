import type { Context } from "../context/context.ts";
import type { WebRequest } from "../web/request/request.ts";
import type { Caller } from "./caller.ts";
import type { Client } from "./client.ts";

/** One request on its way through the door, whichever transport brought it. */
export class Exchange {
  cancelled = false;
  /** How to stop what it is doing now. */
  onCancel: (() => void) | null = null;

  constructor(
    /** It has the caller's session and tenant. */
    readonly ctx: Context,
    readonly caller: Caller,
    readonly client: Client,
  ) {}

  get request(): WebRequest {
    return this.ctx.request as WebRequest;
  }

  cancel(): void {
    this.cancelled = true;
    this.onCancel?.();
  }
}
