import type { Context } from "../context/context.ts";
import { toFailure } from "../context/to-failure.ts";
import { runToCompletion } from "../context/unseen-errors.ts";
import { type Steps, wait } from "../context/waiting.ts";
import { isTruthy } from "../values/errors.ts";
import { Failure, Signal } from "../values/failure.ts";
import { textOf } from "../values/print.ts";
import { ErrorValue, type Fn, type Value, type ValueMap } from "../values/value.ts";
import { holdsNothing, saysNo } from "../values/verdicts.ts";
import type { Sender } from "./exchange.ts";
import type { Primitive } from "./primitives/primitive.ts";
import { Refused } from "./questions/halts.ts";
import { Round } from "./questions/round.ts";

// The program's own functions that cover every tool, resource and prompt: `mcp_guard` and `on_tool_call`.

/** Runs one as the caller, apart from the tool: what it changes is not the tool's change, and it may not ask. */
function* runHook({ ctx, client }: Sender, hook: Fn, argument: ValueMap): Steps<Value> {
  const apart = ctx.child();
  apart.toolCall = new Round(apart, client);
  return yield* wait(runToCompletion(apart, (inner) => hook(inner, argument)));
}

function logThrown(ctx: Context, thrown: unknown): void {
  if (thrown instanceof Refused) ctx.program.logFailure(ctx, thrown.failure);
  else if (!(thrown instanceof Signal)) ctx.program.logFailure(ctx, toFailure(thrown));
}

/** A guard that fails or replies lets nothing through. */
export function* passesGuards(sender: Sender, { name, kind, facts, shownBy }: Primitive): Steps<boolean> {
  if (shownBy && (yield* visibleAmong(sender, shownBy)).length === 0) return false;
  try {
    for (const guard of sender.ctx.program.mcp.guards) {
      const about = { name, kind, read_only: facts.readOnly, ...(shownBy && { from_component: true }) };
      const verdict = yield* runHook(sender, guard, about);
      if (!isTruthy(verdict) || holdsNothing(verdict) || saysNo(verdict)) return false;
    }
    return true;
  } catch (thrown) {
    if (thrown instanceof Failure && thrown.isOutage) throw thrown;
    logThrown(sender.ctx, thrown);
    return false;
  }
}

/** Those of the primitives that this caller may know of. */
export function* visibleAmong<P extends Primitive>(sender: Sender, primitives: readonly P[]): Steps<P[]> {
  const visible: P[] = [];
  for (const primitive of primitives) {
    if (primitive.isWithin(sender.caller.scope) && (yield* passesGuards(sender, primitive))) visible.push(primitive);
  }
  return visible;
}

export function* audit(sender: Sender, call: ValueMap): Steps<void> {
  const { ctx } = sender;
  for (const auditor of ctx.program.mcp.auditors) {
    try {
      const result = yield* runHook(sender, auditor, call);
      // Most often it is an insert that the database refused, and a silent gap in an audit trail is the worst kind.
      if (result instanceof ErrorValue) throw new Failure(`\`on_tool_call\`: ${textOf(result.payload)}`);
    } catch (thrown) {
      logThrown(ctx, thrown);
    }
  }
}
