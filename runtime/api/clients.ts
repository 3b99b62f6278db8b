// `#clients`: what the playground needs to act as a browser and as an AI client. Only that page loads this.

export { CookieJar } from "../testing/cookie-jar.ts";
export {
  contentText,
  type JsonSchema,
  type Listed,
  McpClient,
  type McpQuestion,
  type McpResult,
  type RoundTrip,
  type TransportAnswer,
} from "../testing/mcp-client.ts";
