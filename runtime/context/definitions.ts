import type { Place } from "../values/failure.ts";
import type { Field, Type } from "../values/types.ts";
import type { Eventually, Fn, Value } from "../values/value.ts";
import type { PageSources } from "./browser-code.ts";
import type { Context } from "./context.ts";

/** What a compiled program declares, as emitted data. */
export interface Definitions {
  /** The loaded source files, the main one first. */
  readonly files: readonly string[];
  /** The `//!` lines. */
  readonly description: string | null;
  /** In source order. */
  readonly routes: readonly Route[];
  readonly endpoints: readonly Endpoint[];
  /** The top-level functions that can reach `enqueue`; filled only if the program calls it. */
  readonly functions: readonly NamedFunction[];
  readonly tests: readonly TestBlock[];
  /** Null without components and styles. */
  readonly pages: PageSources | null;
  /** What `classes()` gives; filled only if the program calls it. */
  readonly classes: readonly string[];
}

export type PathSegment =
  | { readonly kind: "text"; readonly text: string }
  | {
      readonly kind: "parameter";
      readonly name: string;
      readonly type: "int" | "float" | "dec" | "num" | "str" | "date";
    }
  | { readonly kind: "rest"; readonly name: string };

export interface Route {
  readonly method: string;
  /** Its groups' segments included. */
  readonly path: readonly PathSegment[];
  readonly place: Place;
  /** What its patterns ask for, such as `["form", "qty"]`. */
  readonly fields: readonly (readonly [part: string, name: string])[];
  /**
   * Matches the patterns against `ctx.request`, then runs the middleware and the body.
   * `parameters` has the converted value of each segment that binds one, in order.
   *
   * With `steps`, it only asks whether the visitor may come in: it runs that many steps of middleware at most, leaves
   * out the route's own patterns and body, and gives null if nothing refused.
   */
  handle(ctx: Context, parameters: readonly Value[], steps?: number): Eventually<Value | Refusal>;
}

export type Problem = { readonly field: string; readonly message: string };

/** 400: the patterns do not fit, so the next route may try. 403: a middleware refused. */
export class Refusal {
  constructor(
    readonly status: 400 | 403,
    readonly problems: readonly Problem[],
  ) {}
}

/** A function that is called by name from outside the program. A `server fn mcp` is two endpoints, one of each sort. */
export type Endpoint = ServerFnEndpoint | McpEndpoint;

export interface ServerFnEndpoint extends EndpointFunction, ServerFnCallers {
  readonly kind: "serverFn";
}

export interface ServerFnCallers {
  /** The tools whose components can call it through an AI client, and what such a call does. Null if there are none. */
  readonly inTools: { readonly names: readonly string[]; readonly facts: ToolFacts } | null;
  /** The pages that may call it. If there are none, and `isOnErrorPage` is false, it cannot be called over HTTP. */
  readonly pages: readonly CallingPage[];
  /** The error page can call it, and anyone can get that. */
  readonly isOnErrorPage: boolean;
}

/** A route whose page can call a server fn. */
export interface CallingPage {
  /** Its place in `Definitions.routes`. */
  readonly route: number;
  /** How many steps of its middleware a call must pass. */
  readonly steps: number;
  /** An id that is equal for routes with the same middleware and group patterns. Empty if the route has neither. */
  readonly guard: string;
  /** The parameters of its path that the middleware looks at, each with the name of an argument that must equal it. */
  readonly checked: readonly { readonly parameter: string; readonly argument: string }[];
}

export interface McpEndpoint extends EndpointFunction {
  readonly kind: "tool" | "resource" | "prompt";
  /** A resource's URI or URI template; null for the other kinds. */
  readonly uri: string | null;
  readonly facts: ToolFacts;
  /** For a tool that may give a component: the names of the components and styled views that it may show, by id. */
  readonly parts?: Readonly<Record<string, string>>;
}

export const isMcpEndpoint = (endpoint: Endpoint): endpoint is McpEndpoint => endpoint.kind !== "serverFn";

interface EndpointFunction {
  readonly name: string;
  readonly description: string | null;
  readonly place: Place;
  readonly parameters: readonly Field[];
  readonly result: Type | null;
  /** Give undefined for an argument that should take its default. */
  readonly call: Fn;
}

/** What analysis found out about a tool, a resource or a prompt. Plain JSON data. */
export interface ToolFacts {
  /** All that it can reach is known, and none of that changes anything. */
  readonly readOnly: boolean;
  /** It may overwrite or remove something. False if its only changes are inserts. */
  readonly destructive: boolean;
  /** A second call with the same arguments surely changes nothing more. */
  readonly idempotent: boolean;
  /** It may reach an `http` call. */
  readonly openWorld: boolean;
  /** The `siteKey` of each question that it was seen to reach. */
  readonly questions: readonly string[];
  /** For a tool that declares no result, what the checker knows of the rows that it gives. */
  readonly inferredResult?: Type;
}

export interface NamedFunction {
  readonly name: string;
  readonly file: string;
  readonly arity: readonly [least: number, most: number];
  readonly call: Fn;
}

export interface TestBlock {
  readonly name: string;
  readonly place: Place;
  readonly run: Fn;
}
