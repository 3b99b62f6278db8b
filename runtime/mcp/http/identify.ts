import type { Context } from "../../context/context.ts";
import type { WebRequest } from "../../web/request/request.ts";
import type { Caller } from "../caller.ts";
import {
  type Client,
  declaredVersion,
  handshakeClient,
  missingMeta,
  modernClient,
  unknownClient,
  unsupportedVersion,
} from "../client.ts";
import { HEADER_MISMATCH, malformed, RpcError, type RpcRequest, TURNED_AWAY, textMember } from "../json-rpc.ts";
import { METHODS } from "../methods.ts";
import { isHandshakeRevision, MODERN, OLDEST_OVER_HTTP, supports } from "../revisions.ts";
import { purposeFor, seal, unseal } from "../sealing.ts";

// Which revision an HTTP request speaks, and what its client can do.

export function clientOf(ctx: Context, request: WebRequest, caller: Caller, message: RpcRequest): Client {
  const declared = declaredVersion(message.params);
  if (declared !== null) {
    if (typeof declared === "string") checkHeaders(ctx, request, message, declared);
    return modernClient(message.params);
  }
  if (message.method === "initialize") return handshakeClient(message.params, "http");
  if (request.headers["mcp-protocol-version"] === MODERN) throw missingMeta();
  return sessionClient(ctx, request, caller);
}

/** A proxy may route or allow by these headers, so they must say what the body does. */
function checkHeaders(ctx: Context, { headers }: WebRequest, { method, params }: RpcRequest, version: string): void {
  if (headers["mcp-protocol-version"] !== version) throw mismatch("MCP-Protocol-Version");
  if (version !== MODERN) return;
  if (headers["mcp-method"] !== method) throw mismatch("Mcp-Method");
  const nameParam = METHODS.get(method)?.nameParam;
  const name = nameParam ? textMember(params, nameParam) : null;
  if (name !== null && decoded(ctx, headers["mcp-name"]) !== name) throw mismatch("Mcp-Name");
}

const mismatch = (header: string) =>
  malformed(HEADER_MISMATCH, `the ${header} header must be sent, and equal the body's`);

function decoded(ctx: Context, header: string | undefined): string | null | undefined {
  const isEncoded = header?.startsWith("=?base64?") && header.endsWith("?=");
  return header && isEncoded ? ctx.program.host.base64UrlToText(header.slice("=?base64?".length, -2)) : header;
}

/** The id is the client's description, signed. So any process can read a session without a store. */
export const newSessionId = (ctx: Context, caller: Caller, client: Client): string =>
  seal(ctx.program, purposeFor("session", ctx, caller), [client, ctx.program.host.secureToken(9, "base64url")]);

/** The client of a handshake revision, after its `initialize`. */
export function sessionClient(ctx: Context, { headers }: WebRequest, caller: Caller): Client {
  const { program } = ctx;
  const revision = headers["mcp-protocol-version"] ?? OLDEST_OVER_HTTP;
  if (!isHandshakeRevision(revision) || !supports(revision, "streamableHttp")) throw unsupportedVersion(revision);
  const id = headers["mcp-session-id"];
  if (id === undefined) return unknownClient(revision);
  const [client] = unseal<[Client]>(program, purposeFor("session", ctx, caller), id) ?? [];
  if (!client) throw new RpcError(TURNED_AWAY, "unknown session: begin again with `initialize`", { status: 404 });
  // With no database, an answer that reached another instance could not be passed on.
  return program.settings.instances > 1 && !program.db.shared.isShared ? { ...client, canAsk: false } : client;
}
