import { ComputeMeter, type Context } from "../../context/context.ts";
import type { Problem } from "../../context/definitions.ts";
import type { Program } from "../../context/program.ts";
import type { CurrentRequest } from "../../context/request.ts";
import type { Visitor } from "../../context/visitor.ts";
import { placeText } from "../../values/failure.ts";
import type { HeadCall } from "../../values/head-tags.ts";
import { mapFrom } from "../../values/map.ts";
import { textOf } from "../../values/print.ts";
import { builtinError, type Value, type ValueMap } from "../../values/value.ts";
import type { HttpRequest } from "../messages.ts";
import type { HeaderPolicy } from "../protection/header-policy.ts";
import { RequestBody } from "./body.ts";
import { parseCookies } from "./cookie-text.ts";
import { type Match, paramsOf } from "./router.ts";
import { type Pair, parsePairs, pathSegments } from "./url-text.ts";

const USABLE_ID = /^[\x20-\x7e]{1,200}$/;
const TRACEPARENT = /^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/;
const LOCAL_HOST = /^(?:(?:[^:]+\.)?localhost\.?|127(?:\.\d{1,3}){3}|\[::1\])(?::\d*)?$/i;
const FORWARDING = /^(?:forwarded$|x-forwarded-)/;

const OWNER = Symbol("request");

/** Shared by all requests, so that V8 keeps one shape for them. */
const LAZY_FIELDS = ["query", "headers", "cookies", "form", "json", "files", "bytes"].map((name) => {
  function get(this: { [OWNER]: WebRequest }) {
    return this[OWNER].field(name);
  }
  return [name, { get, enumerable: true }] as const;
});

/** The request being answered. Each part of it is worked out when it is first asked for. */
export class WebRequest implements CurrentRequest {
  readonly id: string;
  readonly method: string;
  readonly headers: HttpRequest["headers"];
  /** Undecoded. */
  readonly path: string;
  readonly queryString: string;
  /** The route being tried. */
  match: Match | null = null;
  /** During a server fn's call, the fields that the program reads from the calling page's address instead. */
  replaced: Readonly<Record<string, () => Value>> | null = null;
  /** Set while a loader's middleware runs. If its writes woke loaders, their middleware would write again, for ever. */
  announcesNothing = false;
  problems: readonly Problem[] | null = null;
  mcp: Value = null;
  /** The tool that it calls, for the log. */
  tool: string | null = null;
  lacksTenant = false;
  lookedUpBy: string | null = null;
  /** Whether a cookie or the session was read or set, which makes the answer the visitor's own. */
  usedVisitor = false;
  visitor: Visitor | null = null;
  /** Set when the route chose protective headers for this one answer. */
  policy: HeaderPolicy | null = null;
  /** The request headers that the answer depends on. */
  varies: string[] | null = null;
  /** How often `idempotent` has used its key, and whether that found an earlier answer. */
  keyedCalls = 0;
  isReplay = false;
  /** Set once it has read a file that a visitor uploaded. It lists those that were read as text. */
  uploadsRead: string[] | null = null;
  headIsOut = false;
  headCalls: HeadCall[] | null = null;
  private knownSegments: string[] | null = null;
  private byName: Partial<Record<string, Map<string, Value[]>>> | null = null;
  private knownPairs: Pair[] | null = null;
  private knownQuery: ValueMap | null = null;
  private knownHeaders: ValueMap | null = null;
  private knownCookies: ValueMap | null = null;
  private knownBody: RequestBody | null = null;
  private knownNonce: string | null = null;

  constructor(
    private readonly program: Program,
    readonly message: HttpRequest,
  ) {
    const { method, target, headers } = message;
    const mark = target.indexOf("?");
    const id = headers["x-request-id"];
    this.id = id !== undefined && USABLE_ID.test(id) ? id : freshId(program);
    this.method = method;
    this.headers = headers;
    this.path = mark < 0 ? target : target.slice(0, mark);
    this.queryString = mark < 0 ? "" : target.slice(mark + 1);
  }

  /** The path's decoded segments. */
  get segments(): readonly string[] {
    this.knownSegments ??= pathSegments(this.path);
    return this.knownSegments;
  }

  get traceparent(): string | undefined {
    const { traceparent } = this.headers;
    return traceparent !== undefined && TRACEPARENT.test(traceparent) ? traceparent : undefined;
  }

  get body(): RequestBody {
    this.knownBody ??= new RequestBody(this.message);
    return this.knownBody;
  }

  /** In lower case, without parameters; "" for none. */
  get mediaType(): string {
    return this.body.mediaType;
  }

  get cookies(): ValueMap {
    this.usedVisitor = true;
    this.knownCookies ??= parseCookies(this.headers.cookie ?? "");
    return this.knownCookies;
  }

  /** Whether it is a GET or a HEAD. */
  get onlyReads(): boolean {
    return this.method === "GET" || this.method === "HEAD";
  }

  /** Whether it was sent to this machine by name, and through no proxy. */
  get isLocal(): boolean {
    return LOCAL_HOST.test(this.headers.host ?? "") && !Object.keys(this.headers).some((name) => FORWARDING.test(name));
  }

