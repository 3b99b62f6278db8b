import type { Context } from "../../context/context.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import { parseJson } from "../../values/json-parse.ts";
import { JsonProblem } from "../../values/json-problem.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { sliceText } from "../../values/text.ts";
import type { Response, Value } from "../../values/value.ts";
import type { WebRequest } from "../../web/request/request.ts";
import { member, textMember } from "../json-rpc.ts";
import { seal, unseal } from "../sealing.ts";
import { jsonAnswer, OAuthError } from "./answers.ts";
import { AUTH_METHODS, clientSecret } from "./client-authentication.ts";
import { isAllowedRedirect, isPlainWebUrl } from "./redirect-uris.ts";

export interface OAuthClient {
  readonly id: string;
  readonly name: string;
  readonly redirectUris: readonly string[];
  /** Set if it registered to authenticate with a secret. */
  readonly needsSecret?: boolean;
}

const DAY_MS = 86_400_000;
const UNUSED_LIFETIME_MS = DAY_MS;
const USED_LIFETIME_MS = 400 * DAY_MS;
const ATTEMPTS_A_MINUTE = 20;
const MAX_UNUSED_IN_MEMORY = 2000;
const MAX_REDIRECT_URIS = 10;
const MAX_NAME_LENGTH = 100;
const MAX_DOCUMENT_BYTES = 16 * 1024;
const FETCH_TIMEOUT_MS = 5000;

const REGISTERED_ID = /^qmcc_[\w-]{22}$/;

export const isDocumentId = (id: string): boolean => id.startsWith("https://");

function readMetadata(ctx: Context, id: string, metadata: Value): OAuthClient {
  const given = member(metadata, "redirect_uris");
  const uris = isList(given) ? itemsOf(given) : [];
  const isAllowed = (uri: Value): uri is string => typeof uri === "string" && isAllowedRedirect(ctx, uri);
  if (uris.length === 0 || uris.length > MAX_REDIRECT_URIS || !uris.every(isAllowed)) {
    const wanted = `1 to ${MAX_REDIRECT_URIS} URLs with no fragment, each https, loopback or of the app's own scheme`;
    throw new OAuthError("invalid_redirect_uri", `redirect_uris must be ${wanted}`);
  }
  // Invisible characters could make one name pass for another.
  const name = (textMember(metadata, "client_name") ?? "").replace(/\s+/g, " ").replace(/[\p{Cc}\p{Cf}]/gu, "");
  return { id, name: sliceText(name.trim(), 0, MAX_NAME_LENGTH) || "An unnamed client", redirectUris: uris };
}

function* limitAttempts(ctx: Context, key: string, limit = ATTEMPTS_A_MINUTE, windowMs = 60_000): Steps<void> {
  const { allowed, retryAfterMs } = yield* wait(ctx.program.web.rateLimits.countOwn(ctx, key, limit, windowMs));
  if (allowed) return;
  const headers = { "retry-after": `${Math.ceil(retryAfterMs / 1000)}` };
  throw new OAuthError("too_many_requests", "there were too many attempts: try again later", 429, headers);
}

const clientKey = (id: string) => `client:${id}`;

/** Dynamic registration (RFC 7591). */
export function* register(ctx: Context, request: WebRequest): Steps<Response> {
  const { program } = ctx;
  const metadata = request.field("json");
  const wanted = textMember(metadata, "token_endpoint_auth_method");
  // A client that names no method may expect the standard's default, or may be a public client that ignores the
  // response. So it gets a secret, but need not use it.
  const method = wanted === null ? "client_secret_basic" : AUTH_METHODS.includes(wanted) ? wanted : "none";
  const client: OAuthClient = {
    ...readMetadata(ctx, `qmcc_${program.host.secureToken(16, "base64url")}`, metadata),
    needsSecret: wanted !== null && method !== "none",
  };
  // Count across tenants. The caller chooses the Host header, and would otherwise get a new allowance with each name.
  const anyTenant = ctx.child();
  anyTenant.tenant = null;
  yield* limitAttempts(anyTenant, `mcp:register:${request.message.ip}`);
  if (!program.db.shared.isShared)
    yield* limitAttempts(anyTenant, "mcp:register", MAX_UNUSED_IN_MEMORY, UNUSED_LIFETIME_MS);
  const now = program.host.now();
  const id = clientKey(client.id);
  yield* wait(program.db.shared.keys.add(ctx, id, seal(program, id, client), now + UNUSED_LIFETIME_MS));
  return jsonAnswer(201, {
    client_id: client.id,
    client_id_issued_at: Math.floor(now / 1000),
    client_name: client.name,
    redirect_uris: client.redirectUris,
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: method,
    ...(method !== "none" && { client_secret: clientSecret(program, client.id), client_secret_expires_at: 0 }),
  });
}

export function* keepRegistered(ctx: Context, id: string): Steps<void> {
  const { program } = ctx;
  if (!isDocumentId(id))
    yield* wait(
      program.db.shared.keys.update<string>(ctx, clientKey(id), (value) =>
        value === null ? null : { value, expires: program.host.now() + USED_LIFETIME_MS },
      ),
    );
}

export function* registeredClient(ctx: Context, id: string): Steps<OAuthClient> {
  const sealed = REGISTERED_ID.test(id)
    ? yield* wait(ctx.program.db.shared.keys.get<string>(ctx, clientKey(id)))
    : null;
  const client = sealed && unseal<OAuthClient>(ctx.program, clientKey(id), sealed);
  if (client) return client;
  throw new OAuthError(
    "invalid_client",
    "the client is not registered here: remove this server from it, then add it again",
  );
}

/** A client whose id is the address of its own metadata. `asker` is whose allowance of fetches is used. */
export function* documentedClient(ctx: Context, id: string, asker: string): Steps<OAuthClient> {
  const { host } = ctx.program;
  const invalid = (why: string) => new OAuthError("invalid_client", `the client's metadata document ${why}`);
  const url = isPlainWebUrl(ctx, id) ? host.parseUrl(id) : null;
  if (url?.href !== id || id[url.origin.length + 1] === undefined) throw invalid("needs a plain https URL with a path");
  yield* limitAttempts(ctx, `mcp:fetch:${asker}`);
  const answer = yield* wait(
    host.sendHttp({
      method: "GET",
      url: id,
      headers: [["accept", "application/json"]],
      body: null,
      timeoutMs: FETCH_TIMEOUT_MS,
      maxBytes: MAX_DOCUMENT_BYTES,
      publicOnly: true,
    }),
  );
  if ("problem" in answer || answer.status !== 200) {
    // Only log the cause. In the response, it would tell a visitor which hosts this server can reach.
    ctx.program.log(ctx, `\`mcp_oauth\`: ${id}: ${"problem" in answer ? answer.problem : `status ${answer.status}`}`);
    throw invalid("could not be fetched");
  }
  const document = parseJson(
    (typeof answer.body === "string" ? answer.body : host.decodeUtf8(answer.body)).replace(/^\ufeff/, ""),
  );
  if (document instanceof JsonProblem) throw invalid("is not JSON");
  if (member(document, "client_id") !== id) throw invalid("names another client_id");
  if (!textMember(document, "client_name")) throw invalid("has no client_name");
  return readMetadata(ctx, id, document);
}
