import { type Steps, wait } from "../../context/waiting.ts";
import type { ValueMap } from "../../values/value.ts";
import { CallLimit } from "../call-limit.ts";
import { MODERN } from "../client.ts";
import type { Exchange } from "../exchange.ts";
import { member } from "../json-rpc.ts";
import { errorResult, Result } from "../results.ts";
import type { ToolCall } from "../tool-call.ts";
import { awaited, elicitation, readAnswer } from "./forms.ts";
import { Asking, Ended } from "./halts.ts";
import { MAX_QUESTIONS } from "./round.ts";
import { type Binding, States } from "./states.ts";

// Questions in the modern revision: the call ends with the question and a state, and the client calls again.

/** The JSON of a result without its braces, and whether the call has ended with it. */
export interface Turn {
  readonly type: "complete" | "input_required";
  readonly members: string;
}

const questionKey = (answered: number) => `q${answered + 1}`;

export function countCall({ ctx, caller }: Exchange): Steps<void> {
  return wait(caller.limitKey === null ? undefined : ctx.program.state(CallLimit).take(ctx, caller.limitKey));
}

/** Null if the call was cancelled. */
export function* takeTurn(call: ToolCall, params: ValueMap): Steps<Turn | null> {
  const { exchange } = call;
  const { ctx } = exchange;
  const binding: Binding = { caller: exchange.caller, tool: call.tool.name, args: call.args };
  const sent = member(params, "requestState");
  let rounds = 0;
  if (sent === null) {
    yield* countCall(exchange);
  } else {
    const states = ctx.program.state(States);
    const state = states.read(ctx, binding, sent);
    const answer = readAnswer(
      state.awaited,
      member(member(params, "inputResponses"), questionKey(state.answers.length)),
    );
    // Counted before the state is spent, so that a client told to wait can send the same request again.
    if (answer === null) yield* countCall(exchange);
    yield* wait(states.use(ctx, state));
    call.answers = answer === null || answer instanceof Ended ? state.answers : [...state.answers, answer];
    if (answer instanceof Ended) return yield* complete(call, errorResult(answer.text));
    rounds = state.rounds;
  }

  const outcome = yield* call.run();
  if (outcome instanceof Result) return yield* complete(call, outcome);
  if (!(outcome instanceof Asking)) return null;
  if (rounds >= MAX_QUESTIONS)
    return yield* complete(call, errorResult(`a call may take at most ${MAX_QUESTIONS} rounds`));
  const { answers } = call;
  const progress = { answers, awaited: awaited(outcome), rounds: rounds + 1 };
  const asking = {
    inputRequests: { [questionKey(answers.length)]: elicitation(outcome.question, MODERN) },
    requestState: ctx.program.state(States).issue(ctx, binding, progress),
  };
  return { type: "input_required", members: JSON.stringify(asking).slice(1, -1) };
}

function* complete(call: ToolCall, result: Result): Steps<Turn> {
  return { type: "complete", members: yield* call.finish(result) };
}
