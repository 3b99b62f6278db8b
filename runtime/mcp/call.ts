import type { Context } from "../context/context.ts";
import type { McpEndpoint } from "../context/definitions.ts";
import type { Metric } from "../context/metrics.ts";
import { Reply } from "../context/signals.ts";
import { toFailure } from "../context/to-failure.ts";
import { failOnUnseenError, withOwnErrorScope } from "../context/unseen-errors.ts";
import { type Steps, wait } from "../context/waiting.ts";
import { build } from "../values/build.ts";
import { Failure, Signal } from "../values/failure.ts";
import { textOf } from "../values/print.ts";
import { Mismatch } from "../values/types.ts";
import { ErrorValue, PRIVATE_ERROR_TEXT, Response, type Value, type ValueMap } from "../values/value.ts";
import { ContentWriter } from "./content.ts";
import type { Exchange } from "./exchange.ts";
import { audit } from "./hooks.ts";
import type { Result } from "./json-rpc.ts";
import { CallError, type Primitive, type Target } from "./primitives/primitive.ts";
import type { Progress } from "./progress.ts";
import { type Answered, answerValue } from "./questions/forms.ts";
import { Asking, Cancelled, Ended, Refused } from "./questions/halts.ts";
import { type CallSoFar, Round } from "./questions/round.ts";
import type { Revision } from "./revisions.ts";

const TOOL_CALLS: Metric = {
  name: "quillo_tool_call_duration_seconds",
  help: "Time that a tool ran, without its waits for answers.",
  labels: ["tool", "outcome"],
};

/** How one round of a call ended. */
export type Outcome = Result | CallError | Asking | Cancelled;

/**
 * A tool call, resource read or prompt that passed the guards. Its function runs once, and again after each answer to a
 * question. Each run is a round.
 */
export class Call implements CallSoFar, Target {
  readonly endpoint: McpEndpoint;
  readonly progress: Progress | null;
  readonly revision: Revision;
  readonly showsApps?: boolean;
  answers: readonly Answered[] = [];
  private computedMs = 0;

  constructor(
    readonly exchange: Exchange,
    readonly primitive: Primitive,
    readonly args: ValueMap,
    readonly uri: string | null = null,
  ) {
    const { name, version, revision } = exchange.client;
    this.endpoint = primitive.endpoint;
    this.progress = exchange.progress;
    this.revision = revision;
    this.showsApps = exchange.client.showsApps;
    const { request } = exchange;
    request.mcp = { client: name, version };
    // A batch may call several tools, and the request's log line names them all.
    request.tool = request.tool === null ? primitive.name : `${request.tool},${primitive.name}`;
  }

  /** Runs the function from its first line. */
  *run(): Steps<Outcome> {
    const { exchange, endpoint } = this;
    if (exchange.cancelled) return new Cancelled();
    const ctx = withOwnErrorScope(exchange.ctx);
    const round = new Round(ctx, exchange.client, this);
    ctx.toolCall = round;
    exchange.onCancel = () => round.cancel();
    const { host } = ctx.program;
    const started = host.monotonic();
    try {
      const args = yield* this.primitive.readArguments(ctx, this.args);
      if (typeof args === "string") return new CallError(args);
      const value = yield* wait(endpoint.call(ctx, ...args));
      if (round.halt) throw round.halt;
      const writer = new ContentWriter(ctx, endpoint.name, this.revision);
      if (value instanceof ErrorValue) return this.primitive.errorOf?.(writer, value) ?? this.errorFrom(ctx, value);
      failOnUnseenError(ctx);
      const built =
        endpoint.result === null ? value : yield* wait(build(ctx, endpoint.result, value, { skipsConstraints: true }));
      if (built instanceof Mismatch) throw writer.unsendable(built.message);
      const result = this.primitive.result(writer, built, round.notes, this);
      return result instanceof Promise ? yield* wait(result) : result;
    } catch (thrown) {
      return this.outcomeOfThrown(ctx, round.halt ?? thrown);
    } finally {
      exchange.onCancel = null;
      this.computedMs += host.monotonic() - started;
    }
  }

  /** Tells `on_tool_call` how the call ended, and gives the result. It throws an error that is not sent as a result. */
  *finish(outcome: Result | CallError): Steps<Result> {
    const { ctx, caller } = this.exchange;
    const isError = outcome instanceof CallError;
    ctx.program.host.metrics?.time(TOOL_CALLS, [this.endpoint.name, isError ? "error" : "ok"], this.computedMs);
    if (ctx.program.mcp.auditors.length > 0) {
      yield* audit(this.exchange, {
        tool: this.endpoint.name,
        ...(this.endpoint.kind !== "tool" && { kind: this.endpoint.kind }),
        ...(this.primitive.shownBy && { from_component: true }),
        user: caller.user,
        token_id: caller.tokenId,
        arguments: this.args,
        answers: this.answers.map(([, answer]) => answerValue(answer)),
        is_error: isError,
        ms: Math.round(this.computedMs),
      });
    }
    return isError ? this.primitive.errorResult(outcome, this) : outcome;
  }

  private outcomeOfThrown(ctx: Context, thrown: unknown): Outcome {
    if (thrown instanceof Asking || thrown instanceof Cancelled) return thrown;
    if (thrown instanceof Ended) return new CallError(thrown.text);
    if (thrown instanceof Refused) return this.internalError(ctx, thrown.failure);
    if (thrown instanceof Reply) {
      const said = thrown.body instanceof Response ? thrown.body.body : thrown.body;
      return this.errorFrom(ctx, said ?? this.describeStatus(thrown.status));
    }
    if (thrown instanceof Signal) throw thrown;
    return this.internalError(ctx, toFailure(thrown));
  }

  /**
   * The error text for a `reply` with no body. A guard written for pages redirects to the sign-in page or refuses, so
   * those suggest signing in.
   */
  private describeStatus(status: number): string {
    const answered = `the ${this.endpoint.kind} answered with status ${status}`;
    const turnsAway = status === 401 || status === 403 || (status >= 300 && status < 400);
    return turnsAway && this.exchange.caller.user === null
      ? `no one is signed in on this connection, and ${answered}: sign in, and make a token on the program's site, or connect by OAuth if it has that`
      : answered;
  }

  /** The program's own errors and replies reach the client. One that it only passed on, such as a database's, does not. */
  private errorFrom(ctx: Context, value: Value): Outcome {
    const { name } = this.endpoint;
    if (value instanceof ErrorValue) {
      if (value.origin === "program") return this.errorFrom(ctx, value.payload);
      return this.internalError(ctx, new Failure(`\`${name}\` gave an error: ${textOf(value.payload)}`));
    }
    try {
      return new CallError(new ContentWriter(ctx, name, this.revision).text(value));
    } catch (thrown) {
      return this.outcomeOfThrown(ctx, thrown);
    }
  }

  /** The cause goes to the log alone. */
  private internalError(ctx: Context, failure: Failure): CallError {
    failure.place ??= this.endpoint.place;
    ctx.program.logFailure(ctx, failure);
    // As in a route, what a failed call did to cookies never reaches the browser.
    this.exchange.request.visitor = null;
    return new CallError(PRIVATE_ERROR_TEXT, "internal");
  }
}
