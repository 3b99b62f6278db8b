// An event stream or a live socket is let in once, and then stays open. It must not outlast the session that let it in.

import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import type { Session } from "../../context/visitor.ts";
import { recovering } from "../../context/waiting.ts";
import { equals } from "../../values/compare.ts";
import { sessionTenant } from "../settings.ts";
import { userOf } from "./session-store.ts";
import type { Ended, Sessions } from "./sessions.ts";

/** A session that expires, or that another process ends, is noticed within this time. */
const CHECK_MS = 5000;

interface Watch {
  readonly tenant: string | null;
  readonly session: Session;
  readonly onEnd: () => void;
}

const concerns = (ended: Ended, { tenant, session }: Watch) =>
  ended.tenant === tenant &&
  ("family" in ended
    ? ended.family === session.family
    : equals(ended.user, userOf(session)) && ended.spared !== session.family);

export class SessionWatch {
  private readonly watches = new Set<Watch>();
  private readonly sessions: Sessions;
  private isChecking = false;

  constructor(private readonly program: Program) {
    this.sessions = program.web.sessions;
    this.sessions.onEnd((_, ended) => {
      for (const watch of this.watches) if (concerns(ended, watch)) this.end(watch);
    });
  }

  /** Calls back once, when the session has ended. Gives the function that stops watching. */
  add(ctx: Context, session: Session, onEnd: () => void): () => void {
    const watch = { tenant: sessionTenant(ctx), session, onEnd };
    this.watches.add(watch);
    this.checkLater();
    return () => this.watches.delete(watch);
  }

  private end(watch: Watch): void {
    if (this.watches.delete(watch)) watch.onEnd();
  }

  private checkLater(): void {
    if (this.isChecking || this.watches.size === 0) return;
    this.isChecking = true;
    this.program.host.setTimer(CHECK_MS, () => void this.checkAll(), true);
  }

  private async checkAll(): Promise<void> {
    for (const watch of this.program.phase === "stopping" ? [] : [...this.watches]) {
      const ctx = Object.assign(this.program.newContext(), { tenant: watch.tenant });
      // A session that cannot be checked counts as ended. Its client connects again, and is then checked as any request is.
      const isLive = await recovering(
        () => this.sessions.store.isLive(ctx, watch.session),
        () => false,
      );
      if (!isLive) this.end(watch);
    }
    this.isChecking = false;
    if (this.program.phase !== "stopping") this.checkLater();
  }
}
