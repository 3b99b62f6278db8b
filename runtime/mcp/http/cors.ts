// Any page may call the MCP endpoint and OAuth's JSON addresses. No answer allows credentials, so a browser lets a page
// read only what its own token, or no token, gets.

import type { Response } from "../../values/value.ts";
import type { WebRequest } from "../../web/request/request.ts";
import { withStatus } from "../../web/responses/responses.ts";

const READABLE_ANYWHERE = {
  "access-control-allow-origin": "*",
  "access-control-expose-headers": "mcp-session-id, www-authenticate, retry-after",
};

export const isPreflight = ({ method, headers }: WebRequest): boolean =>
  method === "OPTIONS" && headers["access-control-request-method"] !== undefined;

export function preflightResponse({ headers }: WebRequest): Response {
  const wanted = headers["access-control-request-headers"] ?? "";
  return withStatus(204, null, {
    ...READABLE_ANYWHERE,
    "access-control-allow-methods": "GET, POST, DELETE",
    "access-control-allow-headers": /^[\w, -]+$/.test(wanted)
      ? wanted
      : "authorization, content-type, mcp-protocol-version, mcp-session-id, mcp-method, mcp-name",
    "access-control-max-age": "7200",
  });
}

export const withCors = (response: Response): Response => withStatus(response.status, response, READABLE_ANYWHERE);
