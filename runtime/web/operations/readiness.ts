import { ComputeMeter, type Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { within } from "../../context/timers.ts";
import { toFailure } from "../../context/to-failure.ts";
import { runToCompletion } from "../../context/unseen-errors.ts";
import { ownRows } from "../../db/driver.ts";
import { DatabaseError } from "../../db/errors.ts";
import { describeFailure, fail } from "../../values/failure.ts";
import { mapFrom } from "../../values/map.ts";
import { nestedText, textOf } from "../../values/print.ts";
import { ErrorValue, type Eventually, type Fn, type Value, type ValueMap } from "../../values/value.ts";

const DATABASE = "database";
const LIMIT_MS = 5000;

type Check = (ctx: Context) => Eventually<Value>;
type Verdict = { readonly ready: boolean; readonly checks: ValueMap };

async function askDatabase(ctx: Context): Promise<Value> {
  await ownRows(ctx, ctx.program.db.databases.single(), "select 1");
  return true;
}

/** What `/_quillo/ready` asks: the database, and the program's own checks. */
export class Readiness {
  private readonly checks = new Map<string, Check>();
  /** Anyone may ask, so each check runs once for all who are waiting, and one that hangs is not started again. */
  private readonly running = new Map<string, Promise<boolean>>();

  constructor(private readonly program: Program) {}

  add(name: string, check: Fn): void {
    if (name === DATABASE) fail(`"${DATABASE}" is the name of Quillo's own check: choose another`);
    if (this.checks.has(name)) fail(`there is a check called ${nestedText(name)} already`);
    this.checks.set(name, (ctx) => runToCompletion(ctx, check));
  }

  async check(): Promise<Verdict> {
    const own: [string, Check][] = this.program.db.databases.isConfigured ? [[DATABASE, askDatabase]] : [];
    const all = [...own, ...this.checks];
    const passed = await Promise.all(all.map(([name, check]) => this.running.get(name) ?? this.start(name, check)));
    const checks = mapFrom(all.map(([name], index) => [name, passed[index] ? "ok" : "failed"]));
    return { ready: passed.every(Boolean), checks };
  }

  private start(name: string, check: Check): Promise<boolean> {
    const { program } = this;
    const checking = this.problemOf(check).finally(() => this.running.delete(name));
    const outcome = within(program.host, LIMIT_MS, checking, () => `it took over ${LIMIT_MS / 1000} s`);
    // The reason may hold an address or a secret, so only the log has it.
    const passed = outcome.then((problem) => {
      if (problem !== null) program.log(null, `not ready: ${name}: ${problem}`);
      return problem === null;
    });
    this.running.set(name, passed);
    return passed;
  }

  private async problemOf(check: Check): Promise<string | null> {
    const ctx = this.program.newContext();
    ctx.meter = new ComputeMeter(LIMIT_MS);
    try {
      const result = await check(ctx);
      return result instanceof ErrorValue ? textOf(result.payload) : result === false ? "it gave false" : null;
    } catch (thrown) {
      return thrown instanceof DatabaseError ? textOf(thrown.payload) : describeFailure(toFailure(thrown));
    }
  }
}

export function ready(ctx: Context, name: string, check: Fn): null {
  ctx.program.state(Readiness).add(name, check);
  return null;
}
