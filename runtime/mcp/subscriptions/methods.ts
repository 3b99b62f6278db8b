import { type Steps, wait } from "../../context/waiting.ts";
import { isList, itemsOf } from "../../values/list.ts";
import type { ValueMap } from "../../values/value.ts";
import { countCall } from "../call-limit.ts";
import type { Exchange } from "../exchange.ts";
import { INVALID_PARAMS, member, notificationText, type Result, RpcError } from "../json-rpc.ts";
import { checkedUri } from "../primitives/lookup.ts";
import { digestOfResource, MAX_SUBSCRIPTIONS, tooManySubscriptions, Watcher } from "./watcher.ts";

export const updatedText = (uri: string, more: object = {}): string =>
  notificationText("notifications/resources/updated", { uri, ...more });

/** `resources/subscribe`. The transport keeps the subscription, since it outlasts the request. */
export function* subscribe(exchange: Exchange, params: ValueMap): Steps<Result> {
  const uri = checkedUri(member(params, "uri"));
  yield* wait(countCall(exchange));
  yield* exchange.channel.setSubscription(exchange, uri, yield* digestOfResource(exchange, uri));
  return {};
}

export function* unsubscribe(exchange: Exchange, params: ValueMap): Steps<Result> {
  yield* exchange.channel.setSubscription(exchange, checkedUri(member(params, "uri")), null);
  return {};
}

/** The digest of each resource that a `subscriptions/listen` names and the caller may read. */
function* readableAmong(exchange: Exchange, params: ValueMap): Steps<Map<string, string>> {
  const wanted = member(member(params, "notifications"), "resourceSubscriptions") ?? [];
  if (!isList(wanted)) throw new RpcError(INVALID_PARAMS, "`resourceSubscriptions` must be a list of URIs");
  if (itemsOf(wanted).length > MAX_SUBSCRIPTIONS) throw tooManySubscriptions();
  yield* wait(countCall(exchange));
  const digests = new Map<string, string>();
  for (const uri of new Set(itemsOf(wanted).map(checkedUri))) {
    try {
      digests.set(uri, yield* digestOfResource(exchange, uri));
    } catch (thrown) {
      // The acknowledgement tells the client which URIs were left out.
      if (!(thrown instanceof RpcError)) throw thrown;
    }
  }
  return digests;
}

/** `subscriptions/listen`: the request stays open, and carries the notifications. */
export function* listen(exchange: Exchange, params: ValueMap): Steps<Result | null> {
  const digests = yield* readableAmong(exchange, params);
  if (exchange.cancelled) return null;
  const { channel } = exchange;
  const _meta = { "io.modelcontextprotocol/subscriptionId": exchange.id };
  const watcher = new Watcher(exchange, (uri) => channel.send(updatedText(uri, { _meta })));
  exchange.onCancel = () => watcher.close();
  for (const [uri, digest] of digests) watcher.add(uri, digest);
  const notifications: ValueMap = digests.size > 0 ? { resourceSubscriptions: [...digests.keys()] } : {};
  channel.send(notificationText("notifications/subscriptions/acknowledged", { _meta, notifications }));
  yield* wait(watcher.closed);
  return exchange.cancelled ? null : { _meta };
}
