import type { Context } from "../context/context.ts";
import { isMcpEndpoint } from "../context/definitions.ts";
import type { Program } from "../context/program.ts";
import { type Steps, settle } from "../context/waiting.ts";
import type { Eventually, Fn, Response } from "../values/value.ts";
import type { WebRequest } from "../web/request/request.ts";
import { CallLimit } from "./call-limit.ts";
import { Relay } from "./http/relay.ts";
import { SessionSubscriptions } from "./http/session-subscriptions.ts";
import { HttpTransport } from "./http/transport.ts";
import { Catalog } from "./primitives/catalog.ts";
import { States } from "./questions/states.ts";
import type { Watcher } from "./subscriptions/watcher.ts";
import { endTokens } from "./tokens/ending.ts";
import { Tokens } from "./tokens/tokens.ts";

declare module "../context/program.ts" {
  interface Program {
    /** Set by `attachMcp`, and so only for a program that has a `fn mcp` or names a builtin that needs it. */
    mcp: McpServices;
  }
}

/** What the HTTP transport needs of `mcp_oauth`, whose code is loaded only for a program that calls it. */
export interface AuthorizationServer {
  /** Whether it was given no public address, and so serves the clients of this machine. */
  readonly isLocal: boolean;
  /** Null for a path that is not its own. */
  handle(ctx: Context, request: WebRequest, path: string): Eventually<Response> | null;
  /** What the MCP endpoint's 401 points to. Null where OAuth is not served. */
  resourceMetadataUrl(ctx: Context, request: WebRequest): Steps<string | null>;
}

/** The objects of `mcp/` that a program has one of. */
class McpServices {
  readonly tokens: Tokens;
  readonly states: States;
  readonly relay: Relay;
  readonly subscriptions: SessionSubscriptions;
  readonly callLimit: CallLimit;
  readonly watchersByUser = new Map<string, Set<Watcher>>();
  /** Set by `mcp_oauth`. */
  oauth: AuthorizationServer | null = null;
  /** The functions given to `mcp_guard`. */
  readonly guards: Fn[] = [];
  /** The functions given to `on_tool_call`. */
  readonly auditors: Fn[] = [];
  private madeCatalog: Catalog | null = null;

  constructor(private readonly program: Program) {
    const { shared } = program.db;
    this.tokens = new Tokens(program);
    this.states = new States(program, shared);
    this.relay = new Relay(program, shared);
    this.subscriptions = new SessionSubscriptions(program, shared);
    this.callLimit = new CallLimit(program);
    program.onStopping(() => {
      for (const watchers of this.watchersByUser.values()) for (const watcher of watchers) watcher.close();
    });
  }

  get catalog(): Catalog {
    this.madeCatalog ??= new Catalog(this.program);
    return this.madeCatalog;
  }
}

/** Sets `program.mcp`, before the top level runs. Calling it again changes nothing. */
export function attachMcp(program: Program): McpServices {
  if (program.mcp) return program.mcp;
  program.mcp = new McpServices(program);
  if (program.definitions.endpoints.some(isMcpEndpoint)) program.web.mounts.push(new HttpTransport());
  program.web.sessions.onEnd((ctx, ended) => settle(endTokens(ctx, ended)));
  return program.mcp;
}
