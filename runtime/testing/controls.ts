// The builtins with which a test controls the program's surroundings, such as the clock.

import type { Context } from "../context/context.ts";
import { systemSql } from "../db/system-sql.ts";
import { fail } from "../values/failure.ts";
import { entryOf } from "../values/map.ts";
import { durationSeconds } from "../values/options.ts";
import { textOf } from "../values/print.ts";
import type { Fn, Value, ValueMap } from "../values/value.ts";
import { stageOf } from "./stage.ts";
import { shortened } from "./transcript.ts";

export function findToken(_: Context, answer: ValueMap): string {
  const body = textOf(entryOf(answer, "body") ?? "");
  const status = textOf(entryOf(answer, "status") ?? null);
  return (
    /qmcp_[\w-]{43}/.exec(body)?.[0] ?? fail(`the answer holds no token: ${status} ${shortened(body, 200)}`.trim())
  );
}

export async function advance(ctx: Context, duration: Value): Promise<null> {
  const ms = Math.round(durationSeconds(duration, "the duration") * 1000);
  const { clock, transcript } = stageOf(ctx);
  await transcript.exchange(`(${textOf(duration)}${typeof duration === "string" ? "" : "s"} later)`, () =>
    clock.advance(ms),
  );
  return null;
}

export function stubHttp(ctx: Context, prefix: string, answer: Fn): null {
  stageOf(ctx).stubs.add(prefix, answer);
  return null;
}

export function stubOpenId(ctx: Context, claims: ValueMap): null {
  if (typeof entryOf(claims, "sub") !== "string")
    fail("the claims need a `sub`, the text by which a provider knows a person");
  ctx.program.web.settings.stubbedClaims = claims;
  return null;
}

export async function restart(ctx: Context): Promise<null> {
  const stage = stageOf(ctx);
  if (stage.program.phase === "loading") fail("the program has not started yet");
  await stage.transcript.exchange("(the program restarts)", () => stage.restart(ctx));
  return null;
}

export async function database(ctx: Context, state: "down" | "up"): Promise<null> {
  const stage = stageOf(ctx);
  await stage.transcript.exchange(
    state === "down" ? "(the database goes down)" : "(the database is back)",
    async () => {
      stage.databaseIsDown = state === "down";
    },
  );
  return null;
}

export const runSystemSql = (ctx: Context, sql: string, ...values: Value[]) => systemSql(ctx, sql, values);

export const quietly = (ctx: Context, work: Fn): Promise<Value> => stageOf(ctx).transcript.quietly(() => work(ctx));

export const sentMail = (ctx: Context): Value => [...stageOf(ctx).outbox.sent];

export function mailServer(ctx: Context, state: "down" | "up"): null {
  const { outbox, transcript } = stageOf(ctx);
  outbox.isDown = state === "down";
  transcript.print(outbox.isDown ? "(the mail server goes down)" : "(the mail server is back)");
  return null;
}
