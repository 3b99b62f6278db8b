import type { Context } from "../../context/context.ts";
import type { Steps } from "../../context/waiting.ts";
import type { Response } from "../../values/value.ts";
import type { WebRequest } from "../../web/request/request.ts";
import type { Caller } from "../caller.ts";
import { Exchange } from "../exchange.ts";
import { MODERN } from "../revisions.ts";
import { updatedText } from "../subscriptions/methods.ts";
import { Watcher } from "../subscriptions/watcher.ts";
import { HttpChannel } from "./channel.ts";
import { sessionClient } from "./identify.ts";

/** The GET on which a handshake session hears of changed resources. Null for a request that has no use for one. */
export function* notificationStream(ctx: Context, request: WebRequest, caller: Caller): Steps<Response | null> {
  const { program } = ctx;
  const { "mcp-session-id": sessionId, "mcp-protocol-version": revision } = request.headers;
  if (sessionId === undefined || revision === MODERN || program.mcp.catalog.resources.length === 0) return null;
  const channel = new HttpChannel(program, request);
  const stream = channel.openStream();
  const exchange = new Exchange(ctx, caller, sessionClient(ctx, request, caller), channel, 0);
  const watcher = new Watcher(exchange, (uri) => stream.send(updatedText(uri)));
  watcher.closed.then(() => stream.end());
  request.onGone(() => watcher.close());
  try {
    yield* program.mcp.subscriptions.attach(ctx, sessionId, watcher);
  } catch (thrown) {
    watcher.close();
    throw thrown;
  }
  return stream.response(() => watcher.close());
}
