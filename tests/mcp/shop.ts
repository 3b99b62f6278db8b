// One program for the tests that run the real command.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";
import { send, serve } from "../support/quillo.ts";
import { MODERN } from "./wire.ts";

export const SHOP = `//! A shop.
print("starting")
db.open(env("SHOP_DB") ?? "shop.db")
let _ = db.exec("create table if not exists orders (buyer text, item text, wrap text)")
mcp_oauth({ sign_in: "/login" })

route POST /login { form: { name: str } } = set_session({ user: name })
route POST /token = mcp_token()
route POST /revoke = for token in mcp_tokens() => revoke_mcp_token(token.id)

type Order = { buyer: str?, item: str, wrap: "paper" | "none" }

/// Every order.
fn mcp orders() -> list<Order> with db = db.query("select * from orders")

/// Orders an item.
fn mcp buy(item: str) -> Order with db {
  print("buying")
  let wrap = about("Wrap it?", { paper: "In paper", none: "No" }, "none")
  if !confirm(\`Buy \${item}?\`) { return err("not bought") }
  db.one("insert into orders values (?, ?, ?) returning *", session().user, item, wrap)
}

/// Picks a colour.
fn mcp colour() = about("Which colour?", { red: "Red" }, "red")
`;

export const ERAS = ["2026-07-28", "handshake"];

export async function served(folder: string, ...options: (string | Record<string, string>)[]) {
  const server = await serve(folder, ...options);
  onTestFinished(async () => void (await server.stop()));
  return { ...server, endpoint: new URL(`${server.url}/_quillo/mcp`) };
}

export async function signedIn(port: number) {
  const jar = new Map<string, string>();
  await send(port, { send: "POST /login", form: { name: "ada" } }, jar);
  return jar;
}

/** The official client. With `answers`, it can ask, and the person gives those in turn. */
export function officialClient(era: string, answers?: unknown[]) {
  const client = new Client(
    { name: "official", version: "1" },
    {
      capabilities: answers ? { elicitation: { form: {} } } : {},
      ...(era === MODERN && { versionNegotiation: { mode: { pin: MODERN } } }),
    },
  );
  const asked: string[] = [];
  if (answers) {
    client.setRequestHandler("elicitation/create", async ({ params }) => {
      asked.push(params.message);
      const answer = answers.shift();
      return typeof answer === "function" ? answer() : answer;
    });
  }
  onTestFinished(() => client.close());
  return { client, asked };
}

export const withToken = (endpoint: URL, token: string, fetch?: any) =>
  new StreamableHTTPClientTransport(endpoint, {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
    fetch,
  });
