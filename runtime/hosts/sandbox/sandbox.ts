import { callLibrary, type LibraryHost } from "../../context/host-library.ts";
import { toFailure } from "../../context/to-failure.ts";
import { type Example, type Outcome, outputOf } from "../../testing/example.ts";
import { memoized } from "../../values/memoized.ts";
import { argon2idNow, createSharedCryptoHost } from "../common/crypto-host.ts";
import { localeHost } from "../common/locale-host.ts";
import { parseUrl } from "../common/parse-url.ts";
import { pack, unpack } from "./bridge.ts";
import { lazyServices, loadServicesFor } from "./lazy-services.ts";
import { Machine } from "./machine.ts";
import {
  type Command,
  type Commands,
  type DatabaseFiles,
  failedAnswer,
  type GuestEvent,
  PROGRAM_MODULES,
  type Rows,
  type Services,
  type SqlServices,
  type Table,
  type Turn,
  valueOfAnswer,
} from "./protocol.ts";
import type { WasmSqlite } from "./wasm-sqlite.ts";

/** The id of a command whose end nobody waits for. */
const UNHEEDED = -1;

const ENTRY_MODULE = "guest.txt";
const MEMORY_MIB = 128;
const OUTPUT_CHARACTERS = 100_000;
const DEFAULT_TIME_MS = 5000;
/** How long a served program has, once its time is up, to fail the one request. After that the whole program is stopped. */
const GRACE_MS = 1000;

export interface SandboxOptions {
  /** The text of a file of dist/sandbox/guest/. QuickJS asks for it in the middle of a call, and cannot wait. */
  readModule(name: string): string;
  /** What QuickJS may use of the thread's stack. */
  readonly stackBytes: number;
  readonly timeMs?: number;
  readonly library?: LibraryHost;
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

interface Engine {
  readonly machine: Machine;
  pristine: Uint8Array;
}

/** The whole runtime in QuickJS, with caps. It works alike in Node's workers and a browser's. One call at a time. */
export class Sandbox {
  private engine: Engine | null = null;
  /** The text of each module that a program has needed so far. */
  private readonly modules = new Map<string, string>();
  /** Those that were imported since `pristine` was saved. */
  private readonly newModules = new Set<string>();
  private sqlite: WasmSqlite | null = null;
  private checkpoint: Uint8Array | null = null;
  private events: GuestEvent[] = [];
  private libraryCalls: Parameters<Services["beginLibraryCall"]>[] = [];
  /** The files of the program that is running, among which are its JavaScript modules. */
  private files: Example["files"] = {};
  private deadline = 0;
  private mayOverrun = false;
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
  async send(command: Command, databases?: DatabaseFiles): Promise<{ events: GuestEvent[]; wakeIn: number | null }> {
    const afresh = command.name === "run" || command.name === "serve";
    if (afresh) {
      await loadServicesFor(command.args[0] as Example);
      this.reset();
      this.files = (command.args[0] as Example).files;
      if (databases) await this.restoreDatabases(databases);
    }
    this.events = [];
    this.libraryCalls = [];
    this.outputLeft = OUTPUT_CHARACTERS;
    this.engine ??= await this.start();
    const { engine } = this;
    this.mayOverrun = !afresh;
    let timeLeft = this.timeMs + (afresh ? 0 : GRACE_MS);
    let wakeIn: number | null = null;
    for (let next: Command | null = command; next; next = await this.nextAnswer()) {
      wakeIn = await this.give(engine, next, afresh && next === command, timeLeft);
      timeLeft = this.deadline - performance.now();
    }
    return { events: this.events, wakeIn };
  }

  /** Makes the oldest library call that the guest waits for. Gives the command that answers it. */
  private async nextAnswer(): Promise<Command | null> {
    const call = this.libraryCalls.shift();
    if (!call) return null;
    const [id, name, args] = call;
    const { library } = this.options;
    const answer = library
      ? await callLibrary(library, name, args).then((value) => ({ value }), failedAnswer)
      : { message: "this sandbox has no library for that" };
    return { id: UNHEEDED, name: "answer", args: [id, answer] };
  }

