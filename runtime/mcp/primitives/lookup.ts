// Finds the tool, resource or prompt that a request names. One that a guard hides is reported as if it did not exist.

import type { Steps } from "../../context/waiting.ts";
import { isMap } from "../../values/map.ts";
import type { Value, ValueMap } from "../../values/value.ts";
import { readArguments } from "../arguments.ts";
import { coerced } from "../coercion.ts";
import type { Sender } from "../exchange.ts";
import { passesGuards } from "../hooks.ts";
import { echoed, INVALID_PARAMS, member, RpcError } from "../json-rpc.ts";
import type { Primitive } from "./primitive.ts";
import { type Resource, resourceNotFound } from "./resource.ts";

const MAX_URI_LENGTH = 8192;

function checkScope({ caller }: Sender, primitive: Primitive): void {
  if (primitive.isWithin(caller.scope)) return;
  // Naming the scope lets an OAuth client ask the person for it.
  const scope = caller.scope.tools === null ? ', scope="read write"' : "";
  throw new RpcError(INVALID_PARAMS, `this token may not call \`${primitive.name}\``, {
    status: 403,
    headers: { "www-authenticate": `Bearer error="insufficient_scope"${scope}` },
  });
}

export function* findNamed(sender: Sender, kind: Primitive["kind"], name: Value): Steps<Primitive> {
  if (typeof name !== "string") throw new RpcError(INVALID_PARAMS, `\`name\` must be a ${kind}'s name`);
  const { byName, serverFns } = sender.ctx.program.mcp.catalog;
  const primitive = byName.get(name) ?? (sender.client.showsApps ? serverFns.get(name) : undefined);
  if (primitive?.kind !== kind || !(yield* passesGuards(sender, primitive))) {
    throw new RpcError(INVALID_PARAMS, `unknown ${kind} ${echoed(name)}`);
  }
  checkScope(sender, primitive);
  return primitive;
}

export function argumentsIn(params: ValueMap): ValueMap {
  const given = member(params, "arguments") ?? {};
  const args = isMap(given) ? given : coerced({ kind: "map" }, given);
  if (!isMap(args)) throw new RpcError(INVALID_PARAMS, "`arguments` must be an object");
  return args;
}

export function checkedUri(uri: Value): string {
  if (typeof uri === "string" && uri.length <= MAX_URI_LENGTH) return uri;
  throw new RpcError(INVALID_PARAMS, `a resource's URI is text of at most ${MAX_URI_LENGTH} characters`);
}

/** The first resource whose template matches the URI, with variables that fit its parameters. */
export function* findResource(sender: Sender, uri: string): Steps<{ resource: Resource; args: ValueMap }> {
  for (const resource of sender.ctx.program.mcp.catalog.resources) {
    const args = resource.match(uri);
    if (args === null || typeof (yield* readArguments(sender.ctx, resource.endpoint, args)) === "string") continue;
    // A later, wider template must not serve what a guard has refused.
    if (!(yield* passesGuards(sender, resource))) break;
    checkScope(sender, resource);
    return { resource, args };
  }
  throw resourceNotFound({ revision: sender.client.revision, uri });
}
