import { type ChildProcess, spawn } from "node:child_process";
import { type Server, Socket } from "node:net";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { Program } from "../context/program.ts";
import { Siblings } from "../web/siblings.ts";

// The first instance binds the port and starts the others as processes that inherit the socket. Each of those has a
// pipe to the first, which carries a JSON message a line.

export const SHARED_SOCKET = { fd: 3 };
const PIPE = 4;
const RESTART_MS = 1000;

type Message = "ready" | "stop" | [channel: string, text: string];

function open(pipe: Socket, hear: (message: Message) => void): void {
  // A broken pipe also closes, and that is where it is dealt with.
  pipe.on("error", () => {});
  createInterface({ input: pipe })
    .on("error", () => {})
    .on("line", (line) => line.endsWith(";") && hear(JSON.parse(line.slice(0, -1))));
}

/** The last character tells a whole line from one that a dying process left unfinished. */
const tell = (pipe: Socket, message: Message) =>
  pipe.write(
    `${JSON.stringify(message).replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`)};\n`,
  );

/** For an instance other than the first, once it listens. Settles when it is told to stop. */
export function joinFirstInstance(program: Program): Promise<void> {
  const pipe = new Socket({ fd: PIPE });
  const siblings = program.state(Siblings);
  siblings.carry = (channel, text) => tell(pipe, [channel, text]);
  // The first was killed, and whoever did that expects the port to be free.
  pipe.on("close", () => process.exit(1));
  tell(pipe, "ready");
  return new Promise((stop) =>
    open(pipe, (message) => (typeof message === "string" ? stop() : siblings.deliver(...message))),
  );
}

/** Node's own ways of sharing a port, `cluster` and sending a handle, do not reach a worker thread. */
const descriptorOf = (listener: Server) => (listener as unknown as { _handle: { fd: number } })._handle.fd;

/** The first instance's care of the others. */
export class OtherInstances {
  private readonly pipes = new Map<ChildProcess, Socket>();

  constructor(
    private readonly program: Program,
    private readonly listener: Server,
  ) {
    program.state(Siblings).carry = (channel, text) => this.tellAll([channel, text]);
  }

  /** Whether they all came up. */
  async start(): Promise<boolean> {
    const others = Array.from({ length: this.program.settings.instances - 1 }, (_, index) => this.launch(index + 2));
    return (await Promise.all(others)).every(Boolean);
  }

  async stop(): Promise<void> {
    this.tellAll("stop");
    await Promise.all([...this.pipes.keys()].map((child) => new Promise((done) => child.once("exit", done))));
  }

  private launch(number: number): Promise<boolean> {
    const command = fileURLToPath(new URL("./quillo.cjs", import.meta.url));
    const child = spawn(process.execPath, [...process.execArgv, command, ...process.argv.slice(2)], {
      env: { ...process.env, QUILLO_INSTANCE: `${number}` },
      stdio: ["ignore", "inherit", "inherit", descriptorOf(this.listener), "pipe"],
    });
    const pipe = child.stdio[PIPE] as Socket;
    this.pipes.set(child, pipe);
    return new Promise((settle) => {
      open(pipe, (message) => {
        if (typeof message === "string") return settle(true);
        this.program.state(Siblings).deliver(...message);
        this.tellAll(message, pipe);
      });
      const ended = (how: string) => {
        if (!this.pipes.delete(child)) return;
        settle(false);
        setTimeout(() => this.restart(number, how), RESTART_MS);
      };
      child.on("error", (error) => ended(error.message));
      child.on("exit", (status, signal) => ended(signal ?? `status ${status}`));
    });
  }

  private restart(number: number, how: string): void {
    if (this.program.phase === "stopping") return;
    this.program.log(null, `instance ${number} ended (${how}), and is started again`);
    this.launch(number);
  }

  private tellAll(message: Message, but?: Socket): void {
    for (const pipe of this.pipes.values()) if (pipe !== but) tell(pipe, message);
  }
}
