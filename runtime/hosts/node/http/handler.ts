import { type IncomingMessage, ServerResponse, STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import { resolve } from "node:path";
import { getOrAdd } from "../../../context/maps.ts";
import type { Eventually } from "../../../values/value.ts";
import type { App } from "../../../web/app.ts";
import type { HttpRequest, HttpResponse } from "../../../web/messages.ts";
import type { AddressRanges } from "./address-ranges.ts";
import { budget } from "./budget.ts";
import { Incoming } from "./incoming.ts";
import { afterEarlierAnswers } from "./pipelining.ts";
import { checkBodyHead, readBody } from "./read-body.ts";
import { Rejected, TOO_BUSY } from "./rejected.ts";
import { Sender } from "./send.ts";

export interface HandlerOptions {
  /** The main file's folder. */
  readonly folder: string;
  /** The file that a path of the program's stands for, if not simply the one in `folder`. */
  readonly locateFile?: (path: string) => string;
  readonly trustedProxies?: AddressRanges | null;
  /** How long a request may make no progress. */
  readonly stallMs?: number;
}

export const STALL_MS = 30_000;

/** How long a refused client may go on sending. Closing on unread bytes would make it lose the answer. */
export const LINGER_MS = 2000;

/** Answers the requests of a Node server with a program. It knows nothing of ports and connections. */
export class RequestHandler {
  private readonly sender: Sender;
  private readonly stallMs: number;
  private readonly trusted: AddressRanges | null;
  /** The answers that each version of the program is still working on. */
  private readonly work = new Map<App, Set<Promise<void>>>();

  constructor(
    public app: App,
    { folder, locateFile = (path) => resolve(folder, path), trustedProxies = null, stallMs = STALL_MS }: HandlerOptions,
  ) {
    this.sender = new Sender(locateFile, stallMs);
    this.stallMs = stallMs;
    this.trusted = trustedProxies;
    budget.allowBodiesOf(app.program.settings.maxBodyBytes);
  }

  /** Gives new requests to another version of the program. Settles when the old one has finished its own. */
  replace(app: App): Promise<void> {
    const old = this.app;
    this.app = app;
    return this.finished(old);
  }

  /** From here on, each answer closes its connection. */
  endKeepAlive(): void {
    this.sender.closing = true;
  }

  /** Settles when the requests under way have their answers. */
  async finished(app = this.app): Promise<void> {
    await Promise.all(this.work.get(app) ?? []);
    this.work.delete(app);
  }

  /** `expectsContinue` is for a server's `checkContinue` event. */
  request(raw: IncomingMessage, out: ServerResponse, expectsContinue = false): void {
    if (out.socket === null) afterEarlierAnswers(raw, out, () => this.take(raw, out, expectsContinue));
    else this.take(raw, out, expectsContinue);
  }

  upgrade(raw: IncomingMessage, socket: Socket, head: Buffer): void {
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
    const deliver = async (answer: HttpResponse) => {
      const { body } = answer;
      if (typeof body === "string" || body?.kind !== "socket")
        return this.sender.send(answerPlainly(), answer, program);
      const { WebSockets } = await import("./web-sockets.ts");
      program.state(WebSockets).accept(raw, socket, head, body);
    };
    const { app } = this;
    const answered = import("../public-address.ts").then(({ isPublicAddress }) => {
      message.findClient(isPublicAddress);
      return app.handle(message);
    });
    this.track(app, message, out, answered.then(deliver));
  }

  /** The headers of an answer that ends its connection with a reason. It is logged. */
  refusalHeaders(message: HttpRequest, { status, reason }: Rejected): string[] {
    const { headers } = this.app.refuse(message, status, reason);
    if (status === TOO_BUSY.status) headers.push("retry-after", "5");
    return [...headers, "content-length", `${reason.length}`, "connection", "close"];
  }

  private take(raw: IncomingMessage, out: ServerResponse, expectsContinue: boolean): void {
    const message = new Incoming(raw, out, this.trusted);
    const { maxBodyBytes: maxBytes } = this.app.program.settings;
    const { hasBody } = message;
    // The response to a write is always sent, even over budget. So a write must be refused before it runs.
    const rejected =
      message.checkHead() ??
      (hasBody ? checkBodyHead(message, maxBytes) : null) ??
      (budget.isOverdrawn && raw.method !== "GET" ? TOO_BUSY : null);
    if (rejected !== null) this.refuse(message, out, rejected);
    // Node throws away a body that nobody has read, once the answer is out.
    else if (!hasBody || !this.app.wantsBody(message)) this.answer(message, out);
    else {
      if (expectsContinue) out.writeContinue();
      readBody(raw, message, { maxBytes, stallMs: this.stallMs }, (problem) =>
        problem === null ? this.answer(message, out) : this.refuse(message, out, problem),
      );
    }
  }

  private answer(message: Incoming, out: ServerResponse): void {
    const { app } = this;
    let sent: Eventually<void> | undefined;
    try {
      const answer = app.handle(message);
      sent =
        answer instanceof Promise
          ? answer.then((ready) => this.sender.send(out, ready, app.program))
          : this.sender.send(out, answer, app.program);
    } catch (error) {
      this.giveUp(message, out, error);
    }
    if (sent instanceof Promise) this.track(app, message, out, sent);
    else message.release();
  }

  private track(app: App, message: Incoming, out: ServerResponse, sent: Promise<void>): void {
    const work = getOrAdd(this.work, app, () => new Set<Promise<void>>());
    const end = () => {
      work.delete(tracked);
      message.release();
    };
    const tracked: Promise<void> = sent.then(end, (error) => {
      end();
      this.giveUp(message, out, error);
    });
    work.add(tracked);
  }

  private giveUp(message: Incoming, out: ServerResponse, error: unknown): void {
    if (error instanceof Rejected) return void this.refuse(message, out, error);
    this.app.program.log(null, `cannot send the answer to a ${message.method}: ${(error as Error).message}`, "error");
    if (out.headersSent) out.destroy();
    else this.refuse(message, out, new Rejected(500, "internal error"));
  }

  private refuse(message: Incoming, out: ServerResponse, rejected: Rejected): void {
    const { status, reason } = rejected;
    message.release();
    const headers = this.refusalHeaders(message, rejected).map((text) => Buffer.from(text).toString("latin1"));
    out.writeHead(status, STATUS_CODES[status], headers);
    out.write(reason, "latin1");
    if (out.req.complete || status === 408) return void out.end();
    const linger = setTimeout(() => out.end(), LINGER_MS);
    out.on("close", () => clearTimeout(linger));
    out.req.on("end", () => out.end()).resume();
  }
}
