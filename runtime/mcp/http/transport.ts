import type { Context } from "../../context/context.ts";
import { andThen, type Steps, settle, wait } from "../../context/waiting.ts";
import { type Eventually, PRIVATE_ERROR_TEXT, Response, type Value } from "../../values/value.ts";
import type { Mount } from "../../web/mount.ts";
import type { WebRequest } from "../../web/request/request.ts";
import { findTenant } from "../../web/settings.ts";
import type { Caller } from "../caller.ts";
import { declaredVersion, unknownClient } from "../client.ts";
import { errorText, idMember, member, parseBody, type RequestId, RpcError, TURNED_AWAY } from "../json-rpc.ts";
import { MCP_PATH } from "../paths.ts";
import { toolError } from "../primitives/tool.ts";
import { Refused } from "../questions/halts.ts";
import { Round } from "../questions/round.ts";
import { MODERN, OLDEST_OVER_HTTP } from "../revisions.ts";
import { asRpcError, responseText } from "../serve.ts";
import { authenticate, hasBearerToken } from "./authenticate.ts";
import { isPreflight, preflightResponse, withCors } from "./cors.ts";
import { notificationStream } from "./notification-stream.ts";
import { JSON_HEADERS, Post } from "./post.ts";

const turnedAway = (status: number, message: string, headers?: Record<string, string>) =>
  new RpcError(TURNED_AWAY, message, { status, headers });

/** The MCP endpoint at `/_quillo/mcp`, and the OAuth paths of a program that has them. */
export class HttpTransport implements Mount {
  /** A token names its tenant, so `tenant_from` must not run first. */
  readonly findsTenant = true;

  handle(ctx: Context, request: WebRequest): Eventually<Response> | null {
    const path = request.path === MCP_PATH ? MCP_PATH : `/${request.segments.join("/")}`;
    if (path !== MCP_PATH) return ctx.program.mcp.oauth?.handle(ctx, request, path) ?? null;
    if (isPreflight(request)) return preflightResponse(request);
    const response = settle(this.answer(ctx, request));
    return request.isCrossSite && !reliesOnCookie(request) ? andThen(response, withCors) : response;
  }

  private *answer(ctx: Context, request: WebRequest): Steps<Response> {
    let body: Value = null;
    try {
      if (reliesOnCookie(request) && request.isCrossSite)
        throw turnedAway(403, "the request came from another site's page");
      const caller = yield* this.requireCaller(ctx, request);
      if (request.method !== "POST") {
        const stream = request.method === "GET" ? yield* notificationStream(ctx, request, caller) : null;
        if (stream) return stream;
        throw turnedAway(405, "send the MCP endpoint a POST", { allow: "POST" });
      }
      if (request.mediaType !== "application/json") throw turnedAway(415, "the body must be application/json");
      body = parseBody(request.message.body);
      return yield* wait(new Post(ctx, request, caller).answer(body));
    } catch (thrown) {
      // The body of an unauthenticated request is parsed only if it is small, so that the refusal can repeat its id.
      body ??= smallBody(request);
      const id = idMember(body);
      if (thrown instanceof Refused && id !== null) return refusedQuestion(ctx, thrown, id, body);
      const error = asRpcError(ctx, thrown);
      return new Response(
        error.details.status ?? 200,
        { ...JSON_HEADERS, ...error.details.headers },
        errorText(id, error),
      );
    }
  }

  private *requireCaller(ctx: Context, request: WebRequest): Steps<Caller> {
    // A `tenant_from` rule runs as part of a tool's call, so a question in it must be refused, not given its default.
    const mayRunRule = ctx.program.web.settings.tenantOf !== null;
    if (mayRunRule && mayCallTool(request)) ctx.toolCall = new Round(ctx, unknownClient(OLDEST_OVER_HTTP));
    const caller = yield* authenticate(ctx, request);
    ctx.toolCall = null;
    if (caller) return caller;

    const hasToken = request.headers.authorization !== undefined;
    const parameters = hasToken ? ['error="invalid_token"'] : [];
    const { oauth } = ctx.program.mcp;
    if (oauth && hasToken) yield* wait(findTenant(ctx));
    const metadata = oauth && (yield* oauth.resourceMetadataUrl(ctx, request));
    parameters.unshift(metadata ? `resource_metadata="${metadata}"` : 'realm="mcp"');
    const message = hasToken
      ? "the token is wrong, expired or revoked"
      : "send a token, as `Authorization: Bearer <token>`";
    throw turnedAway(401, message, { "www-authenticate": `Bearer ${parameters.join(", ")}` });
  }
}

const reliesOnCookie = (request: WebRequest) => request.headers.cookie !== undefined && !hasBearerToken(request);

/**
 * Whether the request may be a `tools/call`, told without parsing an unauthenticated body. Any escape that could spell
 * the method counts.
 */
function mayCallTool({ headers, message }: WebRequest): boolean {
  if (headers["mcp-protocol-version"] === MODERN) return headers["mcp-method"] === "tools/call";
  return /tools\\?\/call|\\u00/.test(message.body);
}

const MAX_UNTRUSTED_BODY = 16 * 1024;

function smallBody(request: WebRequest): Value {
  return request.message.body.length <= MAX_UNTRUSTED_BODY ? request.field("json") : null;
}

function refusedQuestion(ctx: Context, { failure }: Refused, id: RequestId, body: Value): Response {
  ctx.program.logFailure(ctx, failure);
  const revision = declaredVersion(member(body, "params")) === null ? OLDEST_OVER_HTTP : MODERN;
  const json = responseText(ctx.program.mcp.catalog, revision, id, toolError(PRIVATE_ERROR_TEXT));
  return new Response(200, JSON_HEADERS, json);
}
