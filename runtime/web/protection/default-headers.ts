import type { Settings } from "../../context/program.ts";
import type { WebRequest } from "../request/request.ts";
import { isUnder } from "../request/url-text.ts";
import { addVary, type HeaderList, headerValue, removeHeader, saysHttps, valueIndex } from "../responses/headers.ts";
import type { WebSettings } from "../settings.ts";

/** Adds the headers that every answer has, unless it set them itself. */
export function addDefaultHeaders(
  headers: HeaderList,
  status: number,
  request: WebRequest,
  web: WebSettings,
  settings: Settings,
): void {
  const removed = web.siteHeaders.length > 0 ? addSiteHeaders(headers, request, web) : null;
  const { frame, referrer, hsts, content } = request.policy ?? web.policy;
  const own = headers.length;
  const ownPolicy = headerValue(headers, "content-security-policy");
  const choosesFraming =
    ownPolicy === undefined ? content !== false && content.choosesFraming : /frame-ancestors/i.test(ownPolicy);

  add(headers, own, "x-request-id", request.id);
  add(headers, own, "x-content-type-options", "nosniff");
  add(headers, own, "x-frame-options", frame ?? (!choosesFraming && "SAMEORIGIN"));
  add(headers, own, "referrer-policy", referrer);
  if (saysHttps(request.headers["x-forwarded-proto"]) && !settings.watch)
    add(headers, own, "strict-transport-security", hsts);
  // Not on a 304: a new nonce would not match the one in the page that the browser has cached.
  if (content && status !== 304) add(headers, own, content.header, content.aroundNonce.join(request.nonce()));

  if (removed !== null) for (const name of removed) removeHeader(headers, name);
  if (request.usedVisitor) addVary(headers, "cookie");
  if (request.varies !== null) for (const name of request.varies) addVary(headers, name);
}

function add(headers: HeaderList, own: number, name: string, value: string | false): void {
  if (value !== false && valueIndex(headers, name, own) < 0) headers.push(name, value);
}

/** Gives the names that the site removes here. */
function addSiteHeaders(headers: HeaderList, request: WebRequest, web: WebSettings): string[] {
  const fitting = web.siteHeaders.filter(({ under }) => isUnder(request.segments, under));
  const chosen = new Map(fitting.flatMap((site) => site.headers));
  for (const name of choicesOfRoute(request, web)) chosen.delete(name);
  const removed: string[] = [];
  for (const [name, value] of chosen) {
    if (valueIndex(headers, name) >= 0) continue;
    if (value === null) removed.push(name);
    else headers.push(name, value);
  }
  return removed;
}

const POLICY_HEADERS = [
  ["frame", "x-frame-options"],
  ["referrer", "referrer-policy"],
  ["hsts", "strict-transport-security"],
  ["content", "content-security-policy"],
] as const;

const choicesOfRoute = ({ policy }: WebRequest, web: WebSettings) =>
  policy === null ? [] : POLICY_HEADERS.filter(([key]) => policy[key] !== web.policy[key]).map(([, name]) => name);
