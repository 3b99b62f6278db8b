import { once } from "node:events";
import { createServer, IncomingMessage, type Server, ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo, BlockList, Socket } from "node:net";
import { andThen } from "../../../context/waiting.ts";
import type { Eventually } from "../../../values/value.ts";
import type { App } from "../../../web/app.ts";
import type { HttpResponse } from "../../../web/messages.ts";
import { Incoming } from "./incoming.ts";
import { checkBodyHead, readBody } from "./read-body.ts";
import { Rejected } from "./rejected.ts";
import { Sender } from "./send.ts";

export interface ServerOptions {
  /** The main file's folder. */
  readonly folder: string;
  readonly trustedProxies?: BlockList | null;
  /** How long a request may make no progress. */
  readonly stallMs?: number;
}

const MAX_HEAD_BYTES = 64 * 1024;

/** Longer than the minute for which proxies commonly keep a connection, so that they are the ones to close it. */
const KEEP_ALIVE_MS = 75_000;

/** How long a refused client may go on sending. Closing on unread bytes would make it lose the answer. */
const LINGER_MS = 2000;

/** Node would treat any `upgrade` header as one, and Java's client offers `h2c` with each request. */
class Request extends IncomingMessage {
  declare private offersUpgrade: boolean;

  get upgrade(): boolean {
    return this.offersUpgrade && this.method === "GET" && /^websocket$/i.test(this.headers.upgrade ?? "");
  }

  set upgrade(offered: boolean) {
    this.offersUpgrade = offered;
  }
}

const PARSER_REJECTIONS: Record<string, Rejected> = {
  HPE_INVALID_URL: new Rejected(400, "the address holds a character that must be percent-encoded"),
  HPE_HEADER_OVERFLOW: new Rejected(431, `the request's head is over ${MAX_HEAD_BYTES} bytes`),
  HPE_CHUNK_EXTENSIONS_OVERFLOW: new Rejected(413, "a chunk's extensions are too long"),
  ERR_HTTP_REQUEST_TIMEOUT: new Rejected(408, "the request's head stopped coming"),
};

const answerUnderWay = (socket: Socket) => (socket as { _httpMessage?: ServerResponse | null })._httpMessage;

export class HttpServer {
  readonly listener: Server;
  private readonly sender: Sender;
  private readonly stallMs: number;
  private readonly trusted: BlockList | null;
  private readonly connections = new Set<Socket>();
  /** The answers that each version of the program is still working on. */
  private readonly work = new Map<App, Set<Promise<void>>>();

  constructor(
    private app: App,
    { folder, trustedProxies = null, stallMs = 30_000 }: ServerOptions,
  ) {
    this.sender = new Sender(folder, stallMs);
    this.stallMs = stallMs;
    this.trusted = trustedProxies;
    this.listener = createServer({
      IncomingMessage: Request,
      maxHeaderSize: MAX_HEAD_BYTES,
      requireHostHeader: false,
      keepAliveTimeout: KEEP_ALIVE_MS,
      headersTimeout: stallMs,
      // A body may take any time, as long as it keeps coming.
      requestTimeout: 0,
      connectionsCheckingInterval: Math.min(1000, stallMs),
    });
    this.listener.on("request", (raw, out) => this.take(raw, out, false));
    this.listener.on("checkContinue", (raw, out) => this.take(raw, out, true));
    this.listener.on("upgrade", (raw, socket, head) => this.upgrade(raw, socket as Socket, head));
    this.listener.on("clientError", (error: NodeJS.ErrnoException, socket) => {
      if (error.code === "ERR_HTTP_REQUEST_TIMEOUT") this.refuseIfStalled(error, socket as Socket);
      else this.refuseUnparsed(error, socket as Socket);
    });
    this.listener.on("connection", (socket) => {
      this.connections.add(socket);
      socket.on("close", () => this.connections.delete(socket));
    });
  }

  async listen(where: { port: number; host: string } | { fd: number }): Promise<AddressInfo> {
    await once(this.listener.listen({ ...where, backlog: 4096 }), "listening");
    this.listener.on("error", (error) => this.app.program.log(null, `cannot take a connection: ${error.message}`));
    return this.listener.address() as AddressInfo;
  }

  /** Gives new requests to another version of the program. Settles when the old one has finished its own. */
  replace(app: App): Promise<void> {
    const old = this.app;
    this.app = app;
    return this.finished(old);
  }

  /** Takes no new connection, and settles when every request under way has its answer. */
  async close(): Promise<void> {
    this.sender.closing = true;
    const closed = new Promise((resolve) => this.listener.close(resolve));
    const closeIdle = () => {
      this.listener.closeIdleConnections();
      // Browsers open connections ahead of need, and Node counts those as busy.
      for (const socket of this.connections) if (socket.bytesRead === 0) socket.destroy();
    };
    const sweep = setInterval(closeIdle, 50);
    await closed;
    clearInterval(sweep);
    await this.finished(this.app);
  }

