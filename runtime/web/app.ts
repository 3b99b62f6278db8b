import type { Context } from "../context/context.ts";
import { Refusal } from "../context/definitions.ts";
import type { Program } from "../context/program.ts";
import { Reply } from "../context/signals.ts";
import { toFailure } from "../context/to-failure.ts";
import { failOnUnseenError } from "../context/unseen-errors.ts";
import { andThen, type Steps, settle, wait } from "../context/waiting.ts";
import { describeFailure, Failure } from "../values/failure.ts";
import { textOf } from "../values/print.ts";
import { ErrorValue, type Eventually, Html, PRIVATE_ERROR_TEXT, Response, type Value } from "../values/value.ts";
import { toAnswer } from "./answer.ts";
import type { HttpRequest, HttpResponse } from "./messages.ts";
import type { Mount } from "./mount.ts";
import { answerOperator } from "./operations/endpoints.ts";
import { isForged } from "./protection/cross-site.ts";
import { closerMisfit, type Misfit } from "./request/closest-route.ts";
import { logAtRoute, requestContext, type WebRequest } from "./request/request.ts";
import { recordRequest } from "./request/request-log.ts";
import { allowedMethods, type Match, Router, takesMethod } from "./request/router.ts";
import { pathSegments } from "./request/url-text.ts";
import { badRequest, failureDetails, ownAnswer } from "./responses/own-answers.ts";
import { NO_HEADERS, responseOf, statusOf } from "./responses/responses.ts";
import { findTenant, type WebSettings } from "./settings.ts";

const INTERNAL_ERROR = new Response(500, NO_HEADERS, PRIVATE_ERROR_TEXT);
const UNAVAILABLE = new Response(503, { "retry-after": "5" }, "service unavailable");

const notFound = (ctx: Context) => ownAnswer(ctx, 404, "not found");

const RESERVED = ["_quillo", ".well-known"];

/** A quick test of whether the path could start with `/_quillo` or `/.well-known`, in any spelling. */
function mayBeReserved(path: string): boolean {
  const first = path[1];
  return first === "_" || first === "." || first === "/" || first === "%";
}

/** A request in, a response out. Nothing on the way makes a promise unless the program really waits. */
export class App {
  private readonly router: Router;
  private readonly web: WebSettings;
  private readonly pageFinishers: readonly Mount[];

  constructor(
    readonly program: Program,
    private readonly mounts: readonly Mount[],
  ) {
    this.router = new Router(program.definitions.routes);
    this.web = program.web.settings;
    this.pageFinishers = mounts.filter((mount) => mount.finishPage);
  }

  /** It never throws. */
  handle(message: HttpRequest): Eventually<HttpResponse> {
    const { host, settings } = this.program;
    const ctx = requestContext(this.program, message);
    if (settings.log === "off" && host.metrics === undefined) return this.answer(ctx);
    const started = host.monotonic();
    const answer = this.answer(ctx);
    if (answer instanceof Promise) return answer.then((ready) => this.recorded(ctx, ready, host.monotonic() - started));
    return this.recorded(ctx, answer, host.monotonic() - started);
  }

  /** Whether anything could read the request's body. If not, `handle` gives the same answer without it. */
  wantsBody({ method, target }: HttpRequest): boolean {
    const [path] = target.split("?", 1);
    const isReserved = mayBeReserved(path) && RESERVED.includes(pathSegments(path)[0]);
    return isReserved || this.router.matchesOfPath(path).some(({ route }) => takesMethod(route, method));
  }

  /** The answer to a request that the host could not take in. None of the program runs. */
  refuse(message: HttpRequest, status: number, reason: string): HttpResponse {
    const ctx = requestContext(this.program, message);
    const answer = toAnswer(ctx, ctx.request as WebRequest, this.web, new Response(status, NO_HEADERS, reason));
    return this.recorded(ctx, answer, 0);
  }

  private recorded(ctx: Context, answer: HttpResponse, elapsedMs: number): HttpResponse {
    const request = ctx.request as WebRequest;
    recordRequest(ctx, (request.match ?? this.router.matches(request)[0])?.route, answer.status, elapsedMs);
    return answer;
  }

  private answer(ctx: Context): Eventually<HttpResponse> {
    try {
      const result = this.dispatch(ctx, ctx.request as WebRequest);
      const answer =
        result instanceof Promise ? result.then((value) => this.finish(ctx, value)) : this.finish(ctx, result);
      return answer instanceof Promise ? answer.catch((thrown) => settle(this.recover(ctx, thrown))) : answer;
    } catch (thrown) {
      return settle(this.recover(ctx, thrown));
    }
  }

  private dispatch(ctx: Context, request: WebRequest): Eventually<Value> {
    if (mayBeReserved(request.path) && RESERVED.includes(request.segments[0])) {
      return this.tryMounts(ctx, request);
    }
    if (this.web.tenantOf === null) return this.route(ctx, request);
    return andThen(findTenant(ctx), () => this.route(ctx, request));
  }

  private tryMounts(ctx: Context, request: WebRequest): Eventually<Value> {
    const own = answerOperator(ctx, request);
    if (own !== null) return own;
    const ask = (findsTenant: true | undefined) => {
      for (const mount of this.mounts) {
        const response = mount.findsTenant === findsTenant ? mount.handle(ctx, request) : null;
        if (response !== null) return response;
      }
      return null;
    };
    const rest = () => ask(undefined) ?? (request.segments[0] === "_quillo" ? notFound(ctx) : this.route(ctx, request));
    return ask(true) ?? andThen(findTenant(ctx), rest);
  }

