import type { Metric } from "../context/metrics.ts";
import { failOnUnseenError, withOwnErrorScope } from "../context/unseen-errors.ts";
import { type Steps, wait } from "../context/waiting.ts";
import { ErrorValue, type ValueMap } from "../values/value.ts";
import { readArguments } from "./arguments.ts";
import type { Exchange } from "./exchange.ts";
import { audit } from "./hooks.ts";
import { Asking, Cancelled } from "./questions/halts.ts";
import { type Answered, Round } from "./questions/round.ts";
import { errorResult, type Result, resultOf, resultOfThrown } from "./results.ts";
import { DoorSettings } from "./settings.ts";
import type { Tool } from "./tools.ts";

const TOOL_CALLS: Metric = {
  name: "quillo_tool_call_duration_seconds",
  help: "Time that a tool ran, without its waits for answers.",
  labels: ["tool", "outcome"],
};

/** A call that has been let in. It takes a round for each question, and one more. */
export class ToolCall {
  answers: readonly Answered[] = [];
  private computedMs = 0;

  constructor(
    readonly exchange: Exchange,
    readonly tool: Tool,
    readonly args: ValueMap,
  ) {
    const { name, version } = exchange.client;
    const { request } = exchange;
    request.mcp = { client: name, version };
    // A batch may call several.
    request.tool = request.tool === null ? tool.name : `${request.tool},${tool.name}`;
  }

  /** Runs the tool from its top. */
  *run(): Steps<Result | Asking | Cancelled> {
    const { exchange, tool } = this;
    if (exchange.cancelled) return new Cancelled();
    const ctx = withOwnErrorScope(exchange.ctx);
    const round = new Round(ctx, exchange.client, tool, this.answers);
    ctx.toolCall = round;
    exchange.onCancel = () => round.cancel();
    const { host } = ctx.program;
    const started = host.monotonic();
    try {
      const args = yield* readArguments(ctx, tool, this.args);
      if (typeof args === "string") return errorResult(args);
      const value = yield* wait(tool.endpoint.call(ctx, ...args));
      if (round.halt) throw round.halt;
      if (!(value instanceof ErrorValue)) failOnUnseenError(ctx);
      const result = yield* resultOf(ctx, tool, value);
      result.notes = round.notes;
      return result;
    } catch (thrown) {
      const cause = round.halt ?? thrown;
      return cause instanceof Asking || cause instanceof Cancelled ? cause : resultOfThrown(ctx, tool, cause);
    } finally {
      exchange.onCancel = null;
      this.computedMs += host.monotonic() - started;
    }
  }

  /** Tells `on_tool_call` how it ended, and gives the result's JSON without the braces. */
  *finish(result: Result): Steps<string> {
    const { ctx, caller, client } = this.exchange;
    ctx.program.host.metrics?.time(
      TOOL_CALLS,
      [this.tool.name, result.kind === "error" ? "error" : "ok"],
      this.computedMs,
    );
    if (ctx.program.state(DoorSettings).auditors.length > 0) {
      yield* audit(this.exchange, {
        tool: this.tool.name,
        user: caller.user,
        token_id: caller.tokenId,
        arguments: this.args,
        answers: this.answers.map(([, answer]) => answer),
        is_error: result.kind === "error",
        ms: Math.round(this.computedMs),
      });
    }
    return result.members(client.revision);
  }
}
