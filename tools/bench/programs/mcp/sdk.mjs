import { randomBytes, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { localhostOriginValidation, toNodeHandler } from "@modelcontextprotocol/node";
import {
  acceptedContent,
  createMcpHandler,
  createRequestStateCodec,
  inputRequired,
  McpServer,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { answer, isFirstUse, order, QUOTE, quote, userOf } from "./shop.mjs";

const BUY = {
  description: "Orders an item.",
  inputSchema: z.strictObject({ item: z.string() }),
  outputSchema: z.object({ result: z.int() }),
};
const WRAP = z.object({ choice: z.enum(["paper", "none"]) });
const SURE = z.object({ ok: z.boolean() });

const buyerOf = (ctx) => ctx.http.authInfo.clientId;
const states = createRequestStateCodec({ key: randomBytes(32), ttlSeconds: 600, bind: buyerOf });
const refusal = (text) => ({ content: [{ type: "text", text }], isError: true });

async function buy({ item }, ctx) {
  const ask = async (message, requestedSchema, wrap) =>
    inputRequired({
      inputRequests: { question: inputRequired.elicit({ message, requestedSchema }) },
      requestState: await states.mint({ nonce: randomUUID(), item, wrap }, ctx),
    });
  const answered = (schema) => acceptedContent(ctx.mcpReq.inputResponses, "question", schema);
  const state = ctx.mcpReq.requestState();
  if (!state) return ask("Wrap it?", WRAP);
  if (state.item !== item || !isFirstUse(state.nonce)) return refusal("the state was used");
  if (!state.wrap) return ask(`Buy ${item}?`, SURE, answered(WRAP).choice);
  return answered(SURE)?.ok ? answer({ result: order(buyerOf(ctx), item, state.wrap) }) : refusal("not bought");
}

const handle = toNodeHandler(
  createMcpHandler(() => {
    const server = new McpServer({ name: "shop", version: "1" }, { requestState: { verify: states.verify } });
    server.registerTool("quote", QUOTE, (args, ctx) => quote(buyerOf(ctx), args));
    server.registerTool("buy", BUY, buy);
    return server;
  }),
);

const checkOrigin = localhostOriginValidation();
const server = createServer((request, response) => {
  if (!checkOrigin(request, response)) return;
  const user = userOf(request.headers.authorization);
  if (!user) return response.writeHead(401).end();
  request.auth = { token: request.headers.authorization, clientId: user, scopes: [] };
  handle(request, response);
}).listen(0, "127.0.0.1", () => console.log(`listening on http://127.0.0.1:${server.address().port}`));
