import type { Context } from "../../context/context.ts";
import { Reply } from "../../context/signals.ts";
import { pause } from "../../context/timers.ts";
import { andThen, type Steps, settle, wait } from "../../context/waiting.ts";
import type { Driver } from "../../db/driver.ts";
import { databaseResult } from "../../db/errors.ts";
import { ANSWERS } from "../../db/own-schema.ts";
import type { TableAccess } from "../../db/own-tables.ts";
import { currentDatabase } from "../../db/program-database.ts";
import {
  isRefusal,
  optionsAndWork,
  Refusal,
  runTransaction,
  type TransactionCall,
} from "../../db/program-transaction.ts";
import { admitWrite } from "../../db/statements.ts";
import { isSuccess } from "../../db/transaction.ts";
import { fail } from "../../values/failure.ts";
import { ErrorValue, type Eventually, type Fn, type Int, Response, type Value } from "../../values/value.ts";
import { visitorOf } from "../sessions/current-visitor.ts";
import { currentSession } from "../sessions/sessions.ts";
import { type Answer, AnswerSlot, outcomeFrom, outcomeText } from "./answers.ts";
import { cookieDigest, keyOf, keyOwner, ownRequest, plainForm, requestDigest } from "./repeats.ts";
import { alreadySentPage, stillRunningPage } from "./resend-page.ts";

const DAY_SECONDS = 86_400;
const LONGEST_KEEP_SECONDS = 100 * 365 * DAY_SECONDS;
/** After a double click the browser shows the second answer, so that request waits for the first to end. */
const BROWSER_PATIENCE_MS = 20_000;
const LONGEST_PAUSE_MS = 200;

type Isolation = TransactionCall["isolation"];

interface IdempotentOptions {
  readonly isolation?: Isolation;
  readonly key?: string | Int;
  readonly required?: boolean;
  /** In seconds. */
  readonly keep?: number;
}

export function idempotent(ctx: Context, first: IdempotentOptions | Fn, second?: Fn): Eventually<Value> {
  const [options = {}, work] = optionsAndWork(first, second);
  return databaseResult(ctx, () => settle(runOnce(ctx, options, work)));
}

function* runOnce(ctx: Context, options: IdempotentOptions, work: Fn): Steps<Value> {
  const request = ownRequest(ctx);
  const key = options.key === undefined || options.key === "" ? request && keyOf(request) : `${options.key}`;
  if (key === null && options.required) refuse(ctx, 400, "this request needs an idempotency key");
  const driver = yield* wait(currentDatabase(ctx));
  if (key === null) return yield* transactUnlessRefused(ctx, driver, options.isolation, work);
  const keepSeconds = Math.min(options.keep ?? DAY_SECONDS, LONGEST_KEEP_SECONDS);
  // One request may make several calls, which all see the key that it came with.
  const ordinal = request && !options.key ? request.keyedCalls++ : 0;
  return yield* new KeyedCall(ctx, driver, [key, ordinal], keepSeconds, !options.key).run(options.isolation, work);
}

/** Unlike in `db.transaction`, a refusal is the answer even if a database error was never looked at. */
function transactUnlessRefused(ctx: Context, driver: Driver, isolation: Isolation, work: Fn): Steps<Value> {
  const unlessRefused = (result: Value) => {
    if (isRefusal(result)) throw new Refusal(result);
    return result;
  };
  return runTransaction(ctx, driver, { work: (inner: Context) => andThen(work(inner), unlessRefused), isolation });
}

const STILL_RUNNING = "a request with this idempotency key is still running";

/** Outside a request, as in a job, there is no one to answer, so the work fails. */
function refuse(ctx: Context, status: number, message: string): never {
  if (!ctx.request && !ctx.toolCall) fail(message);
  throw new Reply(
    status,
    status === 409 && !ctx.toolCall ? new Response(status, { "retry-after": "1" }, message) : message,
  );
}

/** One call of `idempotent` that has a key. */
class KeyedCall {
  private readonly table: TableAccess;
  private readonly request: string;

  constructor(
    private readonly ctx: Context,
    private readonly driver: Driver,
    private readonly key: readonly (string | number)[],
    private readonly keepSeconds: number,
    private readonly isRequestsKey: boolean,
  ) {
    this.table = ctx.program.db.ownTables.open(ANSWERS).in(driver);
    this.request = requestDigest(ctx);
  }

