// The one MCP client of `ai_client()`, the playground and the project's tests. It speaks the modern revision, and leaves
// the carrying of its messages to a transport.

import { APP_MEDIA_TYPE, APPS_EXTENSION } from "../mcp/apps/protocol.ts";
import { MODERN } from "../mcp/revisions.ts";

type Json = Readonly<Record<string, unknown>>;

export interface JsonSchema {
  readonly type?: string;
  readonly format?: string;
  readonly title?: string;
  readonly description?: string;
  readonly items?: JsonSchema;
  readonly anyOf?: readonly JsonSchema[];
  readonly enum?: readonly unknown[];
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly required?: readonly string[];
  readonly oneOf?: readonly { readonly const: string; readonly title: string }[];
  readonly default?: unknown;
}

export interface McpQuestion {
  readonly message: string;
  readonly requestedSchema: JsonSchema;
}

/** An entry of any list: a tool, a resource, a resource template or a prompt. */
export interface Listed {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  readonly inputSchema?: JsonSchema;
  readonly annotations?: { readonly readOnlyHint?: boolean };
  readonly uri?: string;
  readonly uriTemplate?: string;
  readonly _meta?: { readonly ui?: { readonly resourceUri?: string; readonly visibility?: readonly string[] } };
  readonly arguments?: readonly { readonly name: string; readonly description?: string; readonly required: boolean }[];
}

/** A block of a tool's result or of a prompt's message, or with no `type`, the contents of a resource. */
export interface Content {
  readonly type?: string;
  readonly text?: string;
  readonly data?: string;
  readonly blob?: string;
  readonly mimeType?: string;
  readonly uri?: string;
  readonly resource?: Content;
}

export interface McpResult {
  readonly instructions?: string;
  readonly capabilities?: Json;
  readonly tools?: Listed[];
  readonly resources?: Listed[];
  readonly resourceTemplates?: Listed[];
  readonly prompts?: Listed[];
  readonly content?: Content[];
  readonly contents?: Content[];
  readonly messages?: { readonly role: string; readonly content: Content }[];
  readonly isError?: boolean;
  readonly inputRequests?: Record<string, { readonly params: McpQuestion }>;
  readonly requestState?: string;
}

export interface McpMessage {
  readonly result?: McpResult;
  readonly error?: { readonly code?: number; readonly message: string };
  readonly method?: string;
  readonly params?: Json;
}

export interface TransportAnswer {
  /** Null over stdio. */
  readonly status: number | null;
  /** One JSON message, an event stream, or lines as stdio has them. */
  readonly body: string;
}

export type Transport<Answer> = (body: string, headers: Record<string, string>) => Promise<Answer>;

/** A request, and all that came back for it. */
export interface RoundTrip<Answer = TransportAnswer> {
  readonly sent: Json;
  readonly answer: Answer;
  readonly notifications: readonly McpMessage[];
  readonly response: McpMessage;
  /** The response as it was written, for a reader that keeps numbers exact. */
  readonly json: string;
}

interface ClientOptions {
  readonly name: string;
  readonly version?: string;
  readonly canAsk?: boolean;
  /** Whether it has the MCP Apps extension. */
  readonly showsApps?: boolean;
  /** In place of `JSON.stringify`. */
  readonly stringify?: (message: never) => string;
}

/** The headers that a request must have over HTTP. */
export function headersFor({ method, params }: { method: string; params?: Json }): Record<string, string> {
  const name = method === "resources/read" ? params?.uri : params?.name;
  return {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": MODERN,
    "mcp-method": method,
    ...(typeof name === "string" && { "mcp-name": name }),
  };
}

export const requestMeta = ({ name, version = "1", canAsk = true, showsApps }: ClientOptions): Json => ({
  "io.modelcontextprotocol/protocolVersion": MODERN,
  "io.modelcontextprotocol/clientCapabilities": {
    ...(canAsk && { elicitation: {} }),
    ...(showsApps && { extensions: { [APPS_EXTENSION]: { mimeTypes: [APP_MEDIA_TYPE] } } }),
  },
  "io.modelcontextprotocol/clientInfo": { name, version },
});

export class McpClient<Answer extends TransportAnswer = TransportAnswer> {
  private lastId = 0;

  constructor(
    private readonly transport: Transport<Answer>,
    private readonly options: ClientOptions,
  ) {}

  async request(method: string, params: Json = {}): Promise<RoundTrip<Answer>> {
    const _meta = { ...requestMeta(this.options), ...(params._meta as Json) };
    const sent = { jsonrpc: "2.0", id: ++this.lastId, method, params: { ...params, _meta } };
    const answer = await this.transport((this.options.stringify ?? JSON.stringify)(sent as never), headersFor(sent));
    const lines = answer.body.split("\n").map((line) => line.replace(/^data: /, ""));
    const messages = lines.filter((line) => line.startsWith('{"jsonrpc"'));
    // Anything else is an answer of the web server's, such as the 404 of a program with no tools.
    const json = messages.pop() ?? JSON.stringify({ error: { message: answer.body } });
    return { sent, answer, json, response: JSON.parse(json), notifications: messages.map((line) => JSON.parse(line)) };
  }

  /** Sends the request again with each answer, until it has no more questions. Gives the last round. */
  async converse(
    method: string,
    params: Json,
    ask: (question: McpQuestion) => Promise<unknown>,
    onRound: (round: RoundTrip<Answer>) => void = () => {},
  ): Promise<RoundTrip<Answer>> {
    for (let answers = {}; ; ) {
      const round = await this.request(method, { ...params, ...answers });
      onRound(round);
      const { inputRequests, requestState } = round.response.result ?? {};
      if (!inputRequests) return round;
      const inputResponses: Record<string, unknown> = {};
      for (const [key, request] of Object.entries(inputRequests)) inputResponses[key] = await ask(request.params);
      answers = { requestState, inputResponses };
    }
  }
}

/** A block as a line of text: its own, or what kind of file it is. */
export function contentText(content: Content): string {
  const { type, text, data, blob, mimeType, uri } = content.resource ?? content;
  if (type === "resource_link") return `[link: ${uri}]`;
  const base64 = data ?? blob;
  if (base64 === undefined) return content.resource ? `[${mimeType}] ${text}` : (text ?? "");
  return `[${mimeType}, ${Math.floor((base64.replace(/=+$/, "").length * 3) / 4)} bytes]`;
}
