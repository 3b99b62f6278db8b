import { RE2JS } from "re2js";
import { toFailure } from "../../context/to-failure.ts";
import { type Example, type Outcome, outputOf } from "../../testing/example.ts";
import { memoized } from "../../values/memoized.ts";
import { argon2idNow, createSharedCryptoHost } from "../common/crypto-host.ts";
import { linearSearch } from "../common/linear-search.ts";
import { localeHost } from "../common/locale-host.ts";
import { parseUrl } from "../common/parse-url.ts";
import { pack, unpack } from "./bridge.ts";
import { Machine } from "./machine.ts";
import {
  type Command,
  type Commands,
  failedAnswer,
  type GuestEvent,
  type Services,
  type SqlServices,
  type Table,
  type Turn,
  valueOfAnswer,
} from "./protocol.ts";
import type { WasmSqlite } from "./wasm-sqlite.ts";

const ENTRY_MODULE = "guest.txt";
const MEMORY_MIB = 128;
const OUTPUT_CHARACTERS = 100_000;
const DEFAULT_TIME_MS = 5000;

export interface SandboxOptions {
  /** The text of a file of dist/sandbox/guest/. QuickJS asks for it in the middle of a call, and cannot wait. */
  readModule(name: string): string;
  /** What QuickJS may use of the thread's stack. */
  readonly stackBytes: number;
  readonly timeMs?: number;
}

/** The program passed a cap, and nothing of it is left. `events` are those that came first. */
export class CapPassed extends Error {
  constructor(
    message: string,
    readonly events: readonly GuestEvent[],
  ) {
    super(message);
  }
}

const linesIn = (events: readonly GuestEvent[]) =>
  events.flatMap((event) => (event.type === "output" ? event.text : []));

/** A password hash takes long, and checking a password repeats the one that stored it. */
const passwordHash = memoized((key: string) => argon2idNow(...(JSON.parse(key) as Parameters<typeof argon2idNow>)));

/** The whole runtime in QuickJS, with caps. It works alike in Node's workers and a browser's. One call at a time. */
export class Sandbox {
  private engine: { machine: Machine; pristine: Uint8Array } | null = null;
  /** The text of each module that a program has needed so far. */
  private readonly modules = new Map<string, string>();
  /** Those that were imported since `pristine` was saved. */
  private readonly newModules = new Set<string>();
  private sqlite: WasmSqlite | null = null;
  private checkpoint: Uint8Array | null = null;
  private events: GuestEvent[] = [];
  private deadline = 0;
  private outputLeft = 0;
  private stoppedBy: "time" | "output" | "no SQLite" | null = null;

  constructor(private readonly options: SandboxOptions) {}

  async run(example: Example): Promise<Outcome> {
    try {
      const { events } = await this.send({ id: 0, name: "run", args: [example] });
      const done = events.find((event) => event.type === "done");
      const problem = done
        ? valueOfAnswer<Awaited<ReturnType<Commands["run"]>>>(done.answer)
        : "it waits for something that will never come";
      return { output: outputOf(linesIn(events)), problem };
    } catch (error) {
      if (!(error instanceof CapPassed)) throw error;
      return { output: outputOf(linesIn(error.events)), problem: error.message };
    }
  }

  /** Gives the guest a command, and runs it until it has nothing left to do. `run` and `serve` start afresh. */
  async send(command: Command): Promise<{ events: GuestEvent[]; wakeIn: number | null }> {
    const afresh = command.name === "run" || command.name === "serve";
    if (afresh) this.reset();
    this.engine ??= await this.start();
    const { machine, pristine } = this.engine;
    // SQLite loads in a promise, but is asked for in the middle of a call. So the command is undone, and given again.
    this.checkpoint = afresh || this.sqlite ? null : machine.save(this.checkpoint);
    let wakeIn = this.attempt(machine, command);
    if (this.stoppedBy === "no SQLite") {
      this.sqlite = await (await import("./wasm-sqlite.ts")).WasmSqlite.load(this.shouldStop);
      machine.restore(this.checkpoint ?? pristine);
      wakeIn = this.attempt(machine, command);
    }
    return { events: this.events, wakeIn };
  }

  tables(): Table[] {
    this.allowTime();
    return this.sqlite?.tables() ?? [];
  }