  /** Whether a browser says that another site's page sent it. */
  get isCrossSite(): boolean {
    const { "sec-fetch-site": site, origin, host } = this.headers;
    if (site !== undefined) return site === "cross-site" || site === "same-site";
    return origin !== undefined && /^[^:]+:\/\/(.*)/.exec(origin)?.[1].toLowerCase() !== (host ?? "").toLowerCase();
  }

  vary(header: string): void {
    this.varies ??= [];
    if (!this.varies.includes(header)) this.varies.push(header);
  }

  nonce(): string {
    this.knownNonce ??= this.program.host.secureToken(18, "base64url");
    return this.knownNonce;
  }

  onGone(listener: () => void): void {
    this.message.onGone?.(listener);
  }

  field(name: string): Value {
    if (this.replaced !== null && Object.hasOwn(this.replaced, name)) return this.replaced[name]();
    switch (name) {
      case "method":
        return this.method;
      case "path":
        return this.path;
      case "query_string":
        return this.queryString;
      case "ip":
        return this.message.ip;
      case "id":
        return this.id;
      case "params":
        return this.params();
      case "query":
        this.knownQuery ??= mapFrom(this.queryPairs());
        return this.knownQuery;
      case "headers":
        this.knownHeaders ??= this.headerMap();
        return this.knownHeaders;
      case "cookies":
        return this.cookies;
      case "body":
        return this.bodyText();
      case "bytes":
        return this.message.bytes ?? this.program.host.encodeUtf8(this.message.body);
      case "json":
        return this.body.json();
      case "form":
        return this.body.form();
      case "files":
        return this.body.files();
      case "problems":
        return this.problems;
      case "mcp":
        return this.mcp;
      default:
        return null;
    }
  }

  /** Getters keep a middleware from parsing what it never reads, and from seeming to have read the cookies. */
  whole(): ValueMap {
    const { ip } = this.message;
    const { method, path, queryString, id } = this;
    const whole: Record<string, Value> = {
      method,
      path,
      query_string: queryString,
      ip,
      id,
      params: this.params(),
      body: this.bodyText(),
    };
    Object.defineProperty(whole, OWNER, { value: this });
    for (const [name, getter] of LAZY_FIELDS) Object.defineProperty(whole, name, getter);
    if (this.replaced !== null)
      for (const name of ["path", "query_string", "params"])
        Object.defineProperty(whole, name, { get: () => this.field(name) });
    if (this.problems !== null) whole.problems = this.problems;
    if (this.mcp !== null) whole.mcp = this.mcp;
    return whole;
  }

  all(part: "query" | "form" | "files", name: string): readonly Value[] {
    this.byName ??= {};
    this.byName[part] ??= groupedByName(
      part === "files"
        ? this.body.uploads().map((upload) => [upload.field, upload])
        : part === "query"
          ? this.queryPairs()
          : this.body.pairs(),
    );
    return this.byName[part].get(name) ?? [];
  }

  uploaded(upload: ValueMap): string | Uint8Array | null {
    return this.body.contentOf(upload);
  }

  private bodyText(): Value {
    const { body, textProblem } = this.message;
    return textProblem ? builtinError(`${textProblem}, or read \`request.bytes\``) : body;
  }

  private queryPairs(): Pair[] {
    this.knownPairs ??= parsePairs(this.queryString);
    return this.knownPairs;
  }

  private params(): ValueMap {
    return this.match ? paramsOf(this.match) : {};
  }

  private headerMap(): ValueMap {
    // Node gives a request's `set-cookie` as a list.
    const map = mapFrom(Object.entries(this.headers).map(([name, value]) => [name, `${value}`]));
    if (!Object.hasOwn(map, "cookie")) return map;
    const get = () => {
      this.usedVisitor = true;
      return this.headers.cookie;
    };
    return Object.defineProperty(map, "cookie", { get });
  }
}

function freshId({ host }: Program): string {
  // Each half is six digits in base 32, and small enough for V8's quickest integers.
  const half = () => (2 ** 25 + ((host.random() * 2 ** 29) | 0)).toString(32);
  return half() + half();
}

export const requestOf = (ctx: Context): WebRequest | null => ctx.request as WebRequest | null;

/** An error value does not know where it was made, so the line is that of the route. */
export function logAtRoute(ctx: Context, message: string): void {
  const place = requestOf(ctx)?.match?.route.place;
  ctx.program.log(ctx, place ? `${placeText(place)}: ${message}` : message);
}

export function requestContext(program: Program, message: HttpRequest): Context {
  const ctx = program.newContext();
  ctx.request = new WebRequest(program, message);
  ctx.meter = new ComputeMeter(program.settings.maxComputeMs);
  if (!program.settings.watch) {
    ctx.mask = ({ payload }) => logAtRoute(ctx, `an error was kept from the visitor: ${textOf(payload)}`);
  }
  return ctx;
}

/** Forms written for PHP or Rails call a repeated field `tag[]`. That counts as `tag`. */
function groupedByName(pairs: readonly (readonly [string, Value])[]): Map<string, Value[]> {
  const groups = new Map<string, Value[]>();
  for (const [name, value] of pairs) {
    for (const key of name.endsWith("[]") ? [name, name.slice(0, -2)] : [name]) {
      if (!groups.get(key)?.push(value)) groups.set(key, [value]);
    }
  }
  return groups;
}
