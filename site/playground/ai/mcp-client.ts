import { McpClient, type RoundTrip, type TransportAnswer } from "#clients";
import { type Connection, textOf } from "../connection.ts";

export type Caller = { readonly by: "stdio" | "cookie" } | { readonly by: "token"; readonly token: string };

/** A client of the running program, over stdio or over HTTP as the caller needs. */
export function clientFor(connection: Connection, caller: Caller): McpClient {
  async function send(body: string, headers: Record<string, string>): Promise<TransportAnswer> {
    if (caller.by === "stdio") return { status: null, body: (await connection.engine.mcp(body)) ?? "" };
    const answer = await connection.fetch({
      url: "/_quillo/mcp",
      method: "POST",
      body,
      withCookies: caller.by === "cookie",
      headers: { ...headers, ...(caller.by === "token" && { authorization: `Bearer ${caller.token}` }) },
    });
    return { status: answer.status, body: await textOf(answer) };
  }
  return new McpClient(send, { name: "quillo-playground", showsApps: true });
}

export function refusalOf({ response, answer: { status } }: RoundTrip): string {
  const message = response.error?.message ?? "The program gave no result.";
  return status === null || status === 200 ? message : `${status}: ${message}`;
}
