import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { toFailure } from "../../context/to-failure.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import type { Value } from "../../values/value.ts";
import type { Caller } from "../caller.ts";
import type { Exchange } from "../exchange.ts";
import { idText, member, type RequestId, type RpcResponse, textMember } from "../json-rpc.ts";
import { Ledger } from "../ledger.ts";
import { type Expected, type Mailbox, OpenQuestions } from "../questions/mailbox.ts";
import { seal, unseal } from "../sealing.ts";

const FIRST_POLL_MS = 25;
const SLOWEST_POLL_MS = 400;
/** Long enough for the process that waits to look. */
const PASSED_ON_MS = 60_000;

/**
 * A handshake client answers a question, or cancels a call, in a request of its own. That may reach another process
 * than the one that waits, and is then passed on through the database.
 */
export class Relay {
  private readonly questions = new OpenQuestions();
  private readonly running = new Map<string, Exchange>();
  private readonly ledger: Ledger;

  constructor(private readonly program: Program) {
    this.ledger = program.state(Ledger);
    program.onStopping(() => this.questions.close());
  }

  /** Lets a call be cancelled until the function that this gives is called. */
  track(sessionId: string, id: RequestId, exchange: Exchange): () => void {
    const key = this.callKey(sessionId, id);
    this.running.set(key, exchange);
    return () => this.running.delete(key);
  }

  *cancel(ctx: Context, sessionId: string, id: RequestId): Steps<void> {
    const key = this.callKey(sessionId, id);
    const exchange = this.running.get(key);
    if (exchange) exchange.cancel();
    else yield* this.passOn(ctx, key, "");
  }

  mailbox(sessionId: string): Mailbox {
    return { expect: (exchange, callId) => this.expect(exchange, this.callKey(sessionId, callId)) };
  }

  /** An answer from anyone but the caller who was asked is dropped. */
  *deliver(ctx: Context, caller: Caller, { id, result }: RpcResponse): Steps<void> {
    const key = typeof id === "string" ? unseal<string>(this.program, questionPurpose(ctx, caller), id) : null;
    if (key !== null && !this.questions.answer(key, result)) yield* this.passOn(ctx, key, essentials(result));
  }

  private callKey(sessionId: string, id: RequestId): string {
    return `cancel:${this.program.host.sha256(`${sessionId} ${idText(id)}`, "base64url")}`;
  }

  private *passOn(ctx: Context, key: string, content: string): Steps<void> {
    if (this.ledger.isShared) yield* wait(this.ledger.add(ctx, key, content, this.program.host.now() + PASSED_ON_MS));
  }

  private expect(exchange: Exchange, callKey: string): Expected {
    const key = `answer:${this.program.host.secureToken(16, "base64url")}`;
    const delivery = this.questions.wait(exchange, key);
    if (this.ledger.isShared) this.poll(exchange, key, callKey, delivery);
    return { id: seal(this.program, questionPurpose(exchange.ctx, exchange.caller), key), delivery };
  }

  private poll(exchange: Exchange, key: string, callKey: string, delivery: Promise<unknown>): void {
    const { ctx } = exchange;
    let isOpen = true;
    let hasLogged = false;
    const look = async (delayMs: number) => {
      try {
        const answer = await this.ledger.read(ctx, key);
        if (answer !== null) this.questions.answer(key, JSON.parse(answer));
        else if ((await this.ledger.read(ctx, callKey)) !== null) exchange.cancel();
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

const questionPurpose = (ctx: Context, caller: Caller) => `mcp question ${JSON.stringify([caller.key, ctx.tenant])}`;

/** All of an answer that is read. */
function essentials(result: Value): string {
  const content = member(result, "content");
  const fields = { ok: member(content, "ok") === true, choice: textMember(content, "choice") };
  return JSON.stringify({ action: textMember(result, "action"), content: fields });
}
