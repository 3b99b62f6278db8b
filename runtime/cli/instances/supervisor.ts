import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import net, { type AddressInfo, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { bufferOutput, writeError } from "../../hosts/node/output.ts";
import { MAX_DELAY_MS } from "../../hosts/node/timer-limit.ts";
import { bindProblem, type Listening, urlOf } from "../listening.ts";
import { onRestartSignal, stopSignal } from "../stop-signal.ts";
import { INSTANCE_VARIABLE, listenTo, type Message, PIPE_DESCRIPTOR, tell } from "./channel.ts";

const LEAST_PAUSE_MS = 250;
const MOST_PAUSE_MS = 30_000;

/** Extra time, beyond `--drain`, for a replaced instance to close its idle connections. */
const RETIRING_MS = 5000;

interface BoundSocket {
  readonly fd: number;
  close(): void;
}

/**
 * Binds the shared socket without accepting on it, as `cluster` does. A `net.Server` would accept connections, so one
 * is used only to test the address.
 */
async function bind({ host, port }: Listening): Promise<{ socket: BoundSocket; port: number }> {
  const trial = net.createServer((connection) => connection.destroy()).listen({ host, port });
  await once(trial, "listening");
  const bound = trial.address() as AddressInfo;
  await once(trial.close(), "close");
  const { _createServerHandle: create } = net as unknown as {
    _createServerHandle(address: string, port: number, version: number): BoundSocket | number;
  };
  const socket = create(bound.address, bound.port, net.isIP(bound.address));
  if (typeof socket === "number") throw new Error(`error ${socket}`);
  return { socket, port: bound.port };
}

interface Child {
  readonly process: ChildProcess;
  readonly pipe: Socket;
  /** Resolves to true once the instance serves, or to false if it ends first. */
  readonly ready: Promise<boolean>;
  readonly ended: Promise<number | string>;
}

/** Keeps the instances running. It runs none of the program, so nothing that a request does can end it. */
class Supervisor {
  private readonly children = new Set<Child>();
  /** The child that serves under each number. */
  private readonly serving = new Map<number, Child>();
  private isStopping = false;

  constructor(
    private readonly socket: BoundSocket,
    private readonly count: number,
    private readonly drainMs: number,
  ) {}

  /** Gives null once all serve, or the exit status of one that did not. */
  async start(): Promise<number | null> {
    // The first runs the migrations alone. If the program is a script, it is the only one to run.
    const others = Array.from({ length: this.count - 1 }, (_, index) => index + 2);
    for (const numbers of [[1], others]) {
      const children = await Promise.all(numbers.map((number) => this.launchAs(number)));
      for (const { ready, ended } of children) {
        if (!(await ready)) return ended.then((how) => (typeof how === "number" ? how : 1));
      }
    }
    return null;
  }

  /** A rolling restart: each old instance serves until its replacement is ready. */
  async restart(): Promise<void> {
    for (let number = 1; number <= this.count && !this.isStopping; number++) {
      if (!(await (await this.launchAs(number)).ready)) {
        if (!this.isStopping) writeError("quillo: the last working version is still serving\n");
        return;
      }
    }
    writeError("quillo: reloaded\n", "info");
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    this.socket.close();
    this.tellAll("stop");
    await Promise.all([...this.children].map(({ ended }) => ended));
  }

  /** Starts a child. Once it serves, it replaces the instance that had its number. */
  private async launchAs(number: number): Promise<Child> {
    const child = this.launch(number);
    if (!(await child.ready)) return child;
    const old = this.serving.get(number);
    this.serving.set(number, child);
    if (old && this.children.has(old)) this.retire(old);
    child.ended.then((how) => this.replace(number, child, how));
    return child;
  }

  private retire({ pipe, process, ended }: Child): void {
    tell(pipe, "retire");
    const timer = setTimeout(() => process.kill("SIGKILL"), Math.min(this.drainMs + RETIRING_MS, MAX_DELAY_MS));
    ended.then(() => clearTimeout(timer));
  }

  private async replace(number: number, dead: Child, how: number | string): Promise<void> {
    const isMissed = () => !this.isStopping && this.serving.get(number) === dead;
    for (let pause = LEAST_PAUSE_MS, cause = how; ; pause = Math.min(2 * pause, MOST_PAUSE_MS)) {
      // A signal to the whole process group may end an instance before this process has heard of it.
      await sleep(pause);
      if (!isMissed()) return;
      writeError(
        `quillo: instance ${number} ended (${typeof cause === "number" ? `status ${cause}` : cause}), and is started again\n`,
      );
      const next = await this.launchAs(number);
      if (!isMissed()) return;
      cause = await next.ended;
    }
  }

  private launch(number: number): Child {
    const command = fileURLToPath(new URL("./quillo.cjs", import.meta.url));
    const instance = number === 1 ? undefined : `${number}`;
    const spawned = spawn(process.execPath, [...process.execArgv, command, ...process.argv.slice(2)], {
      env: { ...process.env, [INSTANCE_VARIABLE]: `${number}`, QUILLO_INSTANCE: instance },
      stdio: [number === 1 ? "inherit" : "ignore", "inherit", "inherit", this.socket.fd, "pipe"],
    });
    const pipe = spawned.stdio[PIPE_DESCRIPTOR] as Socket;
    const ended = new Promise<number | string>((resolve) => {
      spawned.on("error", (error) => resolve(error.message));
      spawned.on("exit", (status, signal) => resolve(signal ?? (status as number)));
    });
    const ready = new Promise<boolean>((resolve) => {
      ended.then(() => resolve(false));
      listenTo(pipe, (message) => (message === "ready" ? resolve(true) : this.tellAll(message, pipe)));
    });
    const child = { process: spawned, pipe, ready, ended };
    this.children.add(child);
    ended.then(() => this.children.delete(child));
    return child;
  }

  private tellAll(message: Message, but?: Socket): void {
    for (const { pipe } of this.children) if (pipe !== but) tell(pipe, message);
  }
}

/** `--instances`: serves with that many processes until it is told to stop. Gives the exit status. */
export async function supervise(count: number, listening: Listening): Promise<number> {
  bufferOutput();
  const bound = await bind(listening).catch((error) => writeError(`quillo: ${bindProblem(error, listening)}\n`));
  if (!bound) return 1;
  const supervisor = new Supervisor(bound.socket, count, listening.drainMs);
  // Until the instances serve, a signal ends this process as usual, and they end with it.
  const failed = await supervisor.start();
  if (failed === null) {
    const stopped = stopSignal({ withinMs: listening.drainMs, restarts: true });
    onRestartSignal(() => supervisor.restart());
    writeError(`listening on ${urlOf(listening.host, bound.port)}\n`, "info");
    await stopped;
  }
  await supervisor.stop();
  return failed ?? 0;
}
