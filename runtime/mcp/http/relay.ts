import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { toFailure } from "../../context/to-failure.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import type { SharedState } from "../../db/shared/state.ts";
import { parseJson } from "../../values/json-parse.ts";
import type { Value } from "../../values/value.ts";
import type { Caller } from "../caller.ts";
import type { Exchange, ExpectedAnswer } from "../exchange.ts";
import { idText, jsonOf, type RequestId, type RpcResponse } from "../json-rpc.ts";
import { OpenQuestions } from "../questions/open-questions.ts";
import { purposeFor, seal, unseal } from "../sealing.ts";

const FIRST_POLL_MS = 25;
const SLOWEST_POLL_MS = 400;
/** How long a relayed message is kept: long enough for the waiting process to poll for it. */
const PASSED_ON_MS = 60_000;

/**
 * A handshake client answers a question, or cancels a call, in a separate request. That may reach another process than
 * the one running the call. It is then passed on through a shared key, because a published message could be missed.
 */
export class Relay {
  private readonly questions = new OpenQuestions();
  private readonly running = new Map<string, Exchange>();

  constructor(
    private readonly program: Program,
    private readonly shared: SharedState,
  ) {
    program.onStopping(() => this.questions.close());
  }

  /** Lets a call be cancelled until the function that this gives is called. */
  track(sessionId: string, exchange: Exchange): () => void {
    const key = this.callKey(sessionId, exchange.id);
    this.running.set(key, exchange);
    return () => this.running.delete(key);
  }

  *cancel(ctx: Context, sessionId: string, id: RequestId): Steps<void> {
    const key = this.callKey(sessionId, id);
    const exchange = this.running.get(key);
    if (exchange) exchange.cancel();
    else yield* this.passOn(ctx, key, "");
  }

  /** An answer from anyone but the caller who was asked is dropped. */
  *deliver(ctx: Context, caller: Caller, { id, result }: RpcResponse): Steps<void> {
    const key = typeof id === "string" ? unseal<string>(this.program, purposeFor("question", ctx, caller), id) : null;
    if (key !== null && !this.questions.answer(key, result)) yield* this.passOn(ctx, key, jsonOf(result));
  }

  private callKey(sessionId: string, id: RequestId): string {
    return `cancel:${this.program.host.sha256(`${sessionId} ${idText(id)}`, "base64url")}`;
  }

  private *passOn(ctx: Context, key: string, content: string): Steps<void> {
    if (this.shared.isShared)
      yield* wait(this.shared.keys.add(ctx, key, content, this.program.host.now() + PASSED_ON_MS));
  }

  expectAnswer(sessionId: string, exchange: Exchange): ExpectedAnswer {
    const callKey = this.callKey(sessionId, exchange.id);
    const key = `answer:${this.program.host.secureToken(16, "base64url")}`;
    const delivery = this.questions.wait(exchange, key);
    if (this.shared.isShared) this.poll(exchange, key, callKey, delivery);
    return { id: seal(this.program, purposeFor("question", exchange.ctx, exchange.caller), key), delivery };
  }

  private poll(exchange: Exchange, key: string, callKey: string, delivery: Promise<unknown>): void {
    const { ctx } = exchange;
    let isOpen = true;
    let hasLogged = false;
    const look = async (delayMs: number) => {
      try {
        const answer = await this.shared.keys.get<string>(ctx, key);
        if (answer !== null) this.questions.answer(key, parseJson(answer) as Value);
        else if ((await this.shared.keys.get<string>(ctx, callKey)) !== null) exchange.cancel();
      } catch (thrown) {
        if (!hasLogged) this.program.log(ctx, `an answer could not be looked for: ${toFailure(thrown).message}`);
        hasLogged = true;
      }
      if (isOpen) stop = this.program.host.setTimer(delayMs, () => look(Math.min(2 * delayMs, SLOWEST_POLL_MS)));
    };
    let stop = this.program.host.setTimer(FIRST_POLL_MS, () => look(FIRST_POLL_MS));
    delivery.then(() => {
      isOpen = false;
      stop();
    });
  }
}
