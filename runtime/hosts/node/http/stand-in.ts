import { type ChildProcess, fork } from "node:child_process";
import type { Server, Socket } from "node:net";
import { fileURLToPath } from "node:url";

/** Starting the process takes tens of milliseconds, so it is kept for the next long computation. */
const KEPT_MS = 60_000;

/**
 * A process that takes new connections while a computation holds up this one. It answers the health check, and hands
 * every other connection back. A thread could not do that, because Node passes sockets only between processes.
 */
export class StandIn {
  private child: ChildProcess | null = null;
  private idle: NodeJS.Timeout | undefined;

  constructor(private readonly listener: Server) {}

  /** Call it in the middle of the computation. It lasts until the event loop turns again. */
  cover(): void {
    if (!this.listener.listening) return;
    clearTimeout(this.idle);
    this.child ??= this.start();
    const { child } = this;
    if (!child.connected) return;
    // Sent as a server, it would begin to accept in the child before the code there had loaded, and lose connections.
    child.send("listen", (this.listener as unknown as { _handle: Server })._handle);
    setImmediate(() => {
      if (child.connected) child.send("close");
      this.idle = setTimeout(() => child.connected && child.disconnect(), KEPT_MS).unref();
    });
  }

  private start(): ChildProcess {
    const script = fileURLToPath(new URL("./stand-in.js", import.meta.url));
    const child = fork(script, { stdio: ["ignore", "ignore", "ignore", "ipc"], execArgv: [], env: {} });
    const forget = () => {
      if (this.child === child) this.child = null;
    };
    child.on("error", forget).on("disconnect", forget);
    child.on("message", (received: string, socket?: Socket) => {
      if (socket === undefined) return;
      socket.allowHalfOpen = true;
      this.listener.emit("connection", socket);
      if (received !== "") socket.emit("data", Buffer.from(received, "latin1"));
    });
    return child;
  }
}
