import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import type { Program } from "../../../context/program.ts";
import { toFailure } from "../../../context/to-failure.ts";
import type { SocketBody } from "../../../web/messages.ts";
import { budget, UNCOUNTED_BYTES } from "./budget.ts";

const PING_MS = 30_000;
const MAX_UNSENT_BYTES = 16 * 1024 * 1024;
const MAX_MESSAGE_BYTES = 1024 * 1024;
const GOING_AWAY = 1001;
const CLOSING_MS = 1000;

/** The WebSockets of one program. They close when it begins to stop, and pages then connect again. */
export class WebSockets {
  private readonly server = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });

  constructor(private readonly program: Program) {
    program.onStopping(() => {
      for (const socket of this.server.clients) leave(socket);
    });
  }

  accept(request: IncomingMessage, connection: Duplex, head: Buffer, body: SocketBody): void {
    this.server.handleUpgrade(request, connection, head, (socket) => {
      socket.on("error", () => socket.terminate());
      if (this.program.phase === "stopping") leave(socket);
      else this.guarded(socket, () => this.attach(socket, body));
    });
  }

  private attach(socket: WebSocket, body: SocketBody): void {
    const listener = body.open({
      send: (text) => send(socket, text),
      close: () => socket.close(),
    });
    let answered = true;
    const pings = setInterval(() => {
      if (answered) socket.ping();
      else socket.terminate();
      answered = false;
    }, PING_MS);
    socket.on("pong", () => {
      answered = true;
    });
    socket.on("message", (data) => this.guarded(socket, () => listener.message(data.toString())));
    socket.on("close", () => {
      clearInterval(pings);
      this.guarded(socket, () => listener.closed());
    });
  }

  private guarded(socket: WebSocket, work: () => void): void {
    try {
      work();
    } catch (thrown) {
      this.program.logFailure(null, toFailure(thrown));
      socket.terminate();
    }
  }
}

/** A page that is dropped connects again, and gets its data afresh. */
function send(socket: WebSocket, text: string): void {
  const unsent = socket.bufferedAmount;
  if (unsent + text.length <= UNCOUNTED_BYTES) socket.send(text);
  else if (unsent > MAX_UNSENT_BYTES || (unsent > 0 && budget.isFull) || budget.isOverdrawn) socket.terminate();
  else socket.send(text, budget.hold(text.length));
}

function leave(socket: WebSocket): void {
  socket.close(GOING_AWAY);
  setTimeout(() => socket.terminate(), CLOSING_MS).unref();
}
