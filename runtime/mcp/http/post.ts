import { ComputeMeter, type Context } from "../../context/context.ts";
import { type Steps, settle, wait } from "../../context/waiting.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { Response, type Value } from "../../values/value.ts";
import type { Sink } from "../../web/messages.ts";
import type { WebRequest } from "../../web/request/request.ts";
import { StreamResponse } from "../../web/responses/responses.ts";
import { serveBatch } from "../batch.ts";
import type { Caller } from "../caller.ts";
import { MODERN } from "../client.ts";
import { Exchange } from "../exchange.ts";
import {
  errorText,
  idMember,
  type Message,
  type RequestId,
  RpcError,
  type RpcNotification,
  type RpcRequest,
  readMessage,
  TURNED_AWAY,
} from "../json-rpc.ts";
import { asRpcError, serve } from "../methods.ts";
import { Conversation } from "../questions/conversation.ts";
import { authenticateAgain } from "./authenticate.ts";
import { clientOf, newSessionId, sessionClient } from "./identify.ts";
import { Relay } from "./relay.ts";

export const JSON_HEADERS = { "content-type": "application/json" };
const STREAM_HEADERS = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };

/** Proxies close a stream that is silent for a minute or so. */
const KEEP_ALIVE_MS = 15_000;

const accepted = () => new Response(202, {}, null);

/** The body of a POST from a caller who has been let in. */
export class Post {
  constructor(
    private readonly ctx: Context,
    private readonly request: WebRequest,
    private readonly caller: Caller,
  ) {}

  answer(body: Value): Steps<Response> {
    return isList(body) ? this.answerBatch(itemsOf(body)) : this.answerMessage(readMessage(body));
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
      const response = yield* new Post(ctx, this.request, caller).answerMessage(message);
      return typeof response.body === "string" ? response.body : null;
    } catch (thrown) {
      return errorText(idMember(body), asRpcError(this.ctx, thrown));
    }
  }

  private answerMessage(message: Message): Steps<Response> {
    if (message.kind !== "request") return this.take(message);
    const exchange = new Exchange(this.ctx, this.caller, clientOf(this.ctx, this.request, this.caller, message));
    return exchange.client.revision === MODERN ? this.modern(exchange, message) : this.handshake(exchange, message);
  }

  /** What needs no answer. */
  private *take(message: Exclude<Message, RpcRequest>): Steps<Response> {
    if (this.isModern) return accepted();
    sessionClient(this.ctx, this.request, this.caller);
    if (message.kind === "response") yield* this.ctx.program.state(Relay).deliver(this.ctx, this.caller, message);
    else yield* this.cancelIfAsked(message);
    return accepted();
  }

  private *cancelIfAsked({ method, params }: RpcNotification): Steps<void> {
    const id = method === "notifications/cancelled" ? idMember(params, "requestId") : null;
    if (id !== null && this.sessionId) yield* this.ctx.program.state(Relay).cancel(this.ctx, this.sessionId, id);
  }

  private *modern(exchange: Exchange, message: RpcRequest): Steps<Response> {
    const serving = settle(serve(exchange, message));
    if (serving instanceof Promise) this.request.onGone(() => exchange.cancel());
    const served = yield* wait(serving);
    return typeof served === "string" ? new Response(200, JSON_HEADERS, served) : accepted();
  }

  private *handshake(exchange: Exchange, message: RpcRequest): Steps<Response> {
    const { ctx, caller, sessionId } = this;
    const serving = settle(serve(exchange, message));
    const untrack = serving instanceof Promise ? this.track(exchange, message.id) : null;
    try {
      const served = yield* wait(serving);
      if (served === null || exchange.cancelled) return accepted();
      // Only a client with a session is ever asked.
      if (served instanceof Conversation) {
        const hold = (sink: Sink) => this.converse(exchange, message.id, served, sessionId as string, sink);
        return new StreamResponse(200, STREAM_HEADERS, hold);
      }
      if (message.method !== "initialize") return new Response(200, JSON_HEADERS, served);
      return new Response(
        200,
        { ...JSON_HEADERS, "mcp-session-id": newSessionId(ctx, caller, exchange.client) },
        served,
      );
    } finally {
      untrack?.();
    }
  }

  private track(exchange: Exchange, id: RequestId): (() => void) | null {
    return this.sessionId ? this.ctx.program.state(Relay).track(this.sessionId, id, exchange) : null;
  }

  private async converse(exchange: Exchange, id: RequestId, conversation: Conversation, sessionId: string, sink: Sink) {
    const { program } = this.ctx;
    const send = (json: string) => sink.write(`event: message\ndata: ${json}\n\n`);
    const keepAlive = () => {
      stopKeepAlive = program.host.setTimer(KEEP_ALIVE_MS, keepAlive, true);
      sink.write(":\n\n");
    };
    let stopKeepAlive = program.host.setTimer(KEEP_ALIVE_MS, keepAlive, true);
    const untrack = this.track(exchange, id);
    try {
      const response = await conversation.hold(program.state(Relay).mailbox(sessionId), send);
      if (response !== null && !exchange.cancelled) await send(response);
    } catch (thrown) {
      await send(errorText(id, asRpcError(this.ctx, thrown)));
    } finally {
      stopKeepAlive();
      untrack?.();
    }
  }
}
