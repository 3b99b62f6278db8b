import { once } from "node:events";
import { createServer, IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from "node:http";
import { type AddressInfo, Server as NetServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "../../../web/app.ts";
import { runInBatch } from "../request-batch.ts";
import { type HandlerOptions, LINGER_MS, RequestHandler, STALL_MS } from "./handler.ts";
import { Rejected } from "./rejected.ts";
import { StandIn } from "./stand-in.ts";

const MAX_HEAD_BYTES = 64 * 1024;

/** Longer than the minute for which proxies commonly keep a connection, so that they are the ones to close it. */
const KEEP_ALIVE_MS = 75_000;

/** How long a process that is being replaced waits for one more request on its idle connections. */
const HAND_OVER_MS = 2000;
const SWEEP_MS = 20;

/**
 * Treats only a WebSocket handshake as an upgrade. Node would take any `upgrade` header, and Java's client sends `h2c`
 * with each request.
 */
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

/** A port and its connections. */
export class HttpServer {
  readonly listener: Server;
  private readonly handler: RequestHandler;
  private readonly standIn: StandIn;
  private readonly connections = new Set<Socket>();

  constructor(app: App, options: HandlerOptions) {
    const { stallMs = STALL_MS } = options;
    const handler = new RequestHandler(app, options);
    this.handler = handler;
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
    // A client may close its half of the connection and wait for the answer. Node would drop it, though a write is kept.
    Object.assign(this.listener, { httpAllowHalfOpen: true });
    this.standIn = new StandIn(this.listener);
    this.listener.on("request", (raw, out) => runInBatch(() => handler.request(raw, out)));
    this.listener.on("checkContinue", (raw, out) => handler.request(raw, out, true));
    this.listener.on("upgrade", (raw, socket, head) => handler.upgrade(raw, socket as Socket, head));
    this.listener.on("clientError", (error: NodeJS.ErrnoException, socket) => {
      if (error.code === "ERR_HTTP_REQUEST_TIMEOUT") this.refuseIfStalled(error, socket as Socket);
      // It takes its place behind the good requests that came before it on the connection.
      else runInBatch(() => this.refuseUnparsed(error, socket as Socket));
    });
    this.listener.on("connection", (socket) => {
      this.connections.add(socket);
      socket.on("close", () => this.connections.delete(socket));
    });
  }

  async listen(where: { port: number; host: string } | { fd: number }): Promise<AddressInfo> {
    await once(this.listener.listen({ ...where, backlog: 4096 }), "listening");
    this.listener.on("error", (error) =>
      this.handler.app.program.log(null, `cannot take a connection: ${error.message}`, "error"),
    );
    return this.listener.address() as AddressInfo;
  }

  /** Gives new requests to another version of the program. Settles when the old one has finished its own. */
  replace(app: App): Promise<void> {
    return this.handler.replace(app);
  }

  /** Has another process answer the health check until the running computation ends. */
  coverHealthCheck(): void {
    if (process.platform !== "win32") this.standIn.cover();
  }

  /**
   * Leaves new connections to the other processes on the port. Closing an idle connection loses a request that is just
   * being sent on it, so clients first get time to send one, whose answer tells them to connect again.
   */
  async handOver(): Promise<void> {
    this.stopAccepting();
    for (let waited = 0; waited < HAND_OVER_MS && this.connections.size > 0; waited += SWEEP_MS) await sleep(SWEEP_MS);
  }

  /** Takes no new connection, and settles when every request under way has its answer. */
  async close(): Promise<void> {
    this.stopAccepting();
    while (this.connections.size > 0) {
      this.listener.closeIdleConnections();
      await sleep(SWEEP_MS);
      // Browsers open connections ahead of need, and Node counts those as busy.
      for (const socket of this.connections)
        if (socket.bytesRead === 0 && socket.bytesWritten === 0 && !answerUnderWay(socket)) socket.destroy();
    }
    this.listener.close();
    await this.handler.finished();
  }

  private stopAccepting(): void {
    this.handler.endKeepAlive();
    // An HTTP server's own `close` would also close the idle connections.
    if (this.listener.listening) NetServer.prototype.close.call(this.listener);
  }

  /**
   * The time for a head may have run out only because the program was busy. So let the socket be read once more before
   * refusing.
   */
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
    const headers = this.handler.refusalHeaders(message, rejected);
    const lines = headers.map((text, index) => (index % 2 === 0 ? `${text}: ` : `${text}\r\n`));
    socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines.join("")}\r\n${reason}`);
    setTimeout(() => socket.destroy(), LINGER_MS).unref();
  }
}
