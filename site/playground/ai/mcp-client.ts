import { McpClient, type RoundTrip, type TransportAnswer } from "#clients";
import { type Connection, type Outgoing, textOf } from "../connection.ts";

/** `origin` is that of the Browser pane's page, which chooses the tenant. */
export type Caller = { readonly origin: string } & (
  | { readonly by: "stdio" | "cookie" }
  | { readonly by: "token"; readonly token: string }
);

export interface IdentifiedClient {
  readonly client: McpClient;
  /** Completes "Called …". */
  readonly calledAs: string;
}

/** A client of the running program. While no one is signed in in the Browser pane, its cookie gives way to stdio. */
export async function clientFor(connection: Connection, caller: Caller): Promise<IdentifiedClient> {
  const endpoint: Outgoing = {
    url: `${caller.origin}/_quillo/mcp`,
    method: "POST",
    withCookies: caller.by === "cookie",
    headers: caller.by === "token" ? { authorization: `Bearer ${caller.token}` } : {},
  };
  const user = caller.by === "stdio" ? null : await connection.userOf(endpoint);
  const isOverStdio = user === null && caller.by !== "token";

  async function send(body: string, headers: Record<string, string>): Promise<TransportAnswer> {
    if (isOverStdio) return { status: null, body: (await connection.engine.mcp(body)) ?? "" };
    const answer = await connection.fetch({ ...endpoint, body, headers: { ...headers, ...endpoint.headers } });
    return { status: answer.status, body: await textOf(answer) };
  }
  const means = isOverStdio ? "over stdio" : caller.by === "token" ? "with a token" : "with the Browser pane's cookie";
  return {
    client: new McpClient(send, { name: "quillo-playground", showsApps: true }),
    calledAs: `as ${user ?? "no one"}, ${means}`,
  };
}

export function refusalOf({ response, answer: { status } }: RoundTrip): string {
  const message = response.error?.message ?? "The program gave no result.";
  return status === null || status === 200 ? message : `${status}: ${message}`;
}
