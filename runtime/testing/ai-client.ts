import type { Context } from "../context/context.ts";
import { isObjectType } from "../mcp/schema.ts";
import { fail } from "../values/failure.ts";
import { itemsOf } from "../values/list.ts";
import { entryOf, isMap, sizeOf } from "../values/map.ts";
import { nestedText } from "../values/print.ts";
import type { Fields, List, Value, ValueMap } from "../values/value.ts";
import { jsonIn } from "./answers.ts";
import { method } from "./method.ts";
import { jsonText } from "./request-body.ts";
import { type Stage, stageOf } from "./stage.ts";
import { shortened } from "./transcript.ts";
import { Browser, browserOf } from "./visitor.ts";

const REVISION = "2026-07-28";

interface Question {
  readonly message: string;
  readonly requestedSchema: {
    readonly properties: { choice?: { oneOf: { const: string; title: string }[]; default?: string } };
  };
}

interface ListedTool {
  readonly name: string;
  readonly description?: string;
  readonly inputSchema: { properties?: object; required?: string[] };
  readonly annotations?: { readOnlyHint?: boolean };
}

interface Result {
  readonly tools?: ListedTool[];
  readonly inputRequests?: Record<string, { params: Question }>;
  readonly requestState?: string;
  readonly content?: { text: string }[];
  readonly isError?: boolean;
}

interface Reply {
  readonly status: number;
  /** Null if the door refused, and then `refusal` says why. */
  readonly result: Result | null;
  readonly refusal: string;
  /** Of `result`, with its numbers as they were sent. */
  exact(field: string): Value | undefined;
}

function replyIn(status: number, body: string): Reply {
  const message = jsonIn(body);
  const exact = isMap(message) ? (entryOf(message, "result") ?? null) : null;
  const { result = null, error } = isMap(message) ? JSON.parse(body) : { error: { message: body } };
  const refusal = `${status === 200 ? `error ${error?.code}:` : status} ${error?.message}`;
  return { status, result, refusal, exact: (field) => (isMap(exact) ? entryOf(exact, field) : undefined) };
}

function describeTool({ name, description, inputSchema, annotations }: ListedTool): string {
  const parameters = Object.keys(inputSchema.properties ?? {}).map((key) =>
    inputSchema.required?.includes(key) ? key : `${key}?`,
  );
  const summary = description ? `: ${description.split("\n")[0]}` : "";
  return `${name}(${parameters.join(", ")})${annotations?.readOnlyHint ? " [read-only]" : ""}${summary}`;
}

function describeQuestion({ message, requestedSchema: { properties } }: Question): string[] {
  const { oneOf = [], default: chosen } = properties.choice ?? {};
  return [message, ...oneOf.map(({ const: key, title }) => `${key}: ${title}${key === chosen ? " (default)" : ""}`)];
}

/** What is sent for the person's pick, and how the transcript puts it. Undefined: the scenario gave no more picks. */
function response(question: Question, pick: Value | undefined): [sent: Fields, shown: string] {
  if (pick === undefined) return [{ action: "cancel" }, "(dismissed)"];
  if (pick === null) return [{ action: "decline" }, "(declined)"];
  if (question.requestedSchema.properties.choice) {
    if (typeof pick === "string") return [{ action: "accept", content: { choice: pick } }, pick];
    fail(`"${question.message}" is answered with a choice's key or null, not ${nestedText(pick)}`);
  }
  if (typeof pick === "boolean") return [{ action: "accept", content: { ok: pick } }, pick ? "yes" : "no"];
  return fail(`"${question.message}" is answered with true, false or null, not ${nestedText(pick)}`);
}

class AiClient {
  private sent = 0;

  /** Without a browser it speaks over stdio. */
  constructor(
    private readonly stage: Stage,
    private readonly name: string,
    private readonly browser: Browser | null,
    private readonly token: string | undefined,
    private readonly canAsk: boolean,
  ) {}

  tools(): Promise<Value> {
    const { transcript } = this.stage;
    return transcript.exchange(`${this.name}: list tools`, async () => {
      const { result, refusal, exact } = await this.send("tools/list", {});
      const lines = result?.tools?.map(describeTool) ?? [refusal];
      transcript.step("->", lines.length > 0 ? lines : ["no tools"]);
      return exact("tools") ?? [];
    });
  }

