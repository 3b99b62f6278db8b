import type { Context } from "../context/context.ts";
import { toFailure } from "../context/to-failure.ts";
import { runToCompletion } from "../context/unseen-errors.ts";
import { type Steps, wait } from "../context/waiting.ts";
import { isTruthy } from "../values/errors.ts";
import { Failure, Signal } from "../values/failure.ts";
import { textOf } from "../values/print.ts";
import { ErrorValue, type Fn, type Value, type ValueMap } from "../values/value.ts";
import type { Exchange } from "./exchange.ts";
import { Refused } from "./questions/halts.ts";
import { Round } from "./questions/round.ts";
import { DoorSettings } from "./settings.ts";
import { type Tool, Tools } from "./tools.ts";

// The program's own functions that cover every tool: `mcp_guard` and `on_tool_call`.

/** Runs one as the caller, apart from the tool: what it changes is not the tool's change, and it may not ask. */
function* runHook({ ctx, client }: Exchange, hook: Fn, argument: ValueMap): Steps<Value> {
  const apart = ctx.child();
  apart.toolCall = new Round(apart, client, null);
  return yield* wait(runToCompletion(apart, (inner) => hook(inner, argument)));
}

function logThrown(ctx: Context, thrown: unknown): void {
  if (thrown instanceof Refused) ctx.program.logFailure(ctx, thrown.failure);
  else if (!(thrown instanceof Signal)) ctx.program.logFailure(ctx, toFailure(thrown));
}

/** A guard that fails or replies lets nothing through. */
export function* passesGuards(exchange: Exchange, tool: Tool): Steps<boolean> {
  try {
    for (const guard of exchange.ctx.program.state(DoorSettings).guards) {
      if (!isTruthy(yield* runHook(exchange, guard, { name: tool.name, read_only: tool.facts.readOnly }))) return false;
    }
    return true;
  } catch (thrown) {
    if (thrown instanceof Failure && thrown.isOutage) throw thrown;
    logThrown(exchange.ctx, thrown);
    return false;
  }
}

/** The tools that this caller may know of. */
export function* visibleTools(exchange: Exchange): Steps<Tool[]> {
  const visible: Tool[] = [];
  for (const tool of exchange.ctx.program.state(Tools).all) {
    if (tool.isWithin(exchange.caller.scope) && (yield* passesGuards(exchange, tool))) visible.push(tool);
  }
  return visible;
}

export function* audit(exchange: Exchange, call: ValueMap): Steps<void> {
  const { ctx } = exchange;
  for (const auditor of ctx.program.state(DoorSettings).auditors) {
    try {
      const result = yield* runHook(exchange, auditor, call);
      // Most often it is an insert that the database refused, and a silent gap in an audit trail is the worst kind.
      if (result instanceof ErrorValue) throw new Failure(`\`on_tool_call\`: ${textOf(result.payload)}`);
    } catch (thrown) {
      logThrown(ctx, thrown);
    }
  }
}
