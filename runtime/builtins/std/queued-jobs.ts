import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { andThen, settle } from "../../context/waiting.ts";
import { failureFrom, refuseErrorsIn } from "../../values/errors.ts";
import { fail } from "../../values/failure.ts";
import { itemsOf } from "../../values/list.ts";
import { utf8Length } from "../../values/text.ts";
import { ErrorValue, type Eventually, type Fn, type Int, type List, type Value } from "../../values/value.ts";
import { parseWire, writeWire } from "../../values/wire.ts";
import { Queue } from "../../web/queue/queue.ts";
import { instantOf, readDateTime } from "./calendar.ts";

const DEFAULT_RETRIES = 20;
const MAX_ARGUMENT_BYTES = 16 * 1024 * 1024;
const LONGEST_DELAY_MS = 100 * 365 * 86_400_000;

export const openQueue = (program: Program): void => program.state(Queue).open();

interface EnqueueOptions {
  /** In seconds. */
  readonly after?: number;
  readonly at?: string | Int;
  readonly retries?: number;
  readonly key?: string | Int;
}

function dueTime(now: number, { after, at }: EnqueueOptions): number {
  if (after !== undefined && at !== undefined) fail("give the option `after` or `at`, not both");
  const atMs = typeof at === "string" ? 1000 * instantOf(readDateTime(at)) : Number(at ?? 0);
  const due = Math.max(atMs, now + Math.ceil(1000 * (after ?? 0)));
  return due - now <= LONGEST_DELAY_MS ? due : fail("a job can wait 100 years at most");
}

function admitChange(ctx: Context, action: string): void {
  if (ctx.toolCall?.readOnly) fail(`this tool is read-only, so it cannot ${action}`);
  ctx.toolCall?.noteChange("a change to the queue");
}

export function enqueue(ctx: Context, work: Fn, given: List | null = null, options: EnqueueOptions = {}) {
  const { program, tenant } = ctx;
  const { name, file, arity } =
    program.definitions.functions.find(({ call }) => call === work) ??
    fail("it takes a function that is declared with `fn` at a file's top level, since a job is saved by that name");
  const args = itemsOf(given);
  const [least, most] = arity;
  if (args.length < least || args.length > most) {
    const count = least === most ? least : `${least} to ${most}`;
    fail(`\`${name}\` takes ${count} argument${count === 1 ? "" : "s"}, but the list has ${args.length}`);
  }
  const error = args.find((arg) => arg instanceof ErrorValue);
  if (error) throw failureFrom(error, "a job's argument is an error", "pass it on with `?`, or test it");
  refuseErrorsIn(args);
  const text = writeWire(args, "a job's arguments", null, true);
  if (utf8Length(text) > MAX_ARGUMENT_BYTES) fail("a job's arguments can be 16 MB at most: save them, and pass an id");
  admitChange(ctx, "add a job");

  const queue = program.state(Queue);
  const job = { id: queue.newId(), name, file, arguments: text, tenant, retries: options.retries ?? DEFAULT_RETRIES };
  const { key } = options;
  const timing = {
    runAt: dueTime(program.host.now(), options),
    key: key === undefined ? null : program.host.sha256(JSON.stringify([tenant, name, `${key}`]), "base64url"),
  };
  return andThen(settle(queue.add(ctx, job, timing)), () => null);
}

export function deadJobs(ctx: Context, { limit = 100 } = {}): Eventually<Value> {
  return andThen(ctx.program.state(Queue).rows.dead(ctx, limit), (rows) =>
    rows.map((row) => ({
      id: row.id,
      name: row.name,
      arguments: parseWire(row.arguments),
      tries: row.failures,
      error: row.error,
      failed_at: `${new Date(row.failed_at).toISOString().slice(0, 19)}Z`,
    })),
  );
}

const isJobId = (id: string) => /^[\da-z]{24}$/.test(id);

export function retryJob(ctx: Context, id: string): Eventually<boolean> {
  const queue = ctx.program.state(Queue);
  admitChange(ctx, "retry a job");
  return andThen(isJobId(id) ? queue.rows.revive(ctx, id) : 0, (count) => {
    queue.wakeAfter(ctx, 0);
    return count > 0;
  });
}

export function discardJob(ctx: Context, id: string): Eventually<boolean> {
  admitChange(ctx, "discard a job");
  return isJobId(id) && andThen(ctx.program.state(Queue).rows.discard(ctx, id), Boolean);
}