  *run(isolation: Isolation, work: Fn): Steps<Value> {
    const { ctx, driver } = this;
    const { host } = ctx.program;
    admitWrite(ctx, driver);
    const session = yield* wait(currentSession(ctx));
    const slot = this.slotOf(keyOwner(ctx, session));
    const [shared, name] = [ctx.program.db.shared, `answer:${slot.id}`];
    const form = plainForm(ctx);
    const deadline = host.monotonic() + (form ? BROWSER_PATIENCE_MS : 0);
    for (let pauseMs = 10; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      // Check the lease before reading. With a database in memory, a read would wait for the first request's
      // transaction.
      const isRunning = yield* wait(shared.isLeased(ctx, name));
      const known = isRunning ? null : yield* slot.read(ctx);
      if (known) return this.replay(known, session !== null);
      const lease = isRunning ? null : yield* shared.lease(name);
      if (lease) {
        try {
          // The first request may have ended since the last look.
          const saved = yield* slot.read(ctx);
          if (saved) return this.replay(saved, session !== null);
          if (!ctx.transaction) yield* wait(this.table.ensure(ctx));
          return yield* transactUnlessRefused(ctx, driver, isolation, (inner: Context) =>
            settle(this.runAndSave(inner, slot, work)),
          );
        } finally {
          yield* wait(lease.release());
        }
      }
      if (host.monotonic() >= deadline) {
        if (form) throw new Reply(409, stillRunningPage(ctx, form));
        refuse(ctx, 409, STILL_RUNNING);
      }
      yield pause(host, pauseMs);
    }
  }

  private slotOf(owner: string): AnswerSlot {
    const { program, tenant } = this.ctx;
    return new AnswerSlot(program, this.table, JSON.stringify([tenant, owner, ...this.key]));
  }

  private *runAndSave(ctx: Context, slot: AnswerSlot, work: Fn): Steps<Value> {
    const visitor = visitorOf(ctx);
    const [earlierCookies, before] = [new Map(visitor.cookies), yield* wait(currentSession(ctx))];
    let outcome: Value | Reply;
    try {
      outcome = yield* wait(work(ctx));
    } catch (thrown) {
      if (!isSuccess(ctx, thrown)) throw thrown;
      outcome = thrown;
    }
    if (outcome instanceof ErrorValue || isRefusal(outcome)) return outcome;

    const answer: Answer = {
      request: this.request,
      senders: [cookieDigest(ctx), cookieDigest(ctx, visitor.cookies?.values())],
      cookies: [...(visitor.cookies ?? [])].filter(([name, line]) => earlierCookies.get(name) !== line),
      outcome: outcomeText(ctx, outcome),
    };
    const expires = ctx.program.host.now() + Math.ceil(1000 * this.keepSeconds);
    // The lease may expire if this process stalls. So it is this row's unique key that stops a second run from
    // committing.
    if (!(yield* slot.write(ctx, answer, expires))) refuse(ctx, 409, STILL_RUNNING);
    // After a sign-up or a sign-out, a repeat arrives with the new session or with none. So store the answer under
    // those too.
    const after = yield* wait(currentSession(ctx));
    for (const session of after?.id === before?.id ? [] : [after, null]) {
      const other = this.slotOf(keyOwner(ctx, session));
      if (other.id !== slot.id) yield* other.write(ctx, answer, expires);
    }
    if (outcome instanceof Reply) throw outcome;
    return outcome;
  }

  private replay({ request, senders, cookies, outcome: text }: Answer, hasSession: boolean): Value {
    const { ctx } = this;
    // Visitors without a session share their keys, and only their cookies tell them apart.
    if (request !== this.request || !(hasSession || senders.includes(cookieDigest(ctx)))) {
      // Offer to send the form again only if the key came with the request. A key that the program chose would not
      // change.
      const form = this.isRequestsKey ? plainForm(ctx) : null;
      if (form) throw new Reply(422, alreadySentPage(ctx, form));
      refuse(ctx, 422, "this idempotency key was already used for another request");
    }
    for (const [name, line] of cookies) visitorOf(ctx).setCookie(name, line);
    const web = ownRequest(ctx);
    if (web) web.isReplay = true;
    const outcome = outcomeFrom(text);
    if (outcome instanceof Reply) throw outcome;
    return outcome;
  }
}
