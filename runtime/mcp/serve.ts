import type { Context } from "../context/context.ts";
import { Exit, Reply } from "../context/signals.ts";
import { toFailure } from "../context/to-failure.ts";
import { settle } from "../context/waiting.ts";
import { Failure } from "../values/failure.ts";
import { merged } from "../values/map.ts";
import { type Eventually, PRIVATE_ERROR_TEXT } from "../values/value.ts";
import type { Exchange } from "./exchange.ts";
import {
  echoed,
  INTERNAL_ERROR,
  idMember,
  JsonText,
  jsonOf,
  METHOD_NOT_FOUND,
  member,
  type RequestId,
  type Result,
  RpcError,
  type RpcRequest,
  resultText,
  TURNED_AWAY,
} from "./json-rpc.ts";
import { METHODS, type Method } from "./methods.ts";
import { type Catalog, SERVER_INFO_KEY } from "./primitives/catalog.ts";
import { Progress } from "./progress.ts";
import { MODERN, type Revision } from "./revisions.ts";

/** The JSON of the response, or null if the request was cancelled. It throws what `asRpcError` takes. */
export function serve(exchange: Exchange, { id, method: name, params }: RpcRequest): Eventually<string | null> {
  const { program } = exchange.ctx;
  const { revision } = exchange.client;
  const catalog = program.mcp.catalog;
  const method = findMethod(catalog, revision, name);
  const token = idMember(member(params, "_meta"), "progressToken");
  if (token !== null) {
    const send = (json: string) => exchange.cancelled || exchange.channel.send(json);
    exchange.progress = new Progress(program.host, token, revision, send);
  }
  const result = settle(method.run(exchange, params));
  if (!(result instanceof Promise)) return result && responseText(catalog, revision, id, result, method.cacheable);
  exchange.progress?.startHeartbeat();
  return result
    .then((settled) => settled && responseText(catalog, revision, id, settled, method.cacheable))
    .finally(() => exchange.progress?.stop());
}

function findMethod(catalog: Catalog, revision: Revision, name: string): Method {
  const method = METHODS.get(name);
  const era = revision === MODERN ? "modern" : "handshake";
  if (method && (method.only ?? era) === era && (method.isOffered?.(catalog) ?? true)) return method;
  // To a handshake client, a 404 means that its session has ended.
  const status = revision === MODERN ? 404 : 200;
  throw new RpcError(METHOD_NOT_FOUND, `this server has no method ${echoed(name)}`, { status });
}

const COMPLETE = { resultType: new JsonText('"complete"') };
/** What a caller is told depends on who they are, and may change at any moment. */
const COMPLETE_NOT_CACHED = { ...COMPLETE, ttlMs: 0, cacheScope: "private" };

/** Writes a result in a revision's own form. */
export function responseText(
  catalog: Catalog,
  revision: Revision,
  id: RequestId,
  result: Result,
  cacheable = false,
): string {
  const ownMeta = result._meta;
  const fields = ownMeta ? { ...result, _meta: undefined } : result;
  if (revision !== MODERN) return resultText(id, fields, { _meta: ownMeta && new JsonText(jsonOf(ownMeta)) });
  const _meta = ownMeta
    ? new JsonText(jsonOf(merged(ownMeta, { [SERVER_INFO_KEY]: catalog.serverInfo })))
    : catalog.usualMeta;
  const type = result.resultType !== undefined ? {} : cacheable ? COMPLETE_NOT_CACHED : COMPLETE;
  return resultText(id, type, fields, { _meta });
}

/** What the client is told of anything thrown while it was served. */
export function asRpcError(ctx: Context, thrown: unknown): RpcError {
  if (thrown instanceof RpcError) return thrown;
  if (thrown instanceof Exit) throw thrown;
  if (!(thrown instanceof Reply)) ctx.program.logFailure(ctx, toFailure(thrown));
  const status = thrown instanceof Reply ? thrown.status : thrown instanceof Failure && thrown.isOutage ? 503 : 500;
  if (status === 503) return new RpcError(TURNED_AWAY, "the database is unavailable: try again later", { status });
  return new RpcError(INTERNAL_ERROR, PRIVATE_ERROR_TEXT, { status });
}
