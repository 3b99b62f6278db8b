import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { type Steps, settle, wait } from "../context/waiting.ts";
import { isList, itemsOf } from "../values/list.ts";
import type { Eventually, Value } from "../values/value.ts";
import type { HttpRequest } from "../web/messages.ts";
import { requestContext } from "../web/request/request.ts";
import { actAs } from "../web/sessions/visitor.ts";
import { serveBatch } from "./batch.ts";
import { STDIO_CALLER } from "./caller.ts";
import { type Client, declaredVersion, handshakeClient, modernClient, OLDEST, unknownClient } from "./client.ts";
import { Exchange } from "./exchange.ts";
import {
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
import { asRpcError, serve } from "./methods.ts";
import { MCP_PATH } from "./paths.ts";
import { Conversation } from "./questions/conversation.ts";
import { type Expected, type Mailbox, OpenQuestions } from "./questions/mailbox.ts";

/** What a `server fn mcp` sees as its `request`. */
const NO_HTTP: HttpRequest = { method: "POST", target: MCP_PATH, headers: {}, ip: "", body: "" };

/** The door for the one client that started this process: a message on each line, and no one signed in. */
export class StdioTransport implements Mailbox {
  private handshake: Client | null = null;
  private readonly running = new Map<string, Exchange>();
  private readonly questions = new OpenQuestions();
  private questionCount = 0;

  constructor(
    private readonly program: Program,
    private readonly send: (line: string) => void,
  ) {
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

  expect(exchange: Exchange): Expected {
    const id = `question-${++this.questionCount}`;
    return { id, delivery: this.questions.wait(exchange, id) };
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
    const ctx = requestContext(this.program, NO_HTTP);
    actAs(ctx, null);
    try {
      const message = readMessage(body);
      if (message.kind === "request") return yield* this.answerRequest(ctx, message);
      if (message.kind === "response") {
        this.questions.answer(`${message.id}`, message.result);
      } else if (message.method === "notifications/cancelled") {
        const id = idMember(message.params, "requestId");
        if (id !== null) this.running.get(idText(id))?.cancel();
      }
      return null;
    } catch (thrown) {
      return errorText(idMember(body), asRpcError(ctx, thrown));
    }
  }

  private *answerRequest(ctx: Context, request: RpcRequest): Steps<string | null> {
    const exchange = new Exchange(ctx, STDIO_CALLER, this.clientOf(request));
    const key = idText(request.id);
    this.running.set(key, exchange);
    try {
      const served = yield* serve(exchange, request);
      const response = served instanceof Conversation ? yield* wait(served.hold(this, this.send)) : served;
      return exchange.cancelled ? null : response;
    } finally {
      this.running.delete(key);
    }
  }

  private clientOf({ method, params }: RpcRequest): Client {
    if (declaredVersion(params) !== null) return modernClient(params);
    if (method === "initialize") this.handshake = handshakeClient(params);
    if (this.handshake) return this.handshake;
    if (method === "ping") return unknownClient(OLDEST);
    throw new RpcError(INVALID_PARAMS, "name the protocol version in `params._meta`, or begin with `initialize`");
  }
}