  call(ctx: Context, name: string, args: ValueMap, picks: Value[]): Promise<Value> {
    const { transcript } = this.stage;
    const shownArgs = sizeOf(args) > 0 ? ` ${shortened(nestedText(args), 200)}` : "";
    return transcript.exchange(`${this.name}: call ${name}${shownArgs}`, async () => {
      const asked: string[] = [];
      let reply = await this.send("tools/call", { name, arguments: args });
      while (reply.result?.inputRequests) {
        const [[key, { params: question }]] = Object.entries(reply.result.inputRequests);
        asked.push(question.message);
        transcript.step("asks:", describeQuestion(question));
        const pick = picks.shift();
        const [sent, shown] = response(question, typeof pick === "function" ? await pick(ctx) : pick);
        transcript.step("answer:", [shown]);
        const round = { requestState: reply.result.requestState ?? null, inputResponses: { [key]: sent } };
        reply = await this.send("tools/call", { name, arguments: args, ...round });
      }
      const { status, result, refusal } = reply;
      const texts = result?.content?.map(({ text }) => text) ?? [refusal];
      const isError = result?.isError ?? result === null;
      transcript.step(
        result?.isError ? "-> error:" : "->",
        texts.map((text) => shortened(text) || '""'),
      );
      return {
        status,
        value: isError ? null : this.valueIn(reply, name),
        text: texts.join("\n"),
        is_error: isError,
        asked,
      };
    });
  }

  /** What the tool gave, without the `{ result }` that the door puts round a value that is no object. */
  private valueIn({ result, exact }: Reply, name: string): Value {
    const structured = exact("structuredContent");
    const text = result?.content?.[0]?.text ?? "null";
    if (structured === undefined) return text === "null" ? null : (jsonIn(text) ?? text);
    const type = this.stage.program.definitions.endpoints.find((endpoint) => endpoint.name === name)?.result;
    return type && !isObjectType(type) && isMap(structured) ? (entryOf(structured, "result") ?? null) : structured;
  }

  private async send(rpcMethod: string, params: Fields): Promise<Reply> {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": REVISION,
      "io.modelcontextprotocol/clientCapabilities": this.canAsk ? { elicitation: {} } : ({} as Fields),
      "io.modelcontextprotocol/clientInfo": { name: "ai_client", version: "1" },
    };
    const body = jsonText({ jsonrpc: "2.0", id: ++this.sent, method: rpcMethod, params: { ...params, _meta } });
    if (!this.browser) return replyIn(200, (await this.stage.overStdio(body)) ?? "");
    const headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      authorization: this.token === undefined ? undefined : `Bearer ${this.token}`,
      "mcp-protocol-version": REVISION,
      "mcp-method": rpcMethod,
      "mcp-name": params.name as string | undefined,
    };
    const answer = await this.browser.send({ method: "POST", target: "/_quillo/mcp", headers, body });
    return replyIn(answer.status, answer.body);
  }
}

interface ClientOptions {
  readonly token?: string | null;
  readonly visitor?: ValueMap;
  readonly can_ask?: boolean;
}

export function aiClient(ctx: Context, { token, visitor, can_ask = true }: ClientOptions = {}): Value {
  const stage = stageOf(ctx);
  if (token === null) fail("option `token` is null: leave it out for a client on stdio");
  if (visitor && !browserOf(visitor)) fail("option `visitor` must be what `visitor()` gives, not another map");
  const browser = (visitor && browserOf(visitor)) ?? (token === undefined ? null : new Browser(stage));
  const name = stage.variableName(ctx) ?? "ai";
  const client = new AiClient(stage, name, browser, token, can_ask);
  return {
    tools: method("tools", [], 0, () => client.tools()),
    call: method("call", ["str", "map", "list"], 1, (caller, tool: string, args?: ValueMap, answers?: List) =>
      client.call(caller, tool, args ?? {}, [...itemsOf(answers ?? [])]),
    ),
  };
}
