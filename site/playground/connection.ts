import { CookieJar } from "#clients";
import { type Engine, type EngineEvent, Stopped } from "#sandbox";
import { messageOf } from "../dom.ts";

export interface Outgoing {
  readonly url: string;
  readonly method?: string;
  readonly headers?: Record<string, string>;
  readonly body?: string | Uint8Array;
  readonly withCookies?: boolean;
}

export interface Answer {
  /** After any redirects. */
  readonly url: string;
  /** The request that was answered, which after a redirect is not the first. */
  readonly request: Outgoing;
  readonly status: number;
  readonly headers: [string, string][];
  readonly body: ReadableStream<Uint8Array>;
}

export const ORIGIN = "http://localhost";
const MOST_REDIRECTS = 20;

/** Names under localhost are the program's too, so that tenants can be tried. */
function ownAddress(address: string): URL {
  const url = new URL(address, ORIGIN);
  if (/^(http|ws):$/.test(url.protocol) && /(^|\.)localhost$/.test(url.hostname)) return url;
  throw new Error(`${url.href} is outside the program, and the playground has no network.`);
}

export const headerOf = ({ headers }: Pick<Answer, "headers">, name: string): string | undefined =>
  headers.find(([each]) => each === name)?.[1];

/** Why a request got no answer, as a sentence. */
export const failureText = (thrown: unknown): string =>
  thrown instanceof Stopped ? `The request failed: ${thrown.message}.` : messageOf(thrown);

export const textOf = (answer: Answer): Promise<string> => new Response(answer.body).text();

/** What a browser does for one run of the program: cookies, redirects, streamed bodies and sockets. */
export class Connection {
  private readonly streams = new Channels<Uint8Array>((id) => this.engine.closeSocket(id));
  private readonly sockets = new Channels<string>((id) => this.engine.closeSocket(id));
  private readonly logs = new Set<string[]>();

  constructor(
    readonly engine: Engine,
    private readonly onExchange: (line: string) => void,
    private readonly jar = new CookieJar(Date.now),
  ) {}

  receive(event: EngineEvent) {
    if (event.type === "chunk") this.streams.deliver(event.id, event.bytes);
    if (event.type === "socket") this.sockets.deliver(event.id, event.text);
    if (event.type === "ended") for (const channels of [this.streams, this.sockets]) channels.endAll();
    if (event.type === "output" && event.text.startsWith("log: ")) for (const log of this.logs) log.push(event.text);
  }

  /** Adds what the program logs while it answers. A client is told only "internal error", and the reason is there. */
  async withLog<T>(answering: Promise<T>): Promise<[answer: T, log: string]> {
    const log: string[] = [];
    this.logs.add(log);
    const answer = await answering.finally(() => this.logs.delete(log));
    return [answer, log.join("\n")];
  }

  private headersFor(url: URL, withCookies = true): Record<string, string> {
    const cookie = withCookies ? this.jar.header(url) : "";
    return { host: url.host, ...(cookie && { cookie }) };
  }

  async fetch(outgoing: Outgoing, redirects = 0): Promise<Answer> {
    const { method = "GET", body, withCookies } = outgoing;
    const url = ownAddress(outgoing.url);
    const headers = { ...outgoing.headers, ...this.headersFor(url, withCookies) };
    const answer = await this.engine.request({ method, url: url.pathname + url.search, headers, body });
    const { status, stream } = answer;
    this.onExchange(`${method} ${url.pathname}${url.search} -> ${status}`);
    for (const [name, value] of answer.headers) if (name === "set-cookie") this.jar.keep(url, value);

    const location = headerOf(answer, "location");
    if (location === undefined || ![301, 302, 303, 307, 308].includes(status)) {
      const bytes = stream === null ? new Blob([answer.body as BlobPart]).stream() : this.streams.read(stream);
      return {
        url: url.href,
        request: outgoing,
        status,
        headers: answer.headers.filter(([name]) => name !== "set-cookie"),
        body: bytes,
      };
    }
    if (redirects === MOST_REDIRECTS) throw new Error(`${url.pathname} redirects without end.`);
    const { "content-type": _, ...bodiless } = outgoing.headers ?? {};
    const next = status >= 307 ? outgoing : { headers: bodiless, withCookies };
    return this.fetch({ ...next, url: new URL(location, url).href }, redirects + 1);
  }

  /** The user that the request's cookie or token stands for; null for no one. */
  userOf({ url: address, headers, withCookies }: Outgoing): Promise<string | null> {
    const url = ownAddress(address);
    return this.engine.userOf({ url: url.pathname, headers: { ...headers, ...this.headersFor(url, withCookies) } });
  }

  /** Null when the program refuses. */
  async openSocket(address: string) {
    const url = ownAddress(address);
    const id = await this.engine.openSocket({ url: url.pathname + url.search, headers: this.headersFor(url) });
    return id === null ? null : { id, messages: this.sockets.read(id) };
  }
}

/** Sorts the engine's events into a stream for each id. They may arrive before the id is known to the caller. */
class Channels<Item> {
  private readonly pipes = new Map<
    number,
    { items: ReadableStream<Item>; writer: WritableStreamDefaultWriter<Item> }
  >();

  constructor(private readonly onReaderGone: (id: number) => void) {}

  private pipe(id: number) {
    const existing = this.pipes.get(id);
    if (existing) return existing;
    const { readable, writable } = new TransformStream<Item, Item>();
    const pipe = { items: readable, writer: writable.getWriter() };
    pipe.writer.closed.catch(() => this.onReaderGone(id));
    this.pipes.set(id, pipe);
    return pipe;
  }

  read(id: number): ReadableStream<Item> {
    return this.pipe(id).items;
  }

  /** A program that starts again counts its ids from 1. */
  endAll() {
    for (const id of this.pipes.keys()) this.deliver(id, null);
    this.pipes.clear();
  }

  /** Null ends the stream. What arrives after its reader has left is dropped. */
  deliver(id: number, item: Item | null) {
    const { writer } = this.pipe(id);
    (item === null ? writer.close() : writer.write(item)).catch(() => {});
  }
}
