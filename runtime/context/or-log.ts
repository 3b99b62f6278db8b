import type { Eventually } from "../values/value.ts";
import type { Context } from "./context.ts";
import { toFailure } from "./to-failure.ts";
import { recovering } from "./waiting.ts";

/** Does work whose failure must not fail its caller. The log then gets the `consequence`, and the reason after it. */
export const orLog = (ctx: Context, consequence: string, work: () => unknown): Eventually<unknown> =>
  recovering(work, (thrown) => ctx.program.log(ctx, `${consequence}: ${toFailure(thrown).message}`));