  private route(ctx: Context, request: WebRequest): Eventually<Value> {
    if (request.method !== "GET" && isForged(request, this.web)) {
      return ownAnswer(ctx, 403, "forbidden: the request came from another site");
    }
    const ownPage = this.web.ownPages.size > 0 && request.method === "GET" && this.web.ownPages.get(request.path);
    return ownPage ? ownPage(ctx, request) : this.tryRoutes(ctx, request, this.router.matches(request), 0, null);
  }

  /** `closest` is the route that came nearest among those whose patterns did not fit. */
  private tryRoutes(
    ctx: Context,
    request: WebRequest,
    matches: readonly Match[],
    from: number,
    closest: Misfit | null,
  ): Eventually<Value> {
    let index = from;
    while (index < matches.length && !takesMethod(matches[index].route, request.method)) index++;
    if (index === matches.length)
      return closest ? describeMisfit(ctx, request, matches, closest) : unrouted(ctx, request, matches);
    const match = matches[index];
    request.match = match;
    const result = match.route.handle(ctx, match.values);
    if (!(result instanceof Promise || result instanceof Refusal)) return result;
    return andThen(result, (outcome) => {
      if (!(outcome instanceof Refusal)) return outcome;
      if (outcome.status === 403) return ownAnswer(ctx, 403, "forbidden");
      return this.tryRoutes(
        ctx,
        request,
        matches,
        index + 1,
        closerMisfit(request, closest, { route: match.route, problems: outcome.problems }),
      );
    });
  }

  private finish(ctx: Context, result: Value): Eventually<HttpResponse> {
    const request = ctx.request as WebRequest;
    if (ctx.handedErrors !== null && (result instanceof Response ? result.status : statusOf(result)) < 400) {
      failOnUnseenError(ctx);
    }
    if (
      request.lacksTenant &&
      (result instanceof ErrorValue || (result instanceof Response && result.status === 500))
    ) {
      if (result instanceof ErrorValue) logAtRoute(ctx, textOf(result.payload));
      return andThen(notFound(ctx), (response) => this.send(ctx, response));
    }
    if (result instanceof ErrorValue && this.program.onFailure !== null) {
      const failure = new Failure(textOf(result.payload));
      failure.place = result.place ?? request.match?.route.place ?? null;
      this.program.onFailure(ctx, failure);
    }
    return this.send(ctx, result);
  }

  private send(ctx: Context, result: Value): Eventually<HttpResponse> {
    if (this.pageFinishers.length > 0 || this.web.addHead !== null) {
      if (result instanceof Html) return this.finishPage(ctx, null, result.markup, 0);
      if (result instanceof Response && result.body instanceof Html) {
        return this.finishPage(ctx, result, result.body.markup, 0);
      }
    }
    return toAnswer(ctx, ctx.request as WebRequest, this.web, result);
  }

  private finishPage(ctx: Context, response: Response | null, markup: string, step: number): Eventually<HttpResponse> {
    const request = ctx.request as WebRequest;
    if (step < this.pageFinishers.length) {
      const finished = this.pageFinishers[step].finishPage?.(ctx, request, markup) ?? markup;
      return andThen(finished, (next) => this.finishPage(ctx, response, next, step + 1));
    }
    const page = new Html(this.web.addHead?.(ctx, markup) ?? markup);
    return toAnswer(ctx, request, this.web, response ? new Response(response.status, response.headers, page) : page);
  }

  private *recover(ctx: Context, thrown: unknown): Steps<HttpResponse> {
    const request = ctx.request as WebRequest;
    let cause = thrown;
    if (thrown instanceof Reply) {
      try {
        return yield* wait(this.finish(ctx, responseOf(thrown)));
      } catch (next) {
        cause = next;
      }
    }
    const failure = toFailure(cause);
    failure.place ??= request.match?.route.place ?? null;
    this.program.logFailure(ctx, failure);
    // What a failed request did to cookies and the session never reaches the browser.
    request.visitor = null;
    request.headCalls = null;
    if (failure.isOutage) return toAnswer(ctx, request, this.web, UNAVAILABLE);
    const shows = this.program.settings.watch;
    const plain = shows ? failureDetails(request, describeFailure(failure)) : INTERNAL_ERROR;
    try {
      return yield* wait(this.finish(ctx, shows ? plain : yield* wait(ownAnswer(ctx, 500, PRIVATE_ERROR_TEXT))));
    } catch (next) {
      this.program.logFailure(ctx, toFailure(next));
      return toAnswer(ctx, request, this.web, plain);
    }
  }
}

/**
 * Builds the 400 for patterns that do not fit. It names the route's fields, so a visitor whom the middleware refuses
 * does not get it.
 */
function describeMisfit(
  ctx: Context,
  request: WebRequest,
  matches: readonly Match[],
  misfit: Misfit,
): Eventually<Value> {
  const match = matches.find(({ route }) => route === misfit.route) as Match;
  request.match = match;
  return andThen(match.route.handle(ctx, match.values, Infinity), (outcome) => {
    if (outcome instanceof Refusal && outcome.status === 403) return ownAnswer(ctx, 403, "forbidden");
    return outcome === null || outcome instanceof Refusal ? badRequest(ctx, misfit.problems) : outcome;
  });
}

function unrouted(ctx: Context, request: WebRequest, matches: readonly Match[]): Eventually<Response> {
  if (matches.length === 0) return notFound(ctx);
  const headers = { allow: allowedMethods(matches) };
  if (request.method === "OPTIONS") return new Response(204, headers, null);
  return ownAnswer(ctx, 405, "method not allowed", headers);
}
