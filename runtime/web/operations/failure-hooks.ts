import { ComputeMeter, type Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { toFailure } from "../../context/to-failure.ts";
import { runToCompletion } from "../../context/unseen-errors.ts";
import { type Steps, settle, wait } from "../../context/waiting.ts";
import { describeFailure, type Failure } from "../../values/failure.ts";
import { textOf } from "../../values/print.ts";
import { ErrorValue, type Fn, type ValueMap } from "../../values/value.ts";
import { requestOf } from "../request/request.ts";
import { patternOf } from "../request/request-log.ts";

/** In an outage every request fails, and the service that takes the reports may be down too. */
const MAX_AT_ONCE = 100;

function reportOf(ctx: Context | null, failure: Failure): ValueMap {
  const request = ctx && requestOf(ctx);
  return {
    message: failure.message,
    file: failure.place?.file ?? null,
    line: failure.place?.line ?? null,
    stack: describeFailure(failure),
    request_id: request?.id ?? null,
    traceparent: request?.traceparent ?? null,
    method: request?.method ?? null,
    route: request?.match ? patternOf(request.match.route) : null,
    tool: request?.tool ?? null,
    tenant: ctx?.tenant ?? null,
  };
}

/** The functions given to `on_failure`. No answer waits for them, but stopping does. */
class FailureHooks {
  readonly hooks: Fn[] = [];
  private readonly running = new Set<Promise<unknown>>();
  private readonly ownContexts = new WeakSet<Context>();

  constructor(private readonly program: Program) {
    program.onFailure = (ctx, failure) => this.report(ctx, failure);
    program.onStop(() => Promise.all(this.running));
  }

  private report(ctx: Context | null, failure: Failure): void {
    if ((ctx && this.ownContexts.has(ctx.root)) || this.running.size >= MAX_AT_ONCE) return;
    const report = reportOf(ctx, failure);
    for (const hook of this.hooks) {
      const result = settle(this.run(hook, report, ctx?.tenant ?? null));
      if (!(result instanceof Promise)) continue;
      const done: Promise<unknown> = result.then(() => this.running.delete(done));
      this.running.add(done);
    }
  }

  /** The failed work may be out of time, or inside a transaction that is being undone, so the hook starts afresh. */
  private *run(hook: Fn, report: ValueMap, tenant: string | null): Steps<void> {
    const { program } = this;
    const ctx = program.newContext();
    ctx.tenant = tenant;
    ctx.meter = new ComputeMeter(program.settings.maxComputeMs);
    this.ownContexts.add(ctx);
    try {
      const result = yield* wait(runToCompletion(ctx, (inner) => hook(inner, report)));
      if (result instanceof ErrorValue)
        program.log(ctx, `\`on_failure\` gave an error: ${textOf(result.payload)}`, "error");
    } catch (thrown) {
      program.logFailure(ctx, toFailure(thrown));
    }
  }
}

export function onFailure(ctx: Context, hook: Fn): null {
  ctx.program.state(FailureHooks).hooks.push(hook);
  return null;
}
