import { MULTIPART, URLENCODED } from "../request/body.ts";
import type { WebRequest } from "../request/request.ts";
import { isUnder } from "../request/url-text.ts";
import type { WebSettings } from "../settings.ts";

const CHANGING = new Set(["POST", "PUT", "PATCH", "DELETE"]);

/** What a page may send to another site without the browser first asking that site. */
const UNASKED_TYPES = new Set(["", URLENCODED, MULTIPART, "text/plain"]);

export function isForged(request: WebRequest, web: WebSettings): boolean {
  if (!CHANGING.has(request.method) || !request.isCrossSite) return false;
  // Of a list of types a browser goes by the last, so any of them counts.
  const types = (request.headers["content-type"] ?? "").toLowerCase().split(",");
  if (!types.some((type) => UNASKED_TYPES.has(type.split(";")[0].trim()))) return false;
  return !web.openToOtherSites.some((path) => isUnder(request.pieces, path));
}
