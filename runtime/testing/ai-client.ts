import type { Context } from "../context/context.ts";
import { member } from "../mcp/json-rpc.ts";
import { MCP_PATH } from "../mcp/paths.ts";
import { fromBase64 } from "../values/bytes.ts";
import { fail } from "../values/failure.ts";
import { isList, itemsOf } from "../values/list.ts";
import { isMap, sizeOf } from "../values/map.ts";
import { nestedText } from "../values/print.ts";
import type { Fields, List, Value, ValueMap } from "../values/value.ts";
import { jsonIn } from "./answers.ts";
import {
  type Content,
  contentText,
  type Listed,
  McpClient,
  type McpQuestion,
  type RoundTrip,
  type Transport,
  type TransportAnswer,
} from "./mcp-client.ts";
import { method } from "./method.ts";
import { jsonText } from "./request-body.ts";
import { type Stage, stageOf } from "./stage.ts";
import { shortened } from "./transcript.ts";
import { Browser, browserOf } from "./visitor.ts";

function refusalOf({ answer, response: { error } }: RoundTrip): string {
  const status = answer.status ?? 200;
  return `${status === 200 ? `error ${error?.code}:` : status} ${error?.message}`;
}

/** A field of the result, with its numbers as they were sent. */
const exactField = ({ json }: RoundTrip, field: string) => member(member(jsonIn(json), "result"), field);

function inputNames({ inputSchema, arguments: given = [] }: Partial<Listed>): string {
  const fromSchema = Object.keys(inputSchema?.properties ?? {}).map((name) => ({
    name,
    required: inputSchema?.required?.includes(name),
  }));
  return [...fromSchema, ...given].map(({ name, required }) => (required ? name : `${name}?`)).join(", ");
}

function describeListed(listed: Listed): string {
  const { name, description, annotations, uri, uriTemplate } = listed;
  const summary = description ? `: ${description.split("\n")[0]}` : "";
  return `${uri ?? uriTemplate ?? `${name}(${inputNames(listed)})`}${annotations?.readOnlyHint ? " [read-only]" : ""}${summary}`;
}

/** Told by the form's shape, which is all that a client has. */
function kindOfQuestion({ requestedSchema: { properties = {} } }: McpQuestion): "about" | "confirm" | "ask_for" {
  if (properties.choice?.oneOf) return "about";
  return properties.ok?.title === "Yes" ? "confirm" : "ask_for";
}

function describeQuestion(question: McpQuestion): string[] {
  const { message, requestedSchema } = question;
  if (kindOfQuestion(question) === "ask_for") return [message, inputNames({ inputSchema: requestedSchema })];
  const { oneOf = [], default: chosen } = requestedSchema.properties?.choice ?? {};
  return [message, ...oneOf.map(({ const: key, title }) => `${key}: ${title}${key === chosen ? " (default)" : ""}`)];
}

/** What is sent for the person's pick, and how the transcript puts it. Undefined: the scenario gave no more picks. */
function response(question: McpQuestion, pick: Value | undefined): [sent: Fields, shown: string] {
  if (pick === undefined) return [{ action: "cancel" }, "(dismissed)"];
  if (pick === null) return [{ action: "decline" }, "(declined)"];
  const refuse = (wanted: string) =>
    fail(`"${question.message}" is answered with ${wanted} or null, not ${nestedText(pick)}`);
  switch (kindOfQuestion(question)) {
    case "about":
      return typeof pick === "string"
        ? [{ action: "accept", content: { choice: pick } }, pick]
        : refuse("a choice's key");
    case "confirm":
      return typeof pick === "boolean"
        ? [{ action: "accept", content: { ok: pick } }, pick ? "yes" : "no"]
        : refuse("true, false");
    case "ask_for":
      return isMap(pick) ? [{ action: "accept", content: pick }, nestedText(pick)] : refuse("a map of its fields");
  }
}

function describeProgress({ progress, total, message }: Readonly<Record<string, unknown>> = {}): string {
  const done = Math.round(Number(progress) * 1000) / 1000;
  return [total === undefined ? `${done}` : `${done} of ${total}`, message].filter(Boolean).join(": ");
}

/** Bytes for a file that is not text, the data of JSON, and otherwise the text. */
function contentValue(content: Content): Value {
  const { text, data, blob, mimeType } = content.resource ?? content;
  const base64 = data ?? blob;
  if (base64 !== undefined) return fromBase64(base64);
  return text !== undefined && mimeType === "application/json" ? jsonIn(text) : (text ?? content.uri ?? null);
}

/** How the transcript and the scenario get the result of one kind of request. */
interface Shown {
  readonly lines: readonly string[];
  readonly value: Value;
}

class AiClient {
  constructor(
    private readonly stage: Stage,
    private readonly name: string,
    private readonly client: McpClient,
    private readonly showsProgress: boolean,
  ) {}

  /** `fields` has the field of the result for each list method. */
  list(
    what: string,
    fields: Readonly<Record<string, "tools" | "resources" | "resourceTemplates" | "prompts">>,
  ): Promise<Value> {
    const { transcript } = this.stage;
    return transcript.exchange(`${this.name}: list ${what}`, async () => {
      const lines = new Set<string>();
      const entries: Value[] = [];
      for (const [listMethod, field] of Object.entries(fields)) {
        const round = await this.client.request(listMethod);
        for (const line of round.response.result?.[field]?.map(describeListed) ?? [refusalOf(round)]) lines.add(line);
        const exact = exactField(round, field);
        if (isList(exact)) entries.push(...itemsOf(exact));
      }
      transcript.step("->", lines.size > 0 ? [...lines] : [`no ${what}`]);
      return entries;
    });
  }