  private async give({ machine, pristine }: Engine, command: Command, afresh: boolean, timeMs: number) {
    const before = { events: this.events.length, calls: this.libraryCalls.length, outputLeft: this.outputLeft };
    // SQLite loads in a promise, but is asked for in the middle of a call. So the command is undone, and given again.
    this.checkpoint = afresh || this.sqlite ? null : machine.save(this.checkpoint);
    const wakeIn = this.attempt(machine, command, timeMs);
    if (this.stoppedBy !== "no SQLite") return wakeIn;
    await this.loadSqlite();
    machine.restore(this.checkpoint ?? pristine);
    this.events.length = before.events;
    this.libraryCalls.length = before.calls;
    this.outputLeft = before.outputLeft;
    return this.attempt(machine, command, timeMs);
  }

  tables(): Table[] {
    this.allowTime();
    return this.sqlite?.tables() ?? [];
  }

  select(database: string, sql: string, offset: number): Rows {
    this.allowTime();
    if (!this.sqlite) throw new Error("the program has no database");
    return this.sqlite.select(database, sql, offset);
  }

  /** The program's SQLite files, if they have changed since the last call. */
  saveDatabases(): DatabaseFiles | null {
    this.allowTime();
    return this.sqlite?.saveIfChanged() ?? null;
  }

  async restoreDatabases(databases: DatabaseFiles): Promise<void> {
    if (databases.size > 0) (await this.loadSqlite()).restore(databases);
  }

  private async loadSqlite(): Promise<WasmSqlite> {
    this.sqlite ??= await (await import("./wasm-sqlite.ts")).WasmSqlite.load(this.shouldStop);
    return this.sqlite;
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
    if (!name.endsWith(".txt") || name.startsWith(PROGRAM_MODULES)) {
      const path = name.slice(PROGRAM_MODULES.length);
      if (name.startsWith(PROGRAM_MODULES) && Object.hasOwn(this.files, path)) return this.files[path];
      throw new Error(`the sandbox has no module ${name.replace(PROGRAM_MODULES, "./")}`);
    }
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

  private allowTime(timeMs = this.timeMs): void {
    this.stoppedBy = null;
    this.deadline = performance.now() + timeMs;
  }

  private attempt(machine: Machine, command: Command, timeMs: number): number | null {
    this.allowTime(timeMs);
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
    this.sqlite?.closeAll();
    throw new CapPassed(this.describe(crash), this.events);
  }

  private get outOfTime(): string {
    return `it ran for over ${this.timeMs / 1000} s, and was stopped`;
  }

  private describe(crash: unknown): string {
    if (this.stoppedBy === "time") return this.outOfTime;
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
    ...lazyServices,
    parseUrl,
    beginLibraryCall: (...call) => void this.libraryCalls.push(call),
    sqlReset: () => this.sqlite?.reset(),
    argon2id: (password, settings) => {
      const start = performance.now();
      const hash = passwordHash(JSON.stringify([password, settings]));
      // It is meant to be slow, so most of its time does not count.
      this.deadline += 0.8 * (performance.now() - start);
      return hash;
    },
    overrun: () => {
      if (!this.mayOverrun || performance.now() < this.deadline - GRACE_MS) return null;
      // The program needs time to answer with the failure. It gets that once, so a command always ends.
      this.mayOverrun = false;
      this.deadline += this.timeMs;
      return this.outOfTime;
    },
    tell: (event) => {
      if (event.type === "done" && event.id === UNHEEDED) return;
      if (event.type === "output") this.outputLeft -= event.text.length + 1;
      if (this.outputLeft < 0) this.stoppedBy = "output";
      else this.events.push(event);
    },
  };
}
