// A page belongs to the person that it was made for. After someone else signs in from another tab, the browser sends
// that person's cookie with the old page's calls, so each call also says whose page it comes from.

import type { Context } from "../../context/context.ts";
import { andThen } from "../../context/waiting.ts";
import type { Eventually } from "../../values/value.ts";
import type { WebRequest } from "../request/request.ts";
import { personOf } from "../sessions/session-store.ts";
import { currentSession, sessionCookieName } from "../sessions/sessions.ts";
import { digestOf } from "./reading.ts";

const NO_ONE = "-";

/** A short name for whoever is signed in. It is no secret, and gives no access. */
export function ownerOf(ctx: Context): Eventually<string> {
  return andThen(currentSession(ctx), (session) =>
    session === null ? NO_ONE : digestOf(ctx.program, personOf(session)),
  );
}

/** Null for a page that is the same for everyone, which a shared cache may then keep. */
export function ownerOfPage(ctx: Context, request: WebRequest): Eventually<string | null> {
  const hasSession = request.usedVisitor || request.headers.cookie?.includes(sessionCookieName(ctx));
  return hasSession ? ownerOf(ctx) : null;
}

/** `claimed` is what the page was told, or empty. */
export const isForSomeoneElse = (ctx: Context, claimed: unknown): Eventually<boolean> =>
  typeof claimed === "string" && claimed !== "" && andThen(ownerOf(ctx), (owner) => owner !== claimed);
