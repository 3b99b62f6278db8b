import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

serveStdio(() => {
  const server = new McpServer({ name: "sums", version: "1" });
  const add = {
    description: "Adds two numbers.",
    inputSchema: z.object({ a: z.int(), b: z.int() }),
    outputSchema: z.object({ result: z.int() }),
  };
  server.registerTool("add", add, ({ a, b }) => ({
    content: [{ type: "text", text: `${a + b}` }],
    structuredContent: { result: a + b },
  }));
  return server;
});
