// The entry of the bundle that runs inside QuickJS.

import { Clock, START_OF_EXAMPLES } from "../../testing/clock.ts";
import { ExampleRun, runExample } from "../../testing/run-example.ts";
import { SEED_OF_EXAMPLES } from "../../testing/seeded-random.ts";
import { pack, unpack } from "./bridge.ts";
import { createGuestEnvironment, endLibraryCall, services } from "./guest-environment.ts";
import { type Command, type Commands, failedAnswer, type Turn } from "./protocol.ts";
import { ServedProgram } from "./served-program.ts";

// The machine is put back to its first state for each example, so this state belongs to one.
const resting: (() => void)[] = [];
let served: ServedProgram | null = null;

const idle = () => new Promise<void>((resolve) => resting.push(resolve));
const write = (text: string) => services.tell({ type: "output", text });

function program(): ServedProgram {
  if (!served) throw new Error("no program is running");
  return served;
}

const commands: Commands = {
  run: (example) =>
    runExample(
      example,
      () => createGuestEnvironment(example, new Clock(START_OF_EXAMPLES, idle), SEED_OF_EXAMPLES),
      write,
    ),
  async serve(example, now, seed, written = []) {
    const environment = createGuestEnvironment(example, new Clock(now, idle), seed);
    const { folder } = environment;
    // A file that the program has in its source is as the reader last edited it.
    for (const [path, content] of written) if (folder.files.fileInfo(path) === null) folder.write(path, content);
    folder.onChange = (path, content) => services.tell({ type: "file", path, content });
    served = new ServedProgram(new ExampleRun(example, environment, write, { guardsLoops: true }), services);
    return served.start();
  },
  code: async () => program().code,
  request: async (request) => program().request(request),
  userOf: async (request) => program().userOf(request),
  mcp: async (line) => program().mcp(line),
  openSocket: async (request) => program().openSocket(request),
  sendSocket: async (id, text) => program().sendSocket(id, text),
  closeSocket: async (id) => program().close(id),
  answer: async (id, answer) => endLibraryCall(id, answer),
  pass: async (ms) => program().clock.advance(ms),
};

function begin({ id, name, args }: Command): void {
  (commands[name] as (...args: unknown[]) => Promise<unknown>)(...args)
    .then((value) => ({ value }), failedAnswer)
    .then((answer) => services.tell({ type: "done", id, answer }));
}

/** Given a command, or null once every promise that could settle has. */
function enter(text: string): string {
  const command = unpack<Command | null>(text);
  const woken = resting.splice(0);
  if (command) begin(command);
  for (const wake of woken) wake();
  return pack({ busy: woken.length > 0, wakeIn: served?.clock.nextIn ?? null } satisfies Turn);
}

Object.assign(globalThis, { enter });
