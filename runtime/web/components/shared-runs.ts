import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import type { Session } from "../../context/visitor.ts";
import { andThen, recovering, type Steps, wait } from "../../context/waiting.ts";
import { textOf } from "../../values/print.ts";
import type { Eventually } from "../../values/value.ts";
import type { HttpRequest } from "../messages.ts";
import { requestContext, type WebRequest } from "../request/request.ts";
import { visitorOf } from "../sessions/current-visitor.ts";
import { sessionDataText } from "../sessions/session-data.ts";
import { sessionTenant } from "../settings.ts";
import type { Reading } from "./reading.ts";

/**
 * How long a run's result is kept for sharing. The pages that one change woke all ask within this time, unless their
 * spacing is longer.
 */
const KEPT_MS = 1000;

export interface LoaderRun<Result> {
  readonly ctx: Context;
  readonly handshake: HttpRequest;
  readonly session: Session | null;
  /** The tenant, the loader and its arguments. */
  readonly call: string;
  readonly reading: Reading;
  /** From `SharedRuns.mark`, when the page last heard of a change. Null for a first run, which is always its own. */
  readonly wokenAt: number | null;
  load(ctx: Context): Eventually<Result>;
}

/** Picks out a part of a request that a loader read. */
type Input = (message: HttpRequest) => unknown;

interface Shared<Result> {
  readonly startedAt: number;
  /** Null if the run failed or changed something. */
  readonly outcome: Eventually<{ result: Result; keys: string[]; fits(other: HttpRequest): boolean } | null>;
  /** Whether something that it read may have changed since it began. */
  isOutdated(): boolean;
}

/**
 * Lets the pages that one change wakes share a run of their loader. They must have the same tenant, arguments, path
 * parameters and session data, and agree in whatever else of the request the loader read, such as a cookie or the language.
 */
export class SharedRuns<Result> {
  private readonly latest = new Map<string, Shared<Result>>();
  private marks = 0;

  constructor(private readonly program: Program) {}

  /** The next tick of a logical clock, which tells whether a run began after a change. */
  mark(): number {
    return ++this.marks;
  }

  *run(run: LoaderRun<Result>): Steps<Result> {
    const { handshake, session, reading, wokenAt } = run;
    // `user_sessions` tells a user's sessions apart, and only the database's store has it.
    const family = this.program.web.settings.sessionStore === "db" ? session?.family : null;
    const key = JSON.stringify([
      run.call,
      textOf(run.ctx.request?.field("params") ?? null),
      handshake.target,
      family,
      session && sessionDataText(session.data),
    ]);
    const shared = this.latest.get(key);
    if (shared && wokenAt !== null && shared.startedAt > wokenAt) {
      const outcome = yield* wait(shared.outcome);
      if (outcome?.fits(handshake)) {
        for (const topic of outcome.keys) reading.add(topic);
        if (shared.isOutdated()) reading.wake(null, false);
        return outcome.result;
      }
    }
    return yield* wait(this.runOwn(key, run));
  }

  private runOwn(key: string, { ctx: outer, handshake, session, reading, wokenAt, load }: LoaderRun<Result>) {
    const { program, latest } = this;
    const inputs = new Map<string | symbol, Input>();
    const ctx = requestContext(program, noting(handshake, inputs));
    // Forget the reads made in creating the context: the target is in the key already, and the id is only for the log.
    inputs.clear();
    ctx.tenant = outer.tenant;
    (ctx.request as WebRequest).replaced = (outer.request as WebRequest).replaced;
    ctx.follow = reading.follow;
    visitorOf(ctx).found(sessionTenant(ctx), session);
    const [startedAt, wakes] = [this.mark(), reading.wakes];
    const loading = load(ctx);
    if (wokenAt === null) return loading;

    const fits = (other: HttpRequest) => [...inputs.values()].every((input) => input(other) === input(handshake));
    const outcome = recovering(
      () => andThen(loading, (result) => (reading.isShareable ? { result, keys: reading.lastRead(), fits } : null)),
      () => null,
    );
    const shared = { startedAt, outcome, isOutdated: () => reading.wakes !== wakes || !reading.isShareable };
    latest.set(key, shared);
    program.host.setTimer(KEPT_MS, () => latest.get(key) === shared && latest.delete(key), true);
    return loading;
  }
}

/** The same request, which notes in `inputs` each part of it that is read. */
function noting(message: HttpRequest, inputs: Map<string | symbol, Input>): HttpRequest {
  const headers = new Proxy(message.headers, {
    get(target, name: string) {
      inputs.set(`header ${String(name)}`, (other) => other.headers[name]);
      return target[name];
    },
    ownKeys(target) {
      inputs.set("headers", (other) => Object.keys(other.headers).join());
      return Reflect.ownKeys(target);
    },
  });
  return new Proxy(message, {
    get(target, name: keyof HttpRequest) {
      if (name === "headers") return headers;
      inputs.set(name, (other) => other[name]);
      return target[name];
    },
  });
}
