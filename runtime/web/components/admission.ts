// A server fn is no more open than the pages that use it. Before each call, the middleware of one of those pages' routes
// runs as it did for the page, and sees the page's address in place of the call's own.

import type { Context } from "../../context/context.ts";
import type { CallingPage, Refusal, Route, ServerFnEndpoint } from "../../context/definitions.ts";
import { Reply } from "../../context/signals.ts";
import { runToCompletion } from "../../context/unseen-errors.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import { Signal } from "../../values/failure.ts";
import { entryOf, mapFrom } from "../../values/map.ts";
import { textOf } from "../../values/print.ts";
import { ErrorValue, Response, type Value, type ValueMap, visiblePayload } from "../../values/value.ts";
import type { WebRequest } from "../request/request.ts";
import { type Match, paramsOf, Router } from "../request/router.ts";
import { parsePairs, pathSegments } from "../request/url-text.ts";
import { responseOf } from "../responses/responses.ts";
import { refusal } from "./calls.ts";

/** One page whose middleware the call may try to pass. */
interface Attempt {
  readonly page: CallingPage;
  /** Null when the call does not say which address of the route its page has. */
  readonly match: Pick<Match, "names" | "values"> | null;
  readonly path: string;
  readonly queryString: string;
}

/** Thrown when a middleware reads a part of the page's address that the call did not give. */
class AddressUnknown extends Signal {}

const addressUnknown = (): never => {
  throw new AddressUnknown();
};

const forbidden = (reason = "forbidden") => refusal(403, reason);

const NEEDS_ADDRESS = "the call does not say which page it comes from, and the middleware needs that page's address";

/** Decides who may call one server fn. */
export class Admission {
  private readonly router: Router;
  private readonly pages = new Map<Route, CallingPage>();
  /** For a call that names no page. Routes of one group share their middleware, so a few of them stand for all. */
  private readonly fallbacks = new Map<string, Attempt>();
  private readonly isOpen: boolean;

  constructor(
    private readonly routes: readonly Route[],
    readonly endpoint: ServerFnEndpoint,
  ) {
    for (const page of endpoint.pages) {
      const route = routes[page.route];
      this.pages.set(route, page);
      const texts = route.path.flatMap((segment) => (segment.kind === "text" ? encodeURIComponent(segment.text) : []));
      const match = texts.length === route.path.length ? { names: [], values: [] } : null;
      const key = `${page.guard} ${match === null}`;
      if (!this.fallbacks.has(key))
        this.fallbacks.set(key, { page, match, path: `/${texts.join("/")}`, queryString: "" });
    }
    this.router = new Router([...this.pages.keys()]);
    this.isOpen = endpoint.isOnErrorPage || endpoint.pages.some(({ guard }) => guard === "");
  }

  /**
   * Gives the answer that refuses the call, or else the parameters of the page's path that the middleware has checked.
   * `address` is the path and query that the page claims for itself. A false claim gains nothing, since the middleware
   * then judges the claimed page.
   */
  *admit(ctx: Context, address: unknown): Steps<Response | ValueMap> {
    const request = ctx.request as WebRequest;
    const [, path, queryString = ""] = (typeof address === "string" && /^(\/[^?]*)(?:\?(.*))?$/s.exec(address)) || [];
    const matches = path ? this.router.search(pathSegments(path)) : [];
    const claimed = matches.map((match) => ({
      page: this.pages.get(match.route) as CallingPage,
      match,
      path,
      queryString,
    }));
    if (claimed.length === 0 && this.isOpen) return {};
    let refused: Response | undefined;
    for (const attempt of claimed.length > 0 ? claimed : this.fallbacks.values()) {
      const params = attempt.match && paramsOf(attempt.match);
      const answer = attempt.page.guard === "" ? null : yield* this.runMiddleware(ctx, attempt, params);
      request.replaced = { params: () => params ?? {} };
      if (answer === null)
        return mapFrom(
          attempt.page.checked.map(({ argument, parameter }) => [argument, entryOf(params ?? {}, parameter) ?? null]),
        );
      refused ??= answer;
    }
    request.replaced = null;
    return this.isOpen ? {} : (refused ?? forbidden());
  }

  /**
   * Refuses a call that was admitted for `/teams/red`, say, but passes `team = "blue"` in the argument that stands
   * for the path's parameter.
   */
  refuseOthers(checked: ValueMap, args: readonly Value[]): Response | null {
    const other = this.endpoint.parameters.find(({ name }, index) => {
      const value = entryOf(checked, name);
      return value !== undefined && index < args.length && textOf(args[index]) !== textOf(value);
    });
    if (!other) return null;
    return forbidden(
      `\`${other.name}\` differs from the value in the page's path, which the middleware checked; a parameter that means something else needs another name`,
    );
  }

  private *runMiddleware(
    ctx: Context,
    { page, match, path, queryString }: Attempt,
    params: ValueMap | null,
  ): Steps<Response | null> {
    if (!match && page.checked.length > 0) return forbidden(NEEDS_ADDRESS);
    const route = this.routes[page.route];
    (ctx.request as WebRequest).replaced = {
      path: match ? () => path : addressUnknown,
      params: params ? () => params : addressUnknown,
      query_string: () => queryString,
      query: () => mapFrom(parsePairs(queryString)),
    };
    const values = match?.values ?? route.path.map(() => null);
    let answer: Value | Refusal;
    try {
      answer = yield* wait(runToCompletion(ctx, (inner) => route.handle(inner, values, page.steps) as Value));
    } catch (thrown) {
      if (thrown instanceof AddressUnknown) return forbidden(NEEDS_ADDRESS);
      if (!(thrown instanceof Reply)) throw thrown;
      answer = responseOf(thrown);
    }
    if (answer === null) return null;
    if (answer instanceof ErrorValue) return forbidden(textOf(visiblePayload(answer, ctx.mask)));
    // A middleware that answers with a page of its own has not let the call in, whatever that page's status.
    return answer instanceof Response && answer.status >= 300 ? answer : forbidden();
  }
}
