import type { Context } from "../../context/context.ts";
import { addToCount } from "../../context/maps.ts";
import type { Program } from "../../context/program.ts";
import { Reply } from "../../context/signals.ts";
import { toFailure } from "../../context/to-failure.ts";
import { runToCompletion } from "../../context/unseen-errors.ts";
import type { Session } from "../../context/visitor.ts";
import { andThen, type Steps, settle, wait } from "../../context/waiting.ts";
import { Signal } from "../../values/failure.ts";
import { parseJson } from "../../values/json-parse.ts";
import { isFields } from "../../values/map.ts";
import { isNum, toNumber } from "../../values/numbers.ts";
import { type Eventually, type Fields, PRIVATE_ERROR_TEXT, Response, type Value } from "../../values/value.ts";
import { writeWire } from "../../values/wire.ts";
import type { HttpRequest, Socket, SocketListener } from "../messages.ts";
import { requestContext, type WebRequest } from "../request/request.ts";
import { responseOf, SocketResponse } from "../responses/responses.ts";
import { SessionWatch } from "../sessions/session-watch.ts";
import { currentSession } from "../sessions/sessions.ts";
import { findTenant } from "../settings.ts";
import type { Admission } from "./admission.ts";
import { type Callable, locationOf, readArguments, refusal, writeOutcome } from "./calls.ts";
import { isForSomeoneElse } from "./page-owner.ts";
import { callText, digestOf, Reading, Tickets, type TopicCounts, ticketText } from "./reading.ts";
import { CROSS_SITE } from "./rpc.ts";
import { SharedRuns } from "./shared-runs.ts";

const MAX_SOCKETS = 4096;
const MAX_SOCKETS_OF_A_CLIENT = 256;
const MAX_LOADERS = 4096;
const MAX_RUNS_AT_ONCE = 64;
const MERGE_MS = 100;

/** The open live sockets of a program. */
export class LiveSockets {
  private readonly pages = new Set<LivePage>();
  private readonly byClient = new Map<string, number>();
  private readonly sharedRuns: SharedRuns<Loaded>;

  constructor(
    private readonly program: Program,
    private readonly loaders: ReadonlyMap<string, Admission>,
  ) {
    this.sharedRuns = new SharedRuns(program);
  }

  accept({ isCrossSite, message }: WebRequest): Response {
    const client = message.client ?? message.ip;
    if (isCrossSite) return refusal(403, CROSS_SITE);
    const isFull = this.pages.size >= MAX_SOCKETS || (this.byClient.get(client) ?? 0) >= MAX_SOCKETS_OF_A_CLIENT;
    if (isFull) return refusal(503, "too many live connections", { "retry-after": "30" });
    return new SocketResponse((socket): SocketListener => {
      const page = new LivePage(this.program, this.loaders, this.sharedRuns, message, socket);
      this.pages.add(page);
      addToCount(this.byClient, client, 1);
      return {
        message: (text) => page.hear(text),
        closed: () => {
          if (this.pages.delete(page)) addToCount(this.byClient, client, -1);
          page.end();
        },
      };
    });
  }
}

class LivePage {
  readonly counts: TopicCounts = new Map();
  /** Maps each `ctx.follow` of this page to its loader, to tell which loader made a change. */
  readonly writers = new WeakMap<object, Admission>();
  private readonly subscriptions = new Map<number, Subscription>();
  private readonly waiting = new Set<Subscription>();
  private runs = 0;
  private hasEnded = false;
  private stopWatching: (() => void) | null = null;

  constructor(
    readonly program: Program,
    private readonly loaders: ReadonlyMap<string, Admission>,
    readonly sharedRuns: SharedRuns<Loaded>,
    /** Each run of a loader is answered as if it were this request, with its cookies. */
    readonly handshake: HttpRequest,
    readonly socket: Socket,
  ) {}

