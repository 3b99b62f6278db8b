import { MULTIPART, URLENCODED } from "../request/body.ts";
import type { WebRequest } from "../request/request.ts";
import { isUnder } from "../request/url-text.ts";
import type { WebSettings } from "../settings.ts";

const CHANGING = new Set(["POST", "PUT", "PATCH", "DELETE"]);

/** The content types that a page may send to another site without a CORS preflight. */
const NO_PREFLIGHT_TYPES = new Set(["", URLENCODED, MULTIPART, "text/plain"]);

export function isForged(request: WebRequest, web: WebSettings): boolean {
  if (!CHANGING.has(request.method) || !request.isCrossSite) return false;
  // If the header lists several types, a browser uses the last. So any of them counts.
  const types = (request.headers["content-type"] ?? "").toLowerCase().split(",");
  if (!types.some((type) => NO_PREFLIGHT_TYPES.has(type.split(";")[0].trim()))) return false;
  return !web.openToOtherSites.some((path) => isUnder(request.segments, path));
}
