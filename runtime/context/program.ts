import { describeFailure, type Failure } from "../values/failure.ts";
import type { Eventually } from "../values/value.ts";
import { Context } from "./context.ts";
import type { Definitions } from "./definitions.ts";
import type { Host } from "./host.ts";
import { escapeControls, jsonLine, type Level } from "./log-lines.ts";
import { getOrAdd } from "./maps.ts";

/** The options of `quillo run` that the core reads. */
export interface Settings {
  readonly watch: boolean;
  /** Opens the MCP endpoint to local callers, with no one signed in. It is a setting so that it outlasts reloads. */
  readonly watchToken: string | null;
  /** The `--base` path, such as "/shop", or "". */
  readonly base: string;
  readonly instances: number;
  readonly maxBodyBytes: number;
  readonly maxToolCalls: number;
  /** Infinity for `off`. */
  readonly maxComputeMs: number;
  readonly log: "text" | "json" | "off";
  readonly jobs: boolean;
  readonly plainHttp: boolean;
  /** The process has no port, as under `quillo mcp`, and another process may be serving the same program. */
  readonly isBesideServer: boolean;
  /** It answers requests inside another Node server, and so has no address of its own. */
  readonly isMounted: boolean;
}

export const DEFAULT_SETTINGS: Settings = {
  watch: false,
  watchToken: null,
  base: "",
  instances: 1,
  maxBodyBytes: 10 * 1024 * 1024,
  maxToolCalls: 60,
  maxComputeMs: 30_000,
  log: "text",
  jobs: true,
  plainHttp: false,
  isBesideServer: false,
  isMounted: false,
};

export type Phase = "loading" | "serving" | "stopping";

type Hook = () => unknown;

/**
 * One loaded program: what it declares, and the state that lasts as long as it does. This layer cannot import the ones
 * that use it, so the `services.ts` of `db/`, `web/` and `mcp/` each add their own field to the type.
 */
export class Program {
  phase: Phase = "loading";
  /** Where it listens, such as `http://127.0.0.1:8080`. Set before it starts; null with no port. */
  address: string | null = null;
  /** Set by what needs a server though no route does, such as a job. */
  needsServer = false;
  /** Set by whoever wants to hear of changes: a live topic (`db:TABLE`, `var:NAME`) was written. */
  announce: ((ctx: Context, topic: string) => void) | null = null;
  /** Set by `on_failure`. */
  onFailure: ((ctx: Context | null, failure: Failure) => void) | null = null;
  /** Set by a host that watches over long work. Emitted code calls it now and then, and it may throw a Failure. */
  checkpoint: ((ctx: Context) => void) | null = null;
  /** Set by `translations`: the locale of a request, which numbers and money are written in. */
  localeOf: ((ctx: Context) => Eventually<string | null>) | null = null;
  /** Each tells whether a path from the program's folder, in lower case, is one of its SQLite databases. */
  readonly databaseFiles = new Set<(path: string) => boolean>();
  private readonly states = new Map<unknown, unknown>();
  private readonly startHooks: Hook[] = [];
  private readonly stoppingHooks: (() => void)[] = [];
  private readonly stopHooks: Hook[] = [];

  constructor(
    readonly host: Host,
    readonly settings: Settings,
    readonly definitions: Definitions,
  ) {}

  /**
   * This program's one instance of a class, made on first need. It is for the state of one feature whose code is loaded
   * on demand, such as the queue. What several features share is in `program.db`, `program.web` and `program.mcp`.
   */
  state<T>(Kind: new (program: Program) => T): T {
    return getOrAdd(this.states, Kind, () => new Kind(this)) as T;
  }

  newContext(): Context {
    return new Context(this);
  }

  /** Whether it has anything to serve once its top level has run. */
  get serves(): boolean {
    const { routes, endpoints } = this.definitions;
    return this.needsServer || this.settings.watch || routes.length > 0 || endpoints.length > 0;
  }

  onStart(hook: Hook): void {
    this.startHooks.push(hook);
  }

  /** The hook runs as soon as the program stops taking new work. Use it to end streams and other long requests. */
  onStopping(hook: () => void): void {
    this.stoppingHooks.push(hook);
  }

  /** Hooks run once the last request has its answer, one after another, the last added first. */
  onStop(hook: Hook): void {
    this.stopHooks.push(hook);
  }

  /** Like `onStop`, but the hook runs after all of those. Use it to close connections that they may still need. */
  onClose(hook: Hook): void {
    this.stopHooks.unshift(hook);
  }

  /** Begins serving. From here on jobs run, and builtins that are only for the top level fail. */
  async start(): Promise<void> {
    this.phase = "serving";
    for (const hook of this.startHooks.splice(0)) await hook();
  }

  beginStopping(): void {
    this.phase = "stopping";
    for (const hook of this.stoppingHooks.splice(0)) hook();
  }

  async stop(): Promise<void> {
    this.beginStopping();
    for (let hook = this.stopHooks.pop(); hook; hook = this.stopHooks.pop()) await hook();
  }

  /** A line for whoever runs the program. Control characters are escaped, so that no value can forge a line. */
  log(ctx: Context | null, message: string, level: Level = "warn"): void {
    if (this.settings.log !== "json") this.host.log(`quillo: ${escapeControls(message + requestMark(ctx))}`);
    else this.host.log(this.jsonLine(ctx, level, { message: message.replace(/^warning: /, "") }));
  }

  logFailure(ctx: Context | null, failure: Failure): void {
    const { message, place, calls } = failure;
    if (this.settings.log === "json") {
      const stack = calls.length > 0 ? describeFailure(failure) : undefined;
      this.host.log(this.jsonLine(ctx, "error", { message, file: place?.file, line: place?.line, stack }));
    } else {
      this.host.log(`quillo: ${describeFailure({ ...failure, message: escapeControls(message + requestMark(ctx)) })}`);
    }
    this.onFailure?.(ctx, failure);
  }

  /** The program's own output. */
  print(ctx: Context, text: string): void {
    this.host.print(this.settings.log === "json" ? this.jsonLine(ctx, "info", { message: text }) : text);
  }

  /** A line of `--log json`, with what ties it to its request. */
  jsonLine(ctx: Context | null, level: Level, fields: object): string {
    const origin = { rid: ctx?.request?.id, traceparent: ctx?.request?.traceparent, tenant: ctx?.tenant ?? undefined };
    return jsonLine(this.host.now(), level, { ...fields, ...origin });
  }
}

const requestMark = (ctx: Context | null) => (ctx?.request ? ` [request ${ctx.request.id}]` : "");