  call(ctx: Context, name: string, args: ValueMap, picks: Value[]): Promise<Value> {
    const heading = `call ${withArguments(name, args)}`;
    return this.perform(ctx, heading, "tools/call", { name, arguments: args }, picks, (round) => {
      const content = round.response.result?.content ?? [];
      return { lines: content.map(contentText), value: this.toolValue(round, name, content) };
    });
  }

  read(ctx: Context, uri: string): Promise<Value> {
    return this.perform(ctx, `read ${uri}`, "resources/read", { uri }, [], ({ response }) => {
      const contents = response.result?.contents ?? [];
      return {
        lines: contents.map(contentText),
        value: contents.length === 1 ? contentValue(contents[0]) : contents.map(contentValue),
      };
    });
  }

  prompt(ctx: Context, name: string, args: ValueMap, picks: Value[]): Promise<Value> {
    const heading = `prompt ${withArguments(name, args)}`;
    return this.perform(ctx, heading, "prompts/get", { name, arguments: args }, picks, ({ response }) => {
      const messages = response.result?.messages ?? [];
      return {
        lines: messages.map(({ role, content }) => `${role}: ${contentText(content)}`),
        value: messages.map(({ role, content }) => ({ role, content: contentValue(content) })),
      };
    });
  }

  private perform(
    ctx: Context,
    heading: string,
    rpcMethod: string,
    params: Fields,
    picks: Value[],
    read: (round: RoundTrip) => Shown,
  ): Promise<Value> {
    const { transcript } = this.stage;
    const asked: string[] = [];
    const ask = async (question: McpQuestion) => {
      asked.push(question.message);
      transcript.step("asks:", describeQuestion(question));
      const pick = picks.shift();
      const [sent, shown] = response(question, typeof pick === "function" ? await pick(ctx) : pick);
      transcript.step("answer:", [shown]);
      return sent;
    };
    const showProgress = ({ notifications }: RoundTrip) => {
      for (const { params } of notifications) transcript.step("progress:", [describeProgress(params)]);
    };
    return transcript.exchange(`${this.name}: ${heading}`, async () => {
      const _meta = this.showsProgress ? { progressToken: 1 } : {};
      const round = await this.client.converse(rpcMethod, { ...params, _meta }, ask, showProgress);
      const { result } = round.response;
      const { lines, value } = result ? read(round) : { lines: [refusalOf(round)], value: null };
      const isError = result?.isError ?? result === undefined;
      transcript.step(
        result?.isError ? "-> error:" : "->",
        lines.map((line) => shortened(line) || '""'),
      );
      return {
        status: round.answer.status ?? 200,
        value: isError ? null : value,
        text: lines.join("\n"),
        is_error: isError,
        asked,
      };
    });
  }

  /** What the tool gave, without the `{ result }` that the MCP endpoint puts round a value that is no object. */
  private toolValue(round: RoundTrip, name: string, content: readonly Content[]): Value {
    const structured = exactField(round, "structuredContent");
    if (structured !== null) {
      const tool = this.stage.program.mcp.catalog.tools.find((one) => one.name === name);
      return tool?.wrapsResult ? member(structured, "result") : structured;
    }
    if (content.some(({ type }) => type !== "text"))
      return content.length === 1 ? contentValue(content[0]) : content.map(contentValue);
    const text = content[0]?.text ?? "null";
    return text === "null" ? null : (jsonIn(text) ?? text);
  }
}

const withArguments = (name: string, args: ValueMap) =>
  sizeOf(args) > 0 ? `${name} ${shortened(nestedText(args), 200)}` : name;

/** Without a browser it speaks over stdio. */
function transportOf(stage: Stage, browser: Browser | null, token: string | undefined): Transport<TransportAnswer> {
  if (browser === null) return async (body) => ({ status: null, body: (await stage.overStdio(body)) ?? "" });
  const authorization = token === undefined ? undefined : `Bearer ${token}`;
  return (body, headers) =>
    browser.send({ method: "POST", target: MCP_PATH, headers: { ...headers, authorization }, body });
}

interface ClientOptions {
  readonly token?: string | null;
  readonly visitor?: ValueMap;
  readonly can_ask?: boolean;
  readonly progress?: boolean;
}

export function aiClient(
  ctx: Context,
  { token, visitor, can_ask = true, progress = false }: ClientOptions = {},
): Value {
  const stage = stageOf(ctx);
  if (token === null) fail("option `token` is null: leave it out for a client on stdio");
  if (visitor && !browserOf(visitor)) fail("option `visitor` must be what `visitor()` gives, not another map");
  const browser = (visitor && browserOf(visitor)) ?? (token === undefined ? null : new Browser(stage));
  const name = stage.variableName(ctx) ?? "ai";
  const identity = { name: "ai_client", canAsk: can_ask, stringify: jsonText };
  const client = new AiClient(stage, name, new McpClient(transportOf(stage, browser, token), identity), progress);
  const byName = (key: "call" | "prompt") =>
    method(key, ["str", "map", "list"], 1, (caller, wanted: string, args?: ValueMap, answers?: List) =>
      client[key](caller, wanted, args ?? {}, [...itemsOf(answers ?? [])]),
    );
  return {
    tools: method("tools", [], 0, () => client.list("tools", { "tools/list": "tools" })),
    call: byName("call"),
    resources: method("resources", [], 0, () =>
      client.list("resources", { "resources/list": "resources", "resources/templates/list": "resourceTemplates" }),
    ),
    read: method("read", ["str"], 1, (caller, uri: string) => client.read(caller, uri)),
    prompts: method("prompts", [], 0, () => client.list("prompts", { "prompts/list": "prompts" })),
    prompt: byName("prompt"),
  };
}
