import { type Connection, textOf } from "../connection.ts";
import type { Schema } from "./schema-form.ts";

const REVISION = "2026-07-28";

export type Caller = { readonly by: "stdio" | "cookie" } | { readonly by: "token"; readonly token: string };

export interface Tool {
  readonly name: string;
  readonly description?: string;
  readonly inputSchema: Schema;
  readonly annotations?: { readonly readOnlyHint?: boolean };
}

export interface Question {
  readonly message: string;
  readonly requestedSchema: Schema;
}

interface Result {
  readonly instructions?: string;
  readonly tools?: Tool[];
  readonly content?: { readonly text: string }[];
  readonly isError?: boolean;
  readonly inputRequests?: Record<string, { readonly params: Question }>;
  readonly requestState?: string;
}

interface Reply {
  readonly result?: Result;
  readonly error?: { readonly message: string };
}

export interface Exchange {
  readonly sent: object;
  readonly received: Reply;
  /** Null over stdio. */
  readonly status: number | null;
}

export class McpClient {
  private lastId = 0;

  constructor(
    private readonly connection: Connection,
    private readonly caller: Caller,
  ) {}

  async send(
    method: string,
    params: { readonly name?: string; readonly [more: string]: unknown } = {},
  ): Promise<Exchange> {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": REVISION,
      "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
      "io.modelcontextprotocol/clientInfo": { name: "quillo-playground", version: "1" },
    };
    const sent = { jsonrpc: "2.0", id: ++this.lastId, method, params: { ...params, _meta } };
    const { caller, connection } = this;
    if (caller.by === "stdio") return { sent, received: (await connection.engine.mcp(sent)) as Reply, status: null };

    const answer = await connection.fetch({
      url: "/_quillo/mcp",
      method: "POST",
      body: JSON.stringify(sent),
      withCookies: caller.by === "cookie",
      headers: {
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        "mcp-protocol-version": REVISION,
        "mcp-method": method,
        ...(params.name && { "mcp-name": params.name }),
        ...(caller.by === "token" && { authorization: `Bearer ${caller.token}` }),
      },
    });
    const text = await textOf(answer);
    const received = text.startsWith("{") ? JSON.parse(text) : { error: { message: text } };
    return { sent, received, status: answer.status };
  }
}

export function refusalOf({ received, status }: Exchange): string {
  const message = received.error?.message ?? "The program gave no result.";
  return status === null || status === 200 ? message : `${status}: ${message}`;
}
