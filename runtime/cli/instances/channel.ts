import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { escapeJsonControls } from "../../context/log-lines.ts";

// Node's own ways of sharing a port, `cluster` and `process.send`, do not reach a worker thread. So an instance inherits
// the supervisor's socket, and a pipe that carries a JSON message a line.

export const SOCKET_DESCRIPTOR = 3;
export const PIPE_DESCRIPTOR = 4;

/** Holds an instance's number, from 1. */
export const INSTANCE_VARIABLE = "QUILLO_SUPERVISED";

/** The supervisor passes a `[topic, text]` on to all other instances. */
export type Message = "ready" | "stop" | "retire" | [topic: string, text: string];

export function listenTo(pipe: Socket, hear: (message: Message) => void): void {
  // A broken pipe also emits "close", which is handled instead.
  pipe.on("error", () => {});
  createInterface({ input: pipe })
    .on("error", () => {})
    .on("line", (line) => line.endsWith(";") && hear(JSON.parse(line.slice(0, -1))));
}

/** Each message ends with `;`, so that a line which a dying process left unfinished can be ignored. */
export function tell(pipe: Socket, message: Message): void {
  pipe.write(`${escapeJsonControls(JSON.stringify(message))};\n`);
}