  private async start() {
    const { readModule, outside, shouldStop } = this;
    const machine = await Machine.start({
      modules: [ENTRY_MODULE, ...this.modules.keys()],
      stackBytes: this.options.stackBytes,
      memoryBytes: MEMORY_MIB * 2 ** 20,
      ...{ readModule, outside, shouldStop },
    });
    this.newModules.clear();
    return { machine, pristine: machine.save() };
  }

  /** Goes back to the snapshot, and adds to it the modules that the last program imported, so that none is parsed again. */
  private reset(): void {
    this.sqlite?.reset();
    if (!this.engine) return;
    const { machine, pristine } = this.engine;
    machine.restore(pristine);
    if (this.newModules.size === 0) return;
    // Memory never shrinks, and a snapshot of what a greedy program left would be slow to restore.
    if (machine.bytes > pristine.length) {
      this.engine = null;
      return;
    }
    this.allowTime();
    machine.load(this.newModules);
    this.newModules.clear();
    this.engine.pristine = machine.save(pristine);
  }

  private readonly readModule = (name: string): string => {
    const start = performance.now();
    const text = this.modules.get(name) ?? this.options.readModule(name);
    this.modules.set(name, text);
    this.newModules.add(name);
    // A slow network is not the program's fault.
    this.deadline += performance.now() - start;
    return text;
  };

  private get timeMs(): number {
    return this.options.timeMs ?? DEFAULT_TIME_MS;
  }

  private allowTime(): void {
    this.stoppedBy = null;
    this.deadline = performance.now() + this.timeMs;
  }

  private attempt(machine: Machine, command: Command): number | null {
    this.events = [];
    this.outputLeft = OUTPUT_CHARACTERS;
    this.allowTime();
    let wakeIn: number | null = null;
    let crash: unknown = null;
    try {
      machine.enter(pack(command));
      for (let busy = true; busy && !this.shouldStop(); ) ({ busy, wakeIn } = unpack<Turn>(machine.enter(pack(null))));
    } catch (error) {
      crash = error;
    }
    if (this.stoppedBy === "no SQLite" || (this.stoppedBy === null && crash === null)) return wakeIn;
    // A call that was cut short may have left the module in a state that its memory does not record.
    this.engine = null;
    throw new CapPassed(this.describe(crash), this.events);
  }

  private describe(crash: unknown): string {
    if (this.stoppedBy === "time") return `it ran for over ${this.timeMs / 1000} s, and was stopped`;
    if (this.stoppedBy === "output") return `it printed over ${OUTPUT_CHARACTERS} characters, and was stopped`;
    return toFailure(crash).message;
  }

  private readonly shouldStop = (): boolean => {
    if (performance.now() > this.deadline) this.stoppedBy ??= "time";
    return this.stoppedBy !== null;
  };

  private readonly outside = (call: string): string => {
    const [name, ...args] = unpack<[keyof Services, ...never[]]>(call);
    try {
      if (this.stoppedBy !== null) throw new Error("stopped");
      const service: (...args: never[]) => unknown = this.isLent(name) ? this.services[name] : this.sql()[name];
      return pack({ value: service(...args) });
    } catch (error) {
      return pack(failedAnswer(error));
    }
  };

  private isLent(name: keyof Services): name is keyof typeof this.services {
    return Object.hasOwn(this.services, name);
  }

  private sql(): SqlServices {
    if (this.sqlite) return this.sqlite.services;
    this.stoppedBy = "no SQLite";
    throw new Error("SQLite is not loaded");
  }

  private readonly services: Omit<Services, keyof SqlServices> = {
    ...createSharedCryptoHost((count) => crypto.getRandomValues(new Uint8Array(count))),
    ...localeHost,
    searchLinearly: linearSearch(() => RE2JS),
    parseUrl,
    sqlReset: () => this.sqlite?.reset(),
    argon2id: (password, settings) => {
      const start = performance.now();
      const hash = passwordHash(JSON.stringify([password, settings]));
      // It is meant to be slow, so most of its time does not count.
      this.deadline += 0.8 * (performance.now() - start);
      return hash;
    },
    tell: (event) => {
      if (event.type === "output") this.outputLeft -= event.text.length + 1;
      if (this.outputLeft < 0) this.stoppedBy = "output";
      else this.events.push(event);
    },
  };
}
