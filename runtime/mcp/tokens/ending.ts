import type { Context } from "../../context/context.ts";
import { orLog } from "../../context/or-log.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import type { Eventually } from "../../values/value.ts";
import type { Ended } from "../../web/sessions/sessions.ts";
import { userText } from "./token.ts";

function remove(ctx: Context, ended: Ended): Eventually<unknown> {
  const { store } = ctx.program.mcp.tokens;
  if ("family" in ended) return store.remove(ctx, "family", ended.family);
  const tenant = ctx.program.web.settings.sharesSession ? null : (ended.tenant ?? "");
  return store.removeOfUser(ctx, tenant, userText(ended.user), ended.spared);
}

/** Ends the tokens that stand for the sessions that have ended. */
export function* endTokens(ctx: Context, ended: Ended): Steps<void> {
  yield* wait(remove(ctx, ended));
  // Deleting tokens is part of the program's transaction, but ending a session is not. After a rollback, delete them
  // again.
  ctx.transaction?.whenSettled((committed) => {
    if (committed) return;
    const outside = ctx.child();
    outside.transaction = null;
    void orLog(outside, "the tokens of an ended session could not be removed", () => remove(outside, ended));
  });
}
