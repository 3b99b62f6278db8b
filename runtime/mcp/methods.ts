import type { Context } from "../context/context.ts";
import { Exit, Reply } from "../context/signals.ts";
import { toFailure } from "../context/to-failure.ts";
import type { Steps } from "../context/waiting.ts";
import { Unavailable } from "../db/errors.ts";
import { isMap } from "../values/map.ts";
import { PRIVATE_ERROR_TEXT, type ValueMap } from "../values/value.ts";
import { MODERN } from "./client.ts";
import type { Exchange } from "./exchange.ts";
import { passesGuards, visibleTools } from "./hooks.ts";
import { instructions } from "./instructions.ts";
import {
  echoed,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  METHOD_NOT_FOUND,
  member,
  RpcError,
  type RpcRequest,
  resultText,
  TURNED_AWAY,
  textMember,
} from "./json-rpc.ts";
import { Conversation } from "./questions/conversation.ts";
import { Asking } from "./questions/halts.ts";
import { countCall, type Turn, takeTurn } from "./questions/replay.ts";
import { Result } from "./results.ts";
import { ToolCall } from "./tool-call.ts";
import { Tools } from "./tools.ts";

/** A response's JSON, a call that has to ask first, or null for one that was cancelled. */
export type Served = string | Conversation | null;

const CAPABILITIES = '"capabilities":{"tools":{}}';
/** What a caller is told depends on who they are, and may change at any moment. */
const NO_CACHING = '"ttlMs":0,"cacheScope":"private"';

/** Answers a request, or throws what `asRpcError` takes. */
export const serve = (exchange: Exchange, request: RpcRequest): Steps<Served> =>
  exchange.client.revision === MODERN ? serveModern(exchange, request) : serveHandshake(exchange, request);

function* serveModern(exchange: Exchange, { id, method, params }: RpcRequest): Steps<Served> {
  let turn: Turn | null;
  if (method === "tools/call") {
    turn = yield* takeTurn(yield* admit(exchange, params), params);
  } else if (method === "tools/list") {
    turn = { type: "complete", members: `${yield* toolList(exchange, params)},${NO_CACHING}` };
  } else if (method === "server/discover") {
    const members = `"supportedVersions":["${MODERN}"],${CAPABILITIES},${yield* introduction(exchange)},${NO_CACHING}`;
    turn = { type: "complete", members };
  } else {
    throw unknownMethod(method, 404);
  }
  const meta = `"_meta":{"io.modelcontextprotocol/serverInfo":${exchange.ctx.program.state(Tools).serverInfo}}`;
  return turn && resultText(id, `"resultType":"${turn.type}",${turn.members},${meta}`);
}

function* serveHandshake(exchange: Exchange, { id, method, params }: RpcRequest): Steps<Served> {
  switch (method) {
    case "tools/call": {
      const call = yield* admit(exchange, params);
      yield* countCall(exchange);
      const outcome = yield* call.run();
      if (outcome instanceof Result) return resultText(id, yield* call.finish(outcome));
      return outcome instanceof Asking ? new Conversation(id, call, outcome) : null;
    }
    case "tools/list":
      return resultText(id, yield* toolList(exchange, params));
    case "ping":
      return resultText(id, "");
    case "initialize": {
      const { serverInfo } = exchange.ctx.program.state(Tools);
      const agreed = `"protocolVersion":"${exchange.client.revision}",${CAPABILITIES},"serverInfo":${serverInfo}`;
      return resultText(id, `${agreed},${yield* introduction(exchange)}`);
    }
    default:
      // To these clients a 404 means that their session has ended.
      throw unknownMethod(method, 200);
  }
}

const unknownMethod = (method: string, status: number) =>
  new RpcError(METHOD_NOT_FOUND, `there is no method ${echoed(method)}: this server has only tools`, { status });

function* introduction(exchange: Exchange): Steps<string> {
  const asking = (yield* visibleTools(exchange)).filter((tool) => tool.mayAsk).map((tool) => tool.name);
  const { description } = exchange.ctx.program.definitions;
  return `"instructions":${JSON.stringify(instructions(description, asking, exchange.caller.user !== null))}`;
}

function* toolList(exchange: Exchange, params: ValueMap): Steps<string> {
  if (member(params, "cursor") !== null) throw new RpcError(INVALID_PARAMS, "unknown `cursor`: the list has one page");
  return `"tools":[${(yield* visibleTools(exchange)).map((tool) => tool.listing(exchange.client.revision))}]`;
}

function* admit(exchange: Exchange, params: ValueMap): Steps<ToolCall> {
  const name = textMember(params, "name");
  if (name === null) throw new RpcError(INVALID_PARAMS, "`name` must be a tool's name");
  const args = member(params, "arguments") ?? {};
  if (!isMap(args)) throw new RpcError(INVALID_PARAMS, "`arguments` must be an object");
  const tool = exchange.ctx.program.state(Tools).byName.get(name);
  // A tool that a guard hides looks like one that does not exist.
  if (!tool || !(yield* passesGuards(exchange, tool)))
    throw new RpcError(INVALID_PARAMS, `unknown tool ${echoed(name)}`);
  if (!tool.isWithin(exchange.caller.scope)) {
    throw new RpcError(INVALID_PARAMS, `this token may not call \`${name}\``, {
      status: 403,
      headers: { "www-authenticate": 'Bearer error="insufficient_scope"' },
    });
  }
  return new ToolCall(exchange, tool, args);
}

/** What the client is told of anything thrown while it was served. */
export function asRpcError(ctx: Context, thrown: unknown): RpcError {
  if (thrown instanceof RpcError) return thrown;
  if (thrown instanceof Exit) throw thrown;
  if (!(thrown instanceof Reply)) ctx.program.logFailure(ctx, toFailure(thrown));
  const status = thrown instanceof Reply ? thrown.status : thrown instanceof Unavailable ? 503 : 500;
  if (status === 503) return new RpcError(TURNED_AWAY, "the database is unavailable: try again later", { status });
  return new RpcError(INTERNAL_ERROR, PRIVATE_ERROR_TEXT, { status });
}
