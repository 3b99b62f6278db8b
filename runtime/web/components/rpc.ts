import type { Context } from "../../context/context.ts";
import { Reply } from "../../context/signals.ts";
import { runToCompletion } from "../../context/unseen-errors.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import { parseJson } from "../../values/json-parse.ts";
import { JsonProblem } from "../../values/json-problem.ts";
import { merged } from "../../values/map.ts";
import { Response } from "../../values/value.ts";
import type { WebRequest } from "../request/request.ts";
import { responseOf } from "../responses/responses.ts";
import type { Admission } from "./admission.ts";
import { type Callable, JSON_HEADERS, locationOf, readArguments, refusal, writeOutcome } from "./calls.ts";
import { isForSomeoneElse, ownerOf } from "./page-owner.ts";
import { COOKIES_CHANGED, PAGE_ADDRESS, PAGE_OWNER } from "./protocol.ts";

export const CROSS_SITE = "the request came from another site";

/** Runs a call for the page that sent it, unless that page was made for someone else. */
export function* answerPage(ctx: Context, request: WebRequest, call: Steps<Response>): Steps<Response> {
  const claimed = request.headers[PAGE_OWNER];
  if (claimed === undefined) return yield* call;
  if (yield* wait(isForSomeoneElse(ctx, claimed))) return new Response(409, JSON_HEADERS, '{"reload":true}');
  let answer: Response;
  try {
    answer = yield* call;
  } catch (thrown) {
    if (!(thrown instanceof Reply)) throw thrown;
    answer = responseOf(thrown);
  }
  const location = locationOf(answer);
  if (location !== undefined) return new Response(200, JSON_HEADERS, JSON.stringify({ redirect: location }));
  if (answer.constructor !== Response) return answer;
  const headers = merged(answer.headers, { [PAGE_OWNER]: yield* wait(ownerOf(ctx)) });
  return new Response(answer.status, headers, answer.body);
}

export function* answerCall(
  ctx: Context,
  request: WebRequest,
  callable: Callable | undefined,
  admission?: Admission,
): Steps<Response> {
  if (!callable) return refusal(404, "there is no such server fn");
  if (request.method !== "POST") return refusal(405, "a server fn is called with POST", { allow: "POST" });
  if (request.isCrossSite) return refusal(403, CROSS_SITE);
  if (request.mediaType !== "application/json") return refusal(415, "the arguments must be sent as application/json");
  const checked = admission ? yield* admission.admit(ctx, request.headers[PAGE_ADDRESS]) : {};
  if (checked instanceof Response) return checked;
  const json = parseJson(request.message.body.replace(/^\ufeff/, ""));
  const args = json instanceof JsonProblem ? json.message : yield* readArguments(ctx, callable, json);
  if (typeof args === "string") return refusal(400, args);
  const result =
    admission?.refuseOthers(checked, args) ??
    (yield* wait(runToCompletion(ctx, (inner) => callable.call(inner, ...args))));
  if (result instanceof Response) return result;
  const headers = request.visitor?.cookies ? { ...JSON_HEADERS, [COOKIES_CHANGED]: "1" } : JSON_HEADERS;
  return new Response(200, headers, `{${writeOutcome(ctx, callable.name, result)}}`);
}