  hear(text: string): void {
    const message = parseJson(text);
    if (!isFields(message) || !Number.isSafeInteger(message.id)) {
      this.socket.close();
      return;
    }
    const id = message.id as number;
    this.subscriptions.get(id)?.end();
    this.subscriptions.delete(id);
    if (message.name === undefined) return;
    const loader = this.loaders.get(message.name as string);
    if (!loader) this.send(id, failure("no component follows such a server fn"));
    else if (this.subscriptions.size >= MAX_LOADERS)
      this.send(id, failure(`a page can have at most ${MAX_LOADERS} live states`));
    else this.subscriptions.set(id, new Subscription(this, id, loader, message));
  }

  /** Queues a loader's run. Other requests are served between runs, however many loaders the page has. */
  askForTurn(subscription: Subscription): void {
    this.waiting.add(subscription);
    this.giveTurns();
  }

  withdraw(subscription: Subscription): void {
    this.waiting.delete(subscription);
  }

  private giveTurns(): void {
    const endTurn = () => {
      this.runs--;
      this.giveTurns();
    };
    for (const subscription of this.waiting) {
      if (this.runs >= MAX_RUNS_AT_ONCE) return;
      this.waiting.delete(subscription);
      this.runs++;
      andThen(subscription.run(), () => this.program.host.setTimer(0, endTurn, true));
    }
  }

  /** Closes the socket when the session ends. The page then connects again, and learns who is signed in. */
  endWith(ctx: Context, session: Session | null): void {
    if (session === null || this.hasEnded) return;
    this.stopWatching ??= this.program.state(SessionWatch).add(ctx, session, () => this.socket.close());
  }

  send(id: number, fields: string): void {
    this.socket.send(`{"id":${id}${fields && `,${fields}`}}`);
  }

  end(): void {
    this.hasEnded = true;
    for (const subscription of this.subscriptions.values()) subscription.end();
    this.subscriptions.clear();
    this.stopWatching?.();
  }
}

const failure = (reason: string) => `"failed":${JSON.stringify(reason)}`;

/** What a page is told of a loader that answered as a route would, and gave no value. */
function withoutValue(answer: Response): string {
  const location = locationOf(answer);
  if (location !== undefined) return `"redirect":${JSON.stringify(location)}`;
  const { status } = answer;
  if (status < 400) return failure(`the server answered ${status}, but not as a server fn does`);
  const reason = `the server answered ${status}`;
  return status < 500 && status !== 429 ? `"refused":${JSON.stringify(reason)}` : failure(reason);
}

/** One `live` state of one page. Its loader never has two runs at once. */
class Subscription {
  private readonly reading: Reading;
  private state: "idle" | "due" | "running" | "outdated" | "ended" = "due";
  private cancel: (() => void) | null = null;
  private lastRun: number | null = null;
  private wokenAt = 0;
  /** Whether a change is certain, and not only suspected by the change watcher. */
  private hasSureChange = false;
  /** The digest of the value that the page last got. */
  private digest: Value;

  constructor(
    private readonly page: LivePage,
    private readonly id: number,
    private readonly loader: Admission,
    private readonly request: Fields,
  ) {
    this.digest = request.digest ?? null;
    this.reading = new Reading(page.program, page.counts, (source, isSure) => {
      // Two instances of a loader that writes what it reads would otherwise wake each other for ever.
      if (!source || page.writers.get(source) !== loader) this.wake(isSure);
    });
    page.writers.set(this.reading.follow, loader);
    page.askForTurn(this);
  }

  end(): void {
    this.state = "ended";
    this.cancel?.();
    this.page.withdraw(this);
    this.reading.end();
  }

  private wake(isSure: boolean): void {
    this.wokenAt = this.page.sharedRuns.mark();
    this.hasSureChange ||= isSure;
    if (this.state === "running") this.state = "outdated";
    if (this.state !== "idle") return;
    const { host } = this.page.program;
    const spacing = isNum(this.request.spacing) ? toNumber(this.request.spacing) : 0;
    this.state = "due";
    this.cancel = host.setTimer(
      Math.max(MERGE_MS, (this.lastRun as number) + spacing - host.monotonic()),
      () => this.page.askForTurn(this),
      true,
    );
  }

