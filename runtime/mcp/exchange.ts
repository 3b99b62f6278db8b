import type { Context } from "../context/context.ts";
import type { Steps } from "../context/waiting.ts";
import type { Value } from "../values/value.ts";
import type { WebRequest } from "../web/request/request.ts";
import type { Caller } from "./caller.ts";
import type { Client } from "./client.ts";
import type { RequestId } from "./json-rpc.ts";
import type { Progress } from "./progress.ts";

/** The answer that the server is waiting for, after it has asked a handshake client a question. */
export interface ExpectedAnswer {
  /** The id to give the server's request. */
  readonly id: string;
  /** Null if no answer came: the time ran out, the call was cancelled, or the server is stopping. */
  readonly delivery: Promise<{ readonly response: Value } | null>;
}

/** What a request needs from its transport, HTTP or stdio. */
export interface Channel {
  /** Sends a message ahead of the response. Over HTTP, that turns the response into an event stream. */
  send(json: string): void;
  expectAnswer(exchange: Exchange): ExpectedAnswer;
  /** The same sender, in a fresh context and authenticated anew. Null once their token or session has ended. */
  renew(exchange: Exchange): Steps<Exchange | null>;
  /** Adds a resource to the handshake session's subscriptions, with the digest of what it holds. Null removes it. */
  setSubscription(exchange: Exchange, uri: string, digest: string | null): Steps<void>;
}

/** One request while it is being answered, whichever transport brought it. */
export class Exchange {
  cancelled = false;
  /** How to stop what it is doing now. */
  onCancel: (() => void) | null = null;
  /** Set if the client asked to be told of progress. */
  progress: Progress | null = null;

  constructor(
    /** It has the caller's session and tenant. */
    readonly ctx: Context,
    readonly caller: Caller,
    readonly client: Client,
    readonly channel: Channel,
    readonly id: RequestId,
  ) {}

  get request(): WebRequest {
    return this.ctx.request as WebRequest;
  }

  cancel(): void {
    this.cancelled = true;
    this.onCancel?.();
  }
}

/** The part of an `Exchange` that guards need. */
export type Sender = Pick<Exchange, "ctx" | "caller" | "client">;
