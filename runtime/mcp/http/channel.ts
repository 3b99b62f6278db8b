import type { Program } from "../../context/program.ts";
import type { Steps } from "../../context/waiting.ts";
import { requestContext, type WebRequest } from "../../web/request/request.ts";
import { type Channel, Exchange, type ExpectedAnswer } from "../exchange.ts";
import { INVALID_REQUEST, RpcError } from "../json-rpc.ts";
import { authenticate } from "./authenticate.ts";
import { EventStream } from "./event-stream.ts";

/** The way back to the client of one HTTP request. */
export class HttpChannel implements Channel {
  /** Made when a message is first sent ahead of the response. */
  stream: EventStream | null = null;
  onStreamOpened: (() => void) | null = null;

  constructor(
    private readonly program: Program,
    private readonly request: WebRequest,
    /** False in a batch, whose response is one JSON array. */
    private readonly mayStream = true,
  ) {}

  private get sessionId(): string {
    const id = this.request.headers["mcp-session-id"];
    if (id !== undefined) return id;
    throw new RpcError(INVALID_REQUEST, "this needs the `Mcp-Session-Id` that `initialize` gave", { status: 400 });
  }

  send(json: string): void {
    if (this.mayStream) this.openStream().send(json);
  }

  openStream(): EventStream {
    if (this.stream === null) {
      this.stream = new EventStream(this.program.host);
      this.onStreamOpened?.();
    }
    return this.stream;
  }

  expectAnswer(exchange: Exchange): ExpectedAnswer {
    return this.program.mcp.relay.expectAnswer(this.sessionId, exchange);
  }

  *renew({ client, id }: Exchange): Steps<Exchange | null> {
    const ctx = requestContext(this.program, this.request.message);
    const caller = yield* authenticate(ctx, ctx.request as WebRequest);
    return caller && new Exchange(ctx, caller, client, this, id);
  }

  setSubscription({ ctx }: Exchange, uri: string, digest: string | null): Steps<void> {
    return this.program.mcp.subscriptions.set(ctx, this.sessionId, uri, digest);
  }
}