  run(): Eventually<void> {
    const { program, handshake } = this.page;
    const isFirst = this.lastRun === null;
    const mustSend = this.hasSureChange;
    this.hasSureChange = false;
    this.state = "running";
    this.lastRun = program.host.monotonic();
    return andThen(settle(this.attempt(requestContext(program, handshake), isFirst)), (answer) => {
      if (this.state === "ended") return;
      const isOutdated = this.state === "outdated";
      this.state = "idle";
      const before = this.digest;
      const isValue = typeof answer !== "string";
      if (answer !== "") this.digest = isValue ? answer.digest : answer;
      // A page keeps its local edits when it only reconnected, or when a suspected change left its value as it was.
      const isNews = mustSend || this.digest !== before;
      if (isNews) this.page.send(this.id, isValue ? `"digest":"${answer.digest}",${answer.outcome}` : answer);
      else if (isFirst) this.page.send(this.id, "");
      if (isOutdated) this.wake(false);
    });
  }

  private *attempt(ctx: Context, isFirst: boolean): Steps<Loaded> {
    try {
      return yield* this.load(ctx, isFirst);
    } catch (thrown) {
      if (thrown instanceof Reply) return withoutValue(responseOf(thrown));
      if (!(thrown instanceof Signal)) ctx.program.logFailure(ctx, toFailure(thrown));
      return failure(PRIVATE_ERROR_TEXT);
    }
  }

  private *load(ctx: Context, isFirst: boolean): Steps<Loaded> {
    const { request, reading } = this;
    const loader = this.loader.endpoint;
    yield* wait(findTenant(ctx));
    if (yield* wait(isForSomeoneElse(ctx, request.owner))) return '"reload":true';
    const session = yield* wait(currentSession(ctx));
    this.page.endWith(ctx, session);
    // Follow what the middleware reads too, so that the page loses its data when the visitor loses access.
    ctx.follow = reading.follow;
    const handshake = ctx.request as WebRequest;
    handshake.announcesNothing = true;
    const checked = yield* this.loader.admit(ctx, request.page);
    handshake.announcesNothing = false;
    if (checked instanceof Response) return withoutValue(checked);
    const args = yield* readArguments(ctx, loader, request.args ?? null);
    if (typeof args === "string") return failure(args);
    const call = callText(ctx, loader.name, writeWire(args, "an argument"));
    const refused = this.loader.refuseOthers(checked, args);
    if (refused) return withoutValue(refused);
    if (isFirst && typeof request.ticket === "string") {
      const keys = ctx.program.state(Tickets).redeem(request.ticket, ticketText(ctx, call));
      for (const key of keys ?? []) reading.add(key);
      reading.settle();
      if (keys) return "";
    }
    const loaded = yield* this.page.sharedRuns.run({
      ctx,
      handshake: this.page.handshake,
      session,
      call,
      reading,
      wokenAt: isFirst ? null : this.wokenAt,
      load: (own) => runLoader(own, loader, args),
    });
    if (typeof loaded !== "string") reading.settle();
    return loaded;
  }
}

/** A loader's value as it is sent, or else the fields of an answer without one: "" if the page is up to date. */
type Loaded = { readonly outcome: string; readonly digest: string } | string;

function runLoader(ctx: Context, loader: Callable, args: readonly Value[]): Eventually<Loaded> {
  const running = runToCompletion(ctx, (inner) => loader.call(inner, ...args));
  return andThen(running, (result) => {
    if (result instanceof Response) return withoutValue(result);
    const outcome = writeOutcome(ctx, loader.name, result);
    return { outcome, digest: digestOf(ctx.program, outcome) };
  });
}
