import type { ServerResponse } from "node:http";

/**
 * A client that has hung up looks the same as one that has only finished sending. An ordinary answer is sent to both.
 * Call this for work that must stop when nobody is listening, such as a stream: both are then taken to have gone.
 */
export function closeOnHangUp(out: ServerResponse): void {
  const { socket } = out.req;
  // A server that Quillo is mounted in usually closes the connection by itself.
  if (!(socket as { server?: { httpAllowHalfOpen?: boolean } }).server?.httpAllowHalfOpen) return;
  const close = () => socket.end();
  if (socket.readableEnded) close();
  else {
    socket.once("end", close);
    out.once("close", () => socket.off("end", close));
  }
}
