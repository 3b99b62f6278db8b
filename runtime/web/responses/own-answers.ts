import { ComputeMeter, type Context } from "../../context/context.ts";
import type { Problem } from "../../context/definitions.ts";
import { Reply } from "../../context/signals.ts";
import { toFailure } from "../../context/to-failure.ts";
import { type Steps, settle, wait } from "../../context/waiting.ts";
import { escapeHtml } from "../../values/escape.ts";
import { Failure } from "../../values/failure.ts";
import { textOf } from "../../values/print.ts";
import { ErrorValue, type Eventually, type Fn, Html, Response, type ValueMap } from "../../values/value.ts";
import type { WebRequest } from "../request/request.ts";
import { NO_HEADERS, responseOf, withStatus } from "./responses.ts";

/** One of Quillo's own refusals: plain text, or the program's `error_page` for a browser. */
export function ownAnswer(ctx: Context, status: number, text: string, headers = NO_HEADERS): Eventually<Response> {
  const request = ctx.request as WebRequest;
  const plain = new Response(status, headers, text);
  const page = ctx.program.web.settings.errorPage;
  if (page === null) return plain;
  request.vary("accept");
  return acceptsHtml(request) ? settle(drawPage(ctx, page, plain, headers)) : plain;
}

/** Under `--watch`. A browser gets a page, since only a page can reload itself once the failure is mended. */
export function failureDetails(request: WebRequest, details: string): Response {
  const page = `<!doctype html><title>500</title><pre style="white-space: pre-wrap">${escapeHtml(details)}</pre>`;
  return new Response(500, NO_HEADERS, acceptsHtml(request) ? new Html(page) : details);
}

const acceptsHtml = ({ headers }: WebRequest) => /text\/html(?!\s*;\s*q=0(?![.\d]*[1-9]))/i.test(headers.accept ?? "");

function* drawPage(ctx: Context, page: Fn, plain: Response, headers: ValueMap): Steps<Response> {
  const request = ctx.request as WebRequest;
  request.problems ??= [];
  // The route may have failed at any depth, with any effects, or by using up its time.
  const fresh = ctx.program.newContext();
  Object.assign(fresh, { request, mask: ctx.mask, tenant: ctx.tenant });
  fresh.meter = new ComputeMeter(ctx.program.settings.maxComputeMs);
  try {
    const body = yield* wait(page(fresh, plain.status, request.whole()));
    if (body instanceof ErrorValue) throw new Failure(`\`error_page\` gave an error: ${textOf(body.payload)}`);
    return body === null ? plain : withStatus(plain.status, body, headers);
  } catch (thrown) {
    if (thrown instanceof Reply) return responseOf(thrown);
    ctx.program.logFailure(ctx, toFailure(thrown));
    return plain;
  }
}

export function badRequest(ctx: Context, problems: readonly Problem[]): Eventually<Response> {
  const request = ctx.request as WebRequest;
  const { jsonProblem } = request.body;
  request.problems = jsonProblem === null ? problems : [{ field: "json", message: jsonProblem }];
  const lines = request.problems.map(({ field, message }) => `\n${field}: ${message}`);
  return ownAnswer(ctx, 400, `bad request${lines.join("")}`);
}
