// The process that stand-in.ts starts.

import { readSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";

const HEALTH_CHECK = /^(GET|HEAD) \/_quillo\/health(?:\?\S*)? HTTP\/1\.[01]\r\n(?:.+\r\n)*\r\n$/;
const HEALTHY =
  "HTTP/1.1 200 OK\r\ncontent-type: text/plain; charset=utf-8\r\ncache-control: no-store\r\ncontent-length: 2\r\nconnection: close\r\n\r\n";

/** A client that has said nothing for this long is no health check. */
const PATIENCE_MS = 500;
const POLL_MS = 2;
/** The same backlog as the server's, since listening on the shared socket sets it for both. */
const BACKLOG = 4096;

const buffer = Buffer.alloc(4096);
let listener: Server | null = null;

/** The socket stays paused and is read by hand, since a stream would read ahead, and those bytes would be lost. */
function firstBytes(socket: Socket): string | null {
  try {
    const { fd } = (socket as unknown as { _handle: { fd: number } })._handle;
    return buffer.toString("latin1", 0, readSync(fd, buffer));
  } catch {
    return null;
  }
}

function answerOrHandBack(socket: Socket, deadline: number): void {
  const received = firstBytes(socket);
  if (received === null && listener !== null && performance.now() < deadline) {
    setTimeout(answerOrHandBack, POLL_MS, socket, deadline);
    return;
  }
  const method = HEALTH_CHECK.exec(received ?? "")?.[1];
  if (method === undefined) process.send?.(received ?? "", socket);
  else socket.end(method === "HEAD" ? HEALTHY : `${HEALTHY}ok`, () => socket.destroy());
}

function take(socket: Socket): void {
  socket.on("error", () => socket.destroy());
  answerOrHandBack(socket, performance.now() + PATIENCE_MS);
}

process.on("message", (_, handle?: object) => {
  listener?.close();
  listener = handle ? createServer({ pauseOnConnect: true }, take).listen(handle, BACKLOG) : null;
});
process.on("disconnect", () => process.exit());
// The server may have died while this file was loading, and its port must not stay taken.
if (!process.connected) process.exit();
// These reach a terminal's whole process group, and the server decides what they mean.
for (const signal of ["SIGINT", "SIGHUP", "SIGTERM"]) process.on(signal, () => {});
