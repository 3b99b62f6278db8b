import type { Context } from "../../context/context.ts";
import type { PathSegment, Route } from "../../context/definitions.ts";
import { escapeControls, escapeJsonControls, timeText } from "../../context/log-lines.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { Metric } from "../../context/metrics.ts";
import type { WebRequest } from "./request.ts";
import { percentDecode } from "./url-text.ts";

const REQUESTS: Metric = {
  name: "quillo_request_duration_seconds",
  help: "Time until a request's answer was ready.",
  labels: ["method", "route", "status"],
};

const SENSITIVE_NAME = /token|secret|password|key|code/i;
const LONG_SEGMENT = /[^/]{20,}/g;
const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]*$/;

const segmentText = (segment: PathSegment) =>
  segment.kind === "text" ? segment.text : `${segment.kind === "rest" ? "*" : ":"}${segment.name}`;

const writePattern = ({ path }: Route) => `/${path.map(segmentText).join("/")}`;
const patterns = new WeakMap<Route, string>();

/** A route's path with the names of its variables, and none of their values: `/reset/:token`. */
export const patternOf = (route: Route): string => getOrAdd(patterns, route, writePattern);

/** An MCP token is a secret wherever a client puts it. */
const withoutTokens = (text: string) => text.replace(/qmcp_[\w-]+/g, "qmcp_***");

/** A path that no route fits may be a secret link that was mistyped, so its long segments are masked. */
const unroutedPath = (path: string) =>
  withoutTokens(
    path.startsWith("/_quillo/") || path.startsWith("/.well-known/") ? path : path.replace(LONG_SEGMENT, "***"),
  );

function maskedQuery(queryString: string): string {
  if (queryString === "") return "";
  const fields = queryString.split("&").map((field) => {
    const name = field.slice(0, field.indexOf("=") + 1);
    return SENSITIVE_NAME.test(percentDecode(name)) ? `${name}***` : field;
  });
  return `?${withoutTokens(fields.join("&"))}`;
}

/** As `toFixed(1)`, which is several times slower. */
function msText(ms: number): string {
  const tenths = Math.round(10 * ms);
  return `${Math.floor(tenths / 10)}.${tenths % 10}`;
}

const quoted = (text: string) => (NEEDS_NO_ESCAPE.test(text) ? `"${text}"` : escapeJsonControls(JSON.stringify(text)));

/** Logs and measures an answered request. `route` is one whose path fits, even if it did not run. */
export function recordRequest(ctx: Context, route: Route | undefined, status: number, elapsedMs: number): void {
  const { host, settings } = ctx.program;
  const request = ctx.request as WebRequest;
  const { method, tool } = request;
  const pattern = route && patternOf(route);
  host.metrics?.time(
    REQUESTS,
    [method, pattern ?? (request.path.startsWith("/_quillo/") ? "/_quillo/*" : ""), `${status}`],
    elapsedMs,
  );
  if (settings.log === "off") return;

  const path = (pattern ?? unroutedPath(request.path)) + maskedQuery(request.queryString);
  if (settings.log === "text") {
    host.log(
      `${method} ${escapeControls(path)}${tool === null ? "" : ` ${tool}`} -> ${status} (${msText(elapsedMs)}ms)`,
    );
    return;
  }
  // Joined by hand, which takes a third of the time that `jsonLine` would.
  const { traceparent } = request;
  host.log(
    `{"time":"${timeText(host.now())}","level":"${status >= 500 ? "error" : "info"}","method":${quoted(method)},` +
      `"path":${quoted(path)},"status":${status},"ms":${msText(elapsedMs)},"ip":${quoted(request.message.ip)},` +
      `"rid":${quoted(request.id)},"tenant":${ctx.tenant === null ? "null" : quoted(ctx.tenant)}` +
      `${tool === null ? "" : `,"tool":${quoted(tool)}`}${traceparent ? `,"traceparent":"${traceparent}"` : ""}}`,
  );
}
