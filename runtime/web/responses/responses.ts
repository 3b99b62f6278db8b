import type { Context } from "../../context/context.ts";
import type { Reply } from "../../context/signals.ts";
import { merged } from "../../values/map.ts";
import { ErrorValue, type Eventually, Response, type Value, type ValueMap } from "../../values/value.ts";
import type { Sink, SocketBody } from "../messages.ts";

export const NO_HEADERS: ValueMap = {};

/** A response that Quillo chose the `cache-control` of, so that it may still be made private. */
export abstract class ManagedResponse extends Response {
  constructor(
    status: number,
    headers: ValueMap,
    readonly chosenCaching: string | null,
  ) {
    super(status, headers, null);
  }
}

export class FileResponse extends ManagedResponse {
  constructor(
    headers: ValueMap,
    caching: string,
    readonly path: string,
    readonly size: number,
  ) {
    super(200, headers, caching);
  }
}

export class StreamResponse extends ManagedResponse {
  constructor(
    status: number,
    headers: ValueMap,
    readonly write: (sink: Sink, answering: Context) => Eventually<unknown>,
    caching: string | null = null,
  ) {
    super(status, headers, caching);
  }
}

export class SocketResponse extends Response {
  constructor(readonly open: SocketBody["open"]) {
    super(101, NO_HEADERS, null);
  }
}

/** A value under a status. A response keeps its body and headers. */
export function withStatus(status: number, body: Value, headers: ValueMap = NO_HEADERS): Response {
  if (!(body instanceof Response)) return new Response(status, headers, body);
  const changes = { status, headers: merged(body.headers, headers) };
  return Object.assign(Object.create(Object.getPrototypeOf(body)), body, changes);
}

export const responseOf = (reply: Reply): Response => withStatus(reply.status, reply.body ?? null);

/** The status that a route's result has when it is no response. */
export const statusOf = (result: Value): number => (result === null ? 204 : result instanceof ErrorValue ? 500 : 200);