  private async finished(app: App): Promise<void> {
    await Promise.all(this.work.get(app) ?? []);
    this.work.delete(app);
  }

  private take(raw: IncomingMessage, out: ServerResponse, expectsContinue: boolean): void {
    const message = new Incoming(raw, out, this.trusted);
    const { maxBodyBytes: maxBytes } = this.app.program.settings;
    const { hasBody } = message;
    const rejected = message.checkHead() ?? (hasBody ? checkBodyHead(message, maxBytes) : null);
    if (rejected !== null || !hasBody) {
      this.conclude(message, out, rejected);
      return;
    }
    if (expectsContinue) out.writeContinue();
    readBody(raw, message, { maxBytes, stallMs: this.stallMs }, (problem) => this.conclude(message, out, problem));
  }

  private conclude(message: Incoming, out: ServerResponse, rejected: Rejected | null): void {
    if (rejected === null) this.answer(message, out);
    else this.refuse(message, out, rejected);
  }

  private answer(message: Incoming, out: ServerResponse, deliver?: (answer: HttpResponse) => Eventually<void>): void {
    const { app } = this;
    try {
      const answer = app.handle(message);
      const sent = andThen(answer, deliver ?? ((ready) => this.sender.send(out, ready, app.program)));
      if (sent instanceof Promise)
        this.track(
          app,
          sent.catch((error) => this.giveUp(message, out, error)),
        );
    } catch (error) {
      this.giveUp(message, out, error);
    }
  }

  private track(app: App, sent: Promise<void>): void {
    const work = this.work.get(app) ?? new Set();
    this.work.set(app, work.add(sent));
    sent.then(() => work.delete(sent));
  }

  private giveUp(message: Incoming, out: ServerResponse, error: unknown): void {
    this.app.program.log(
      null,
      `cannot send the answer to ${message.method} ${message.target.split("?")[0]}: ${(error as Error).message}`,
    );
    if (out.headersSent) out.destroy();
    else this.refuse(message, out, new Rejected(500, "internal error"));
  }

  private refuse(message: Incoming, out: ServerResponse, { status, reason }: Rejected): void {
    const { headers } = this.app.refuse(message, status, reason);
    const ascii = headers.map((text) => Buffer.from(text).toString("latin1"));
    out.writeHead(status, STATUS_CODES[status], [
      ...ascii,
      "content-length",
      `${reason.length}`,
      "connection",
      "close",
    ]);
    out.write(reason, "latin1");
    if (out.req.complete || status === 408) return void out.end();
    const linger = setTimeout(() => out.end(), LINGER_MS);
    out.on("close", () => clearTimeout(linger));
    out.req.on("end", () => out.end()).resume();
  }

  /** A head's time also runs out while the program computes, so the socket is read once more before the verdict. */
  private refuseIfStalled(error: Error, socket: Socket): void {
    const { bytesWritten } = socket;
    setImmediate(() => {
      if (socket.bytesWritten === bytesWritten && !answerUnderWay(socket)) this.refuseUnparsed(error, socket);
    });
  }

  private refuseUnparsed({ code = "" }: NodeJS.ErrnoException, socket: Socket): void {
    if (socket.writableEnded) return;
    const rejected =
      PARSER_REJECTIONS[code] ?? (code.startsWith("HPE_") && new Rejected(400, "the request is not valid HTTP"));
    const wasUnused = rejected && rejected.status === 408 && socket.bytesRead === 0;
    if (!rejected || wasUnused || !socket.writable || answerUnderWay(socket)?.headersSent) return void socket.destroy();
    const { status, reason } = rejected;
    const message = { method: "-", target: "-", headers: {}, ip: socket.remoteAddress ?? "", body: "" };
    const headers = [
      ...this.app.refuse(message, status, reason).headers,
      "content-length",
      `${reason.length}`,
      "connection",
      "close",
    ];
    const lines = headers.map((text, index) => (index % 2 === 0 ? `${text}: ` : `${text}\r\n`));
    socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines.join("")}\r\n${reason}`);
    setTimeout(() => socket.destroy(), LINGER_MS).unref();
  }

  private upgrade(raw: IncomingMessage, socket: Socket, head: Buffer): void {
    socket.on("error", () => socket.destroy());
    const out = new ServerResponse(raw);
    const message = new Incoming(raw, out, this.trusted);
    const { program } = this.app;
    const answerPlainly = () => {
      out.shouldKeepAlive = false;
      out.on("finish", () => socket.destroySoon()).assignSocket(socket);
      return out;
    };
    if (message.checkHead() !== null) return void socket.destroy();
    this.answer(message, out, async (answer) => {
      const { body } = answer;
      if (typeof body === "string" || body?.kind !== "socket")
        return this.sender.send(answerPlainly(), answer, program);
      const { WebSockets } = await import("./web-sockets.ts");
      program.state(WebSockets).accept(raw, socket, head, body);
    });
  }
}
