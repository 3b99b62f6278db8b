// Messages as a client writes them, and the protocol's own schema to judge the answers by.

import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect } from "vitest";
import { headersFor, McpClient, requestMeta } from "../../runtime/testing/mcp-client.ts";
import schema from "./fixtures/mcp-schema-2026-07-28.json" with { type: "json" };

export const MODERN = "2026-07-28";

export const newAjv = (strict = false) => addFormats(new Ajv2020({ strict, allowUnionTypes: true }));

const ajv = newAjv().addSchema(schema, "mcp");

export function expectValid(definition: string, value: unknown) {
  const validate = ajv.getSchema(`mcp#/$defs/${definition}`) as any;
  expect(validate(value) ? null : validate.errors, `${definition}: ${JSON.stringify(value)?.slice(0, 300)}`).toBeNull();
}

const RESULTS: Record<string, string> = {
  "tools/call": "CallToolResult",
  "tools/list": "ListToolsResult",
  "server/discover": "DiscoverResult",
  "resources/list": "ListResourcesResult",
  "resources/templates/list": "ListResourceTemplatesResult",
  "resources/read": "ReadResourceResult",
  "prompts/list": "ListPromptsResult",
  "prompts/get": "GetPromptResult",
  "completion/complete": "CompleteResult",
};

export function expectValidResponse(method: string, response: any) {
  if (response.error) return expectValid("JSONRPCErrorResponse", response);
  expectValid("JSONRPCResultResponse", response);
  expectValid(
    response.result.resultType === "input_required" ? "InputRequiredResult" : RESULTS[method],
    response.result,
  );
}

const TESTER = { name: "tester", version: "3" };

export const meta = (capabilities: object = { elicitation: {} }) => ({
  ...requestMeta(TESTER),
  "io.modelcontextprotocol/clientCapabilities": capabilities,
});

export const message = (method: string, params: object = {}) => ({
  jsonrpc: "2.0",
  id: 1,
  method,
  params: { _meta: meta(), ...params },
});

export { headersFor };

export const accept = (content: object) => ({ action: "accept", content });
export const YES = accept({ ok: true });
export const NO = accept({ ok: false });
export const DECLINE = { action: "decline" };
export const pick = (choice: unknown) => accept({ choice });

/** The params that answer the question in `asked`. */
export const answering = ({ result }: any, answer: unknown) => ({
  requestState: result.requestState,
  inputResponses: { [Object.keys(result.inputRequests)[0]]: answer },
});

export const questionOf = ({ result }: any): any => (Object.values(result.inputRequests)[0] as any).params;

export type Answer = { status: number; headers: Record<string, string>; body: string };
export type Post = (headers: Record<string, string>, body: string) => Promise<Answer>;

/** A client of the modern revision. It checks every answer against the schema. */
export function modernClient(post: Post) {
  const client = new McpClient<Answer>((body, headers) => post(headers, body), TESTER);
  const send = async (method: string, params: any = {}) => {
    const { answer, response, notifications }: any = await client.request(method, params);
    expectValidResponse(method, response);
    return { ...answer, ...response, notifications, text: response.result?.content?.[0].text };
  };
  const call = (name: string, args: object = {}, more: object = {}) =>
    send("tools/call", { name, arguments: args, ...more });
  return {
    send,
    call,
    names: async () => (await send("tools/list")).result.tools.map((tool: any) => tool.name),
    /** Calls, and gives each answer in turn. */
    async converse(name: string, args: object, ...answers: unknown[]) {
      let last = await call(name, args);
      for (const answer of answers) last = await call(name, args, answering(last, answer));
      return last;
    },
  };
}

export const initialize = (protocolVersion: string, capabilities: object = { elicitation: {} }) => ({
  jsonrpc: "2.0",
  id: 0,
  method: "initialize",
  params: { protocolVersion, capabilities, clientInfo: { name: "older", version: "1" } },
});
