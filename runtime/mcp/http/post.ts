import { ComputeMeter, type Context } from "../../context/context.ts";
import { toFailure } from "../../context/to-failure.ts";
import { type Steps, settle, wait } from "../../context/waiting.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { type Eventually, Response, type Value } from "../../values/value.ts";
import type { WebRequest } from "../../web/request/request.ts";
import { serveBatch } from "../batch.ts";
import type { Caller } from "../caller.ts";
import { Exchange } from "../exchange.ts";
import {
  cancelledId,
  errorText,
  idMember,
  type Message,
  RpcError,
  type RpcRequest,
  readMessage,
  TURNED_AWAY,
} from "../json-rpc.ts";
import { MODERN } from "../revisions.ts";
import { asRpcError, serve } from "../serve.ts";
import { authenticateAgain } from "./authenticate.ts";
import { HttpChannel } from "./channel.ts";
import { clientOf, newSessionId, sessionClient } from "./identify.ts";

export const JSON_HEADERS = { "content-type": "application/json" };

const accepted = () => new Response(202, {}, null);

/** The body of a POST from an authenticated caller. */
export class Post {
  constructor(
    private readonly ctx: Context,
    private readonly request: WebRequest,
    private readonly caller: Caller,
  ) {}

  answer(body: Value): Eventually<Response> {
    return isList(body) ? settle(this.answerBatch(itemsOf(body))) : this.answerMessage(readMessage(body), true);
  }

  private get sessionId(): string | undefined {
    return this.request.headers["mcp-session-id"];
  }

  private get isModern(): boolean {
    return this.request.headers["mcp-protocol-version"] === MODERN;
  }

  private *answerBatch(messages: readonly Value[]): Steps<Response> {
    const revision = this.isModern ? MODERN : sessionClient(this.ctx, this.request, this.caller).revision;
    const json = yield* serveBatch(revision, messages, (message) => settle(this.answerInBatch(message)));
    return json === null ? accepted() : new Response(200, JSON_HEADERS, json);
  }

  /** Each is served as if it had come alone, since the one before may have ended the session or been cancelled. */
  private *answerInBatch(body: Value): Steps<string | null> {
    const ctx = this.ctx.child();
    ctx.meter = new ComputeMeter(ctx.program.settings.maxComputeMs);
    try {
      const message = readMessage(body);
      const caller = yield* authenticateAgain(ctx, this.request);
      if (!caller) throw new RpcError(TURNED_AWAY, "the token or session has ended");
      const response = yield* wait(new Post(ctx, this.request, caller).answerMessage(message, false));
      return typeof response.body === "string" ? response.body : null;
    } catch (thrown) {
      return errorText(idMember(body), asRpcError(this.ctx, thrown));
    }
  }

  private answerMessage(message: Message, mayStream: boolean): Eventually<Response> {
    if (message.kind !== "request") return settle(this.acknowledge(message));
    const { ctx, request, caller } = this;
    const channel = new HttpChannel(ctx.program, request, mayStream);
    const exchange = new Exchange(ctx, caller, clientOf(ctx, request, caller, message), channel, message.id);
    const served = serve(exchange, message);
    if (served instanceof Promise || channel.stream) return this.answerLater(exchange, channel, message, served);
    return this.jsonResponse(exchange, message, served);
  }

  /** Takes a notification, or the answer to a question. */
  private *acknowledge(message: Exclude<Message, RpcRequest>): Steps<Response> {
    if (this.isModern) return accepted();
    const { ctx, request, caller, sessionId } = this;
    const { relay } = ctx.program.mcp;
    // This throws if the session is unknown.
    sessionClient(ctx, request, caller);
    if (message.kind === "response") yield* relay.deliver(ctx, caller, message);
    else {
      const id = cancelledId(message);
      if (id !== null && sessionId) yield* relay.cancel(ctx, sessionId, id);
    }
    return accepted();
  }

  private jsonResponse({ client, cancelled }: Exchange, { method }: RpcRequest, json: string | null): Response {
    if (json === null || cancelled) return accepted();
    if (method !== "initialize") return new Response(200, JSON_HEADERS, json);
    return new Response(200, { ...JSON_HEADERS, "mcp-session-id": newSessionId(this.ctx, this.caller, client) }, json);
  }

  /**
   * The response is plain JSON, with its own status and cookies, unless something has to be sent before it: progress, a
   * question or a subscription's news. From that moment it is an event stream.
   */
  private async answerLater(
    exchange: Exchange,
    channel: HttpChannel,
    message: RpcRequest,
    serving: Eventually<string | null>,
  ): Promise<Response> {
    const { ctx, sessionId } = this;
    // A modern client cancels by closing the connection. A handshake client sends a separate notification.
    const isModern = exchange.client.revision === MODERN;
    if (isModern) this.request.onGone(() => exchange.cancel());
    const untrack = !isModern && sessionId ? ctx.program.mcp.relay.track(sessionId, exchange) : undefined;
    const served = Promise.resolve(serving).finally(untrack);
    if (channel.stream === null) {
      const json = await new Promise<string | null>((resolve, reject) => {
        channel.onStreamOpened = () => resolve(null);
        served.then(resolve, reject);
      });
      if (channel.stream === null) return this.jsonResponse(exchange, message, json);
    }
    const { stream } = channel;
    served
      .catch((thrown) => errorText(exchange.id, asRpcError(ctx, thrown)))
      .then((json) => json === null || exchange.cancelled || stream.send(json))
      .catch((thrown) => ctx.program.logFailure(ctx, toFailure(thrown)))
      .finally(() => stream.end());
    return stream.response(() => isModern && exchange.cancel());
  }
}
