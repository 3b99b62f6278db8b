import type { ValueMap } from "../values/value.ts";

export interface Session {
  /** With the db store, this is the cookie: never show it. */
  readonly id: string;
  /** Stays the same when the session is renewed, and cannot be used to sign in. */
  readonly family: string;
  readonly data: ValueMap;
  /** Milliseconds since 1970. */
  readonly started: number;
  readonly expires: number;
  /** Whether the program chose how long it lasts. */
  readonly hasMaxAge: boolean;
}

/** The visitor's session as one request or job sees it, and the cookies that it has set. */
export class Visitor {
  /** `set-cookie` lines, by name, path and domain. */
  cookies: Map<string, string> | null = null;
  /** By tenant. */
  private readonly sessions = new Map<string | null, Session | null>();
  /** The branch after this one, in the same `parallel`. */
  next: Visitor | null = null;
  private changedTenants: Set<string | null> | null = null;

  constructor(
    /** False where no browser is listening: in a script, a job, or a call made with a token. */
    readonly hasBrowser: boolean,
    /** The session that a token stands for. */
    readonly lent: { readonly tenant: string | null; readonly session: Session } | null = null,
    private readonly parent: Visitor | null = null,
  ) {}

  /** Undefined until it has been read or set. */
  session(tenant: string | null): Session | null | undefined {
    const session = this.sessions.get(tenant);
    return session === undefined ? this.parent?.session(tenant) : session;
  }

  /** Notes what the store said, unless this work changed the session while it waited for that. */
  found(tenant: string | null, session: Session | null): Session | null {
    if (!this.sessions.has(tenant)) this.sessions.set(tenant, session);
    return this.sessions.get(tenant) ?? null;
  }

  change(tenant: string | null, session: Session | null): void {
    this.sessions.set(tenant, session);
    this.changedTenants ??= new Set();
    this.changedTenants.add(tenant);
  }

  /** Whether a later branch of the same `parallel` has changed the session. Its change then wins over this one's. */
  isOverruled(tenant: string | null): boolean {
    for (let later = this.next; later !== null; later = later.next) if (later.changedTenants?.has(tenant)) return true;
    return this.parent?.isOverruled(tenant) ?? false;
  }

  setCookie(key: string, line: string): void {
    if (!this.hasBrowser) return;
    this.cookies ??= new Map();
    this.cookies.set(key, line);
  }

  absorb(branch: Visitor): void {
    for (const [key, line] of branch.cookies ?? []) this.setCookie(key, line);
    for (const tenant of branch.changedTenants ?? []) this.change(tenant, branch.session(tenant) ?? null);
  }
}
