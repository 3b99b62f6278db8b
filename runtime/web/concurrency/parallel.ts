import { ComputeMeter, type Context } from "../../context/context.ts";
import { type Steps, settle, wait } from "../../context/waiting.ts";
import { fail, Signal } from "../../values/failure.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { describeKind, type Eventually, type Fn, type Value } from "../../values/value.ts";
import { branchVisitor } from "../sessions/current-visitor.ts";

/**
 * Stops the other functions of a `parallel` once one has failed. It is never reported, since that failure already was.
 */
class Abandoned extends Signal {}

function* oneByOne(ctx: Context, functions: readonly Fn[]): Steps<Value[]> {
  const results: Value[] = [];
  for (const work of functions) results.push(yield* wait(work(ctx)));
  return results;
}

function* overlapped(ctx: Context, functions: readonly Fn[]): Steps<Value[]> {
  const meter = new ComputeMeter(ctx.meter?.limitMs ?? Number.POSITIVE_INFINITY, ctx.meter);
  const children = functions.map(() => Object.assign(ctx.child(), { meter }));
  const join = branchVisitor(ctx, children);
  const results: Eventually<Value>[] = [];
  try {
    for (const [index, work] of functions.entries()) results.push(work(children[index]));
    return (results.some((result) => result instanceof Promise) ? yield Promise.all(results) : results) as Value[];
  } catch (thrown) {
    meter.interruption = new Abandoned();
    void Promise.allSettled(results);
    throw thrown;
  } finally {
    join();
  }
}

export function parallel(ctx: Context, ...args: Value[]): Eventually<Value> {
  const given = args.length === 1 && isList(args[0]) ? itemsOf(args[0]) : args;
  const functions = given.map((item) =>
    typeof item === "function" ? item : fail(`it takes functions, or one list of them, not ${describeKind(item)}`),
  );
  // A transaction has one connection, and a tool's questions must come in the same order on every replay.
  return settle((ctx.transaction || ctx.toolCall?.mayAsk ? oneByOne : overlapped)(ctx, functions));
}
