import type { Context } from "../../context/context.ts";
import { equalInConstantTime } from "../../context/host-crypto.ts";
import { type Eventually, Response } from "../../values/value.ts";
import type { WebRequest } from "../request/request.ts";

const NO_STORE = { "cache-control": "no-store" };
const LOOPBACK = /^(?:127\.|::1$)/;

function health({ program }: Context): Response {
  const stopping = program.phase === "stopping";
  // Close the connection. During a long computation only new connections are answered, so a health checker must not
  // reuse this one.
  return new Response(stopping ? 503 : 200, { ...NO_STORE, connection: "close" }, stopping ? "stopping" : "ok");
}

async function ready({ program }: Context): Promise<Response> {
  if (program.phase === "stopping") return new Response(503, NO_STORE, { ready: false, checks: {} });
  const { Readiness } = await import("./readiness.ts");
  const verdict = await program.state(Readiness).check();
  return new Response(verdict.ready ? 200 : 503, NO_STORE, verdict);
}

/** The figures name every route and tool, so they are not for visitors. */
async function metrics({ program: { host } }: Context, request: WebRequest): Promise<Response> {
  const token = host.env("QUILLO_METRICS_TOKEN");
  const isAllowed = token
    ? equalInConstantTime(request.headers.authorization ?? "", `Bearer ${token}`)
    : request.isLocal && LOOPBACK.test(request.message.ip);
  if (!isAllowed) return new Response(403, NO_STORE, "forbidden: ask from this machine, or with QUILLO_METRICS_TOKEN");
  const type = "text/plain; version=0.0.4; charset=utf-8";
  return new Response(200, { ...NO_STORE, "content-type": type }, (await host.metrics?.report()) ?? "");
}

const ENDPOINTS = new Map<string, (ctx: Context, request: WebRequest) => Eventually<Response>>([
  ["/_quillo/health", health],
  ["/_quillo/ready", ready],
  ["/_quillo/metrics", metrics],
]);

/** Answers what a load balancer or a monitor asks. Null for any other request. */
export function answerOperator(ctx: Context, request: WebRequest): Eventually<Response> | null {
  const answer = ENDPOINTS.get(request.path);
  if (!answer || (answer === metrics && !ctx.program.host.metrics)) return null;
  if (!request.onlyReads) return new Response(405, { allow: "GET, HEAD" }, "method not allowed");
  return answer(ctx, request);
}
