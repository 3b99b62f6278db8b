import type { Value } from "../values/value.ts";

/** What a token was narrowed to. */
export interface Scope {
  readonly readOnly: boolean;
  /** The names of the tools, resources and prompts that it may use. Null for all. */
  readonly tools: readonly string[] | null;
}

export const FULL_SCOPE: Scope = { readOnly: false, tools: null };

/** An authenticated sender of requests. */
export interface Caller {
  /** Unique to the token or the signed-in session. Question states and MCP sessions are bound to it. */
  readonly key: string;
  /** Null when no one is signed in. */
  readonly user: Value;
  readonly tokenId: string | null;
  readonly scope: Scope;
  /** The key under which its calls count towards the call limit, within the tenant. Null for no limit. */
  readonly limitKey: string | null;
}

/** Whoever started the process. */
export const STDIO_CALLER: Caller = { key: "stdio", user: null, tokenId: null, scope: FULL_SCOPE, limitKey: null };

export const WATCH_CALLER: Caller = { ...STDIO_CALLER, key: "watch", limitKey: "mcp:watch" };

export const userLimitKey = (userText: string): string => `mcp:user:${userText}`;
