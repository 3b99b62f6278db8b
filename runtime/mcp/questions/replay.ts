// Questions in the modern revision: the call ends with the question and a state, and the client calls again.

import { type Steps, wait } from "../../context/waiting.ts";
import type { ValueMap } from "../../values/value.ts";
import type { Call } from "../call.ts";
import { countCall } from "../call-limit.ts";
import { member, type Result } from "../json-rpc.ts";
import { CallError } from "../primitives/primitive.ts";
import { MODERN } from "../revisions.ts";
import { type Awaited, awaited, elicitation, readAnswer } from "./forms.ts";
import { Asking, Cancelled, Ended } from "./halts.ts";
import { MAX_QUESTIONS } from "./round.ts";
import type { Binding } from "./states.ts";

/** The name under which a question is sent, and its answer comes back. */
const questionKey = ({ form }: Awaited, answered: number) => form ?? `q${answered + 1}`;

const bindingOf = ({ exchange, endpoint, args }: Call): Binding => ({
  caller: exchange.caller,
  tool: endpoint.name,
  args,
});

/** Runs one round. Null if the call was cancelled. */
export function* runOneRound(call: Call, params: ValueMap): Steps<Result | null> {
  const { exchange } = call;
  const { ctx } = exchange;
  const sent = member(params, "requestState");
  let rounds = 0;
  if (sent === null) {
    yield* wait(countCall(exchange));
  } else {
    const states = ctx.program.mcp.states;
    const state = states.read(ctx, bindingOf(call), sent);
    const response = member(member(params, "inputResponses"), questionKey(state.awaited, state.answers.length));
    const answer = readAnswer(state.awaited, response);
    // Count the call before using up the state, so that a client that is told to wait can send the same request again.
    if (answer === null) yield* wait(countCall(exchange));
    yield* wait(states.use(ctx, state));
    call.answers = answer === null || answer instanceof Ended ? state.answers : [...state.answers, answer];
    if (answer instanceof Ended) return yield* call.finish(new CallError(answer.text));
    rounds = state.rounds;
  }

  const outcome = yield* call.run();
  if (outcome instanceof Cancelled) return null;
  if (!(outcome instanceof Asking)) return yield* call.finish(outcome);
  if (rounds >= MAX_QUESTIONS) {
    return yield* call.finish(new CallError(`a call may take at most ${MAX_QUESTIONS} rounds`));
  }
  const next = { answers: call.answers, awaited: awaited(outcome), rounds: rounds + 1 };
  return {
    resultType: "input_required",
    inputRequests: { [questionKey(next.awaited, next.answers.length)]: elicitation(outcome.question, MODERN) },
    requestState: ctx.program.mcp.states.issue(ctx, bindingOf(call), next),
  };
}
