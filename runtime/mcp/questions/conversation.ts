// Questions in the handshake revisions: the call stays open while the server asks, and then runs the function again.

import { type Steps, wait } from "../../context/waiting.ts";
import type { Call, Outcome } from "../call.ts";
import { countCall } from "../call-limit.ts";
import { passesGuards } from "../hooks.ts";
import { notificationText, type Result } from "../json-rpc.ts";
import { CallError } from "../primitives/primitive.ts";
import { awaited, elicitation, readAnswer } from "./forms.ts";
import { Asking, Cancelled, Ended } from "./halts.ts";

/** Null if the call was cancelled. */
export function* runInOneRequest(call: Call): Steps<Result | null> {
  yield* wait(countCall(call.exchange));
  let outcome = yield* call.run();
  while (outcome instanceof Asking) outcome = yield* askAndRunAgain(call, outcome);
  return outcome instanceof Cancelled ? null : yield* call.finish(outcome);
}

function* askAndRunAgain(call: Call, asking: Asking): Steps<Outcome> {
  const { exchange, primitive } = call;
  const { channel } = exchange;
  const { question } = asking;
  const { id, delivery } = channel.expectAnswer(exchange);
  channel.send(JSON.stringify({ jsonrpc: "2.0", id, ...elicitation(question, call.revision) }));
  const delivered = yield* wait(delivery);
  if (delivered === null) {
    // Takes the form off the person's screen.
    channel.send(notificationText("notifications/cancelled", { requestId: id }));
    if (exchange.cancelled) return new Cancelled();
    return new CallError(`no answer came, so nothing was done. The question was: ${question.text}`);
  }
  const answer = readAnswer(awaited(asking), delivered.response);
  if (answer === null) return new CallError(`the client failed to ask, so nothing was done: ${question.text}`);
  if (answer instanceof Ended) return new CallError(answer.text);
  call.answers = [...call.answers, answer];
  // Check the guards again, since the person may have lost access while the question was open.
  if (!(yield* passesGuards(exchange, primitive)))
    return new CallError(`this ${primitive.kind} is no longer available`);
  return yield* call.run();
}
