import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { type Steps, settle, wait } from "../context/waiting.ts";
import { isList, itemsOf } from "../values/list.ts";
import type { Eventually, Value } from "../values/value.ts";
import type { HttpRequest } from "../web/messages.ts";
import { requestContext } from "../web/request/request.ts";
import { actAs } from "../web/sessions/current-visitor.ts";
import { serveBatch } from "./batch.ts";
import { STDIO_CALLER } from "./caller.ts";
import { type Client, declaredVersion, handshakeClient, modernClient, unknownClient } from "./client.ts";
import { type Channel, Exchange, type ExpectedAnswer } from "./exchange.ts";
import {
  cancelledId,
  errorText,
  INVALID_PARAMS,
  INVALID_REQUEST,
  idMember,
  idText,
  parseBody,
  RpcError,
  type RpcRequest,
  readMessage,
} from "./json-rpc.ts";
import { MCP_PATH } from "./paths.ts";
import { OpenQuestions } from "./questions/open-questions.ts";
import { NEWEST_HANDSHAKE } from "./revisions.ts";
import { asRpcError, serve } from "./serve.ts";
import { attachMcp } from "./services.ts";
import { updatedText } from "./subscriptions/methods.ts";
import { Watcher } from "./subscriptions/watcher.ts";

/** What a `server fn mcp` sees as its `request`. */
const NO_HTTP: HttpRequest = { method: "POST", target: MCP_PATH, headers: {}, ip: "", body: "" };

/** The MCP endpoint for the one client that started this process: a message on each line, and no one signed in. */
export class StdioTransport implements Channel {
  private handshake: Client | null = null;
  private readonly running = new Map<string, Exchange>();
  private readonly questions = new OpenQuestions();
  private questionCount = 0;
  private watcher: Watcher | null = null;

  constructor(
    private readonly program: Program,
    readonly send: (line: string) => void,
  ) {
    // A program with no tools answers too, with empty lists.
    attachMcp(program);
    program.onStopping(() => this.questions.close());
  }

  /** Done once the line's answer, if it has one, has been sent. Other lines may be received meanwhile. */
  receive(line: string): Eventually<void> {
    if (line.trim() !== "") return settle(this.answerLine(line));
  }

  /** In place of `receive`, for a line that was too long to keep. */
  refuseLongLine(): undefined {
    const limit = this.program.settings.maxBodyBytes;
    this.send(errorText(null, new RpcError(INVALID_REQUEST, `the message is over ${limit} bytes`)));
  }

  expectAnswer(exchange: Exchange): ExpectedAnswer {
    const id = `question-${++this.questionCount}`;
    return { id, delivery: this.questions.wait(exchange, id) };
  }

  renew({ caller, client, id }: Exchange): Steps<Exchange> {
    return wait(new Exchange(this.newContext(), caller, client, this, id));
  }

  setSubscription(exchange: Exchange, uri: string, digest: string | null): Steps<void> {
    this.watcher ??= new Watcher(exchange, (changed) => this.send(updatedText(changed)));
    return wait(digest === null ? this.watcher.remove(uri) : this.watcher.add(uri, digest));
  }

  private newContext(): Context {
    const ctx = requestContext(this.program, NO_HTTP);
    actAs(ctx, null);
    return ctx;
  }

  private *answerLine(line: string): Steps<void> {
    let response: string | null;
    try {
      const body = parseBody(line);
      response = isList(body)
        ? yield* serveBatch(this.handshake?.revision ?? null, itemsOf(body), (one) => settle(this.answer(one)))
        : yield* this.answer(body);
    } catch (thrown) {
      if (!(thrown instanceof RpcError)) throw thrown;
      response = errorText(null, thrown);
    }
    if (response !== null) this.send(response);
  }

  private *answer(body: Value): Steps<string | null> {
    const ctx = this.newContext();
    try {
      const message = readMessage(body);
      if (message.kind === "request") return yield* this.answerRequest(ctx, message);
      if (message.kind === "response") {
        this.questions.answer(`${message.id}`, message.result);
      } else {
        const id = cancelledId(message);
        if (id !== null) this.running.get(idText(id))?.cancel();
      }
      return null;
    } catch (thrown) {
      return errorText(idMember(body), asRpcError(ctx, thrown));
    }
  }

  private *answerRequest(ctx: Context, request: RpcRequest): Steps<string | null> {
    const exchange = new Exchange(ctx, STDIO_CALLER, this.clientOf(request), this, request.id);
    const key = idText(request.id);
    this.running.set(key, exchange);
    try {
      const response = yield* wait(serve(exchange, request));
      return exchange.cancelled ? null : response;
    } finally {
      this.running.delete(key);
    }
  }

  private clientOf({ method, params }: RpcRequest): Client {
    if (declaredVersion(params) !== null) return modernClient(params);
    if (method === "initialize") this.handshake = handshakeClient(params, "stdio");
    if (this.handshake) return this.handshake;
    if (method === "ping") return unknownClient(NEWEST_HANDSHAKE);
    throw new RpcError(INVALID_PARAMS, "name the protocol version in `params._meta`, or begin with `initialize`");
  }
}
