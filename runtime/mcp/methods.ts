import { type Steps, wait } from "../context/waiting.ts";
import type { ValueMap } from "../values/value.ts";
import { ComponentTool, toolOfFrame } from "./apps/component-tool.ts";
import { APP_MEDIA_TYPE, APPS_EXTENSION } from "./apps/protocol.ts";
import { Call } from "./call.ts";
import { TooManyCalls } from "./call-limit.ts";
import type { Client } from "./client.ts";
import type { Exchange } from "./exchange.ts";
import { visibleAmong } from "./hooks.ts";
import { instructions } from "./instructions.ts";
import { INVALID_PARAMS, JsonText, member, type Result, RpcError } from "./json-rpc.ts";
import type { Catalog } from "./primitives/catalog.ts";
import { complete } from "./primitives/completion.ts";
import { argumentsIn, checkedUri, findNamed, findResource } from "./primitives/lookup.ts";
import type { Primitive } from "./primitives/primitive.ts";
import type { Prompt } from "./primitives/prompt.ts";
import { toolError } from "./primitives/tool.ts";
import { runInOneRequest } from "./questions/conversation.ts";
import { runOneRound } from "./questions/replay.ts";
import { MODERN, type Revision, supports } from "./revisions.ts";
import { listen, subscribe, unsubscribe } from "./subscriptions/methods.ts";

export interface Method {
  /** Set if only the modern revision has it, or only those that begin with `initialize`. */
  readonly only?: "modern" | "handshake";
  /** Set if a program has the method only when it has something for it to work on. */
  readonly isOffered?: (catalog: Catalog) => boolean;
  /** The param that a modern HTTP request must repeat in its `Mcp-Name` header. */
  readonly nameParam?: "name" | "uri";
  /** The modern revision wants its result to say how it may be cached. */
  readonly cacheable?: true;
  /** Null if the request was cancelled. */
  run(exchange: Exchange, params: ValueMap): Steps<Result | null>;
}

const hasResources = ({ resources }: Catalog) => resources.length > 0;
const hasComponents = ({ componentTools }: Catalog) => componentTools.length > 0;
/** A component's frame is read as a resource, though it is in no list. */
const hasReadables = (catalog: Catalog) => hasResources(catalog) || hasComponents(catalog);
const hasPrompts = ({ prompts }: Catalog) => prompts.length > 0;
const hasCompletions = (catalog: Catalog) => hasResources(catalog) || hasPrompts(catalog);

/** Every request that the MCP endpoint answers. `serve.ts` writes the results out for each revision. */
export const METHODS: ReadonlyMap<string, Method> = new Map(
  Object.entries<Method>({
    "server/discover": { only: "modern", cacheable: true, run: discover },
    initialize: { only: "handshake", run: initialize },
    ping: { only: "handshake", run: () => wait({}) },

    "tools/list": listMethod("tools", ({ tools, serverFns }, { showsApps }) =>
      showsApps ? [...tools, ...serverFns.values()] : tools,
    ),
    "tools/call": { nameParam: "name", run: callTool },

    "resources/list": {
      ...listMethod("resources", ({ resources }) => resources.filter(({ isTemplate }) => !isTemplate)),
      isOffered: hasReadables,
    },
    "resources/templates/list": {
      ...listMethod("resourceTemplates", ({ resources }) => resources.filter(({ isTemplate }) => isTemplate)),
      isOffered: hasReadables,
    },
    "resources/read": { isOffered: hasReadables, nameParam: "uri", cacheable: true, run: readResource },
    "resources/subscribe": { only: "handshake", isOffered: hasResources, run: subscribe },
    "resources/unsubscribe": { only: "handshake", isOffered: hasResources, run: unsubscribe },
    "subscriptions/listen": { only: "modern", isOffered: hasResources, run: listen },

    "prompts/list": { ...listMethod("prompts", ({ prompts }) => prompts), isOffered: hasPrompts },
    "prompts/get": { isOffered: hasPrompts, nameParam: "name", run: getPrompt },

    "completion/complete": { isOffered: hasCompletions, run: complete },
  }),
);

function capabilities(catalog: Catalog, revision: Revision): object {
  return {
    tools: {},
    ...(hasComponents(catalog) && { resources: {}, extensions: { [APPS_EXTENSION]: { mimeTypes: [APP_MEDIA_TYPE] } } }),
    ...(hasResources(catalog) && { resources: { subscribe: true } }),
    ...(hasPrompts(catalog) && { prompts: {} }),
    ...(hasCompletions(catalog) && supports(revision, "completionsCapability") && { completions: {} }),
  };
}

function* introduction(exchange: Exchange): Steps<Result> {
  const { program } = exchange.ctx;
  const catalog = program.mcp.catalog;
  const asking = (yield* visibleAmong(exchange, catalog.tools)).filter((tool) => tool.mayAsk).map((tool) => tool.name);
  return {
    capabilities: capabilities(catalog, exchange.client.revision),
    instructions: instructions(program.definitions.description, asking, exchange.caller.user !== null),
  };
}

function* discover(exchange: Exchange): Steps<Result> {
  return { supportedVersions: [MODERN], ...(yield* introduction(exchange)) };
}

function* initialize(exchange: Exchange): Steps<Result> {
  const { serverInfo } = exchange.ctx.program.mcp.catalog;
  return { protocolVersion: exchange.client.revision, serverInfo, ...(yield* introduction(exchange)) };
}

function listMethod(field: string, select: (catalog: Catalog, client: Client) => readonly Primitive[]): Method {
  function* run(exchange: Exchange, params: ValueMap): Steps<Result> {
    if (member(params, "cursor") !== null)
      throw new RpcError(INVALID_PARAMS, "unknown `cursor`: the list has one page");
    const { ctx, client } = exchange;
    const visible = yield* visibleAmong(exchange, select(ctx.program.mcp.catalog, client));
    return {
      [field]: new JsonText(`[${visible.map((primitive) => primitive.listing(client.revision, client.showsApps))}]`),
    };
  }
  return { cacheable: true, run };
}

function* callTool(exchange: Exchange, params: ValueMap): Steps<Result | null> {
  const tool = yield* findNamed(exchange, "tool", member(params, "name"));
  try {
    return yield* perform(new Call(exchange, tool, tool.namedArguments(argumentsIn(params))), params);
  } catch (thrown) {
    if (thrown instanceof TooManyCalls && exchange.client.revision !== MODERN) return toolError(thrown.message);
    throw thrown;
  }
}

function* readResource(exchange: Exchange, params: ValueMap): Steps<Result | null> {
  const uri = checkedUri(member(params, "uri"));
  const framed = exchange.ctx.program.mcp.catalog.byName.get(toolOfFrame(uri) ?? "");
  if (framed instanceof ComponentTool && (yield* visibleAmong(exchange, [framed])).length > 0)
    return framed.readFrame(exchange.ctx, uri);
  const { resource, args } = yield* findResource(exchange, uri);
  return yield* perform(new Call(exchange, resource, args, uri), params);
}

function* getPrompt(exchange: Exchange, params: ValueMap): Steps<Result | null> {
  const prompt = (yield* findNamed(exchange, "prompt", member(params, "name"))) as Prompt;
  return yield* perform(new Call(exchange, prompt, prompt.withoutBlanks(argumentsIn(params))), params);
}

const perform = (call: Call, params: ValueMap) =>
  call.revision === MODERN ? runOneRound(call, params) : runInOneRequest(call);
