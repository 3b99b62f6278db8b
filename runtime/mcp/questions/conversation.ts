import { settle } from "../../context/waiting.ts";
import { passesGuards } from "../hooks.ts";
import { type RequestId, resultText } from "../json-rpc.ts";
import { errorResult, Result } from "../results.ts";
import type { ToolCall } from "../tool-call.ts";
import { awaited, elicitation, readAnswer } from "./forms.ts";
import { Asking, Cancelled, Ended } from "./halts.ts";
import type { Mailbox } from "./mailbox.ts";

/** Questions in the handshake revisions: the call stays open while the door asks, then replays the tool itself. */
export class Conversation {
  constructor(
    private readonly id: RequestId,
    private readonly call: ToolCall,
    private readonly first: Asking,
  ) {}

  /** Sends each question, and gives the response to the call; null if that was cancelled. */
  async hold(mailbox: Mailbox, send: (message: string) => unknown): Promise<string | null> {
    let outcome: Result | Asking | Cancelled = this.first;
    while (outcome instanceof Asking) outcome = await this.askAndReplay(outcome, mailbox, send);
    return outcome instanceof Result ? resultText(this.id, await settle(this.call.finish(outcome))) : null;
  }

  private async askAndReplay(asking: Asking, mailbox: Mailbox, send: (message: string) => unknown) {
    const { call } = this;
    const { exchange } = call;
    const { id, delivery } = mailbox.expect(exchange, this.id);
    await send(JSON.stringify({ jsonrpc: "2.0", id, ...elicitation(asking.question, exchange.client.revision) }));
    const delivered = await delivery;
    if (delivered === null) {
      // Takes the form off the person's screen.
      await send(JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } }));
      if (exchange.cancelled) return new Cancelled();
      return errorResult(`no answer came, so nothing was done. The question was: ${asking.question.text}`);
    }
    const answer = readAnswer(awaited(asking), delivered.response);
    if (answer === null) return errorResult(`the client failed to ask, so nothing was done: ${asking.question.text}`);
    if (answer instanceof Ended) return errorResult(answer.text);
    call.answers = [...call.answers, answer];
    // The person may have lost the right to this tool while they thought.
    if (!(await settle(passesGuards(exchange, call.tool)))) return errorResult("this tool is no longer available");
    return settle(call.run());
  }
}
