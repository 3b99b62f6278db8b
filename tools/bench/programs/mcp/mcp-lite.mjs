import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { McpServer, StreamableHttpTransport } from "mcp-lite";
import { z } from "zod";
import { QUOTE, quote, userOf } from "./shop.mjs";

const mcp = new McpServer({ name: "shop", version: "1", schemaAdapter: (schema) => z.toJSONSchema(schema) });
mcp.tool("quote", { ...QUOTE, handler: (args, ctx) => quote(ctx.authInfo.extra.user, args) });
const handle = new StreamableHttpTransport().bind(mcp);

const app = new Hono().all("/_quillo/mcp", (c) => {
  const token = c.req.header("authorization");
  const user = userOf(token);
  return user ? handle(c.req.raw, { authInfo: { token, scopes: [], extra: { user } } }) : c.body(null, 401);
});

serve({ fetch: app.fetch, port: 0, hostname: "127.0.0.1" }, ({ port }) =>
  console.log(`listening on http://127.0.0.1:${port}`),
);
