import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { getOrAdd } from "../../../context/maps.ts";
import { budget } from "./budget.ts";

/** About what Node's objects for a request take, beside the text of its head. */
const REQUEST_BYTES = 2048;
const MAX_WAITING_BYTES = 16 * 1024 * 1024;

/** The requests of one connection that wait for their turn. */
interface Line {
  bytes: number;
  readonly releases: Set<() => void>;
}

const lines = new WeakMap<Socket, Line>();

function newLine(socket: Socket): Line {
  const line: Line = { bytes: 0, releases: new Set() };
  socket.once("close", () => {
    for (const release of line.releases) release();
  });
  return line;
}

/**
 * Node hands over every pipelined request at once, and would keep all their answers for a client that reads none.
 * So a request runs only when the answers before it have left the process, which is when its own gets the socket.
 */
export function afterEarlierAnswers(raw: IncomingMessage, out: ServerResponse, run: () => void): void {
  const { socket } = raw;
  if (socket.destroyed) return;
  const line = getOrAdd(lines, socket, newLine);
  // Responses must go out in order, so a 503 cannot be sent here. Close the connection instead.
  if (line.bytes > MAX_WAITING_BYTES || budget.isOverdrawn) return void socket.destroy();
  const bytes = raw.rawHeaders.reduce((sum, text) => sum + text.length, REQUEST_BYTES + (raw.url as string).length);
  const release = budget.hold(bytes);
  line.bytes += bytes;
  line.releases.add(release);
  out.once("socket", () => {
    line.bytes -= bytes;
    line.releases.delete(release);
    release();
    // Node is still in the middle of handing the socket over.
    process.nextTick(() => socket.destroyed || run());
  });
}
