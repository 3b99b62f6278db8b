import type { Context } from "../../context/context.ts";
import type { Session } from "../../context/visitor.ts";
import type { Steps } from "../../context/waiting.ts";
import { entryOf } from "../../values/map.ts";
import type { Eventually, Value } from "../../values/value.ts";
import { userKey } from "./session-data.ts";

/** Null if no one is signed in. */
export const userOf = (session: Session | null): Value => (session && entryOf(session.data, "user")) ?? null;

/** A text that is the same for all sessions of one user. One with no `user` could be anyone's, so it stands alone. */
export function personOf(session: Session): string {
  const user = userOf(session);
  return user === null ? `session ${session.family}` : `user ${userKey(user)}`;
}

/** Browsers keep no cookie for longer. */
export const MAX_SESSION_SECONDS = 400 * 86_400;

/** Where sessions live. Each call is about the context's tenant. */
export interface SessionStore {
  readonly defaultSeconds: number;
  /** The live session that a cookie's value stands for. */
  read(ctx: Context, cookie: string): Eventually<Session | null>;
  /** Whether it could still be read. Asking does not count as using it. */
  isLive(ctx: Context, session: Session): Eventually<boolean>;
  cookieFor(ctx: Context, session: Session): string;
  /** The start to give a session of this user that begins now. */
  startFor(ctx: Context, user: Value): Eventually<number>;
  add(ctx: Context, session: Session): Eventually<unknown>;
  /** Stores new data and a new expiry. It never revives a session that has ended. */
  update(ctx: Context, session: Session): Eventually<unknown>;
  /** False if it has ended, or was renewed by another request, in the meantime. */
  renew(ctx: Context, old: Session, fresh: Session): Steps<boolean>;
  /** Takes back a renewal whose cookie was never sent. */
  undoRenewal(ctx: Context, old: Session, fresh: Session): Eventually<unknown>;
  end(ctx: Context, family: string): Eventually<unknown>;
  /** Ends all but one family. Gives how many, if that can be known. */
  endAll(ctx: Context, user: Value, spared: string | null): Steps<number | null>;
}
