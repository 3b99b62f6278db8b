import variant from "@jitl/quickjs-wasmfile-release-sync";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
} from "quickjs-emscripten-core";

const PAGE_BYTES = 65_536;
/** What the module was built to start with. */
const INITIAL_BYTES = 16 * 2 ** 20;

export interface MachineOptions {
  /** The modules to load. One defines the global function `enter(text) -> text`. Any may call `outside(text) -> text`. */
  readonly modules: Iterable<string>;
  /** The source of a module, when it is first imported. */
  readModule(name: string): string;
  readonly memoryBytes: number;
  /** Must fit in the stack of the thread that runs the machine. */
  readonly stackBytes: number;
  outside(text: string): string;
  /** Asked now and then. True stops the running code, and nothing in it can catch that. */
  shouldStop(): boolean;
}

function importAll(context: QuickJSContext, modules: Iterable<string>): void {
  const source = [...modules].map((name) => `import ${JSON.stringify(name)};`).join("");
  context.unwrapResult(context.evalCode(source, "imports", { type: "module" })).dispose();
}

/** One QuickJS engine, whose whole state can be saved and put back. */
export class Machine {
  private constructor(
    private readonly memory: WebAssembly.Memory,
    private readonly context: QuickJSContext,
    private readonly entrance: QuickJSHandle,
  ) {}

  static async start(options: MachineOptions): Promise<Machine> {
    const { modules, readModule, memoryBytes, stackBytes, outside, shouldStop } = options;
    // QuickJS's own memory limit does not hold in WebAssembly, where it cannot learn the size of an allocation.
    const wasmMemory = new WebAssembly.Memory({
      initial: INITIAL_BYTES / PAGE_BYTES,
      maximum: memoryBytes / PAGE_BYTES,
    });
    const context = (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }))).newContext();
    context.runtime.setMaxStackSize(stackBytes);
    const exit = context.newFunction("outside", (text) => context.newString(outside(context.getString(text))));
    context.setProp(context.global, "outside", exit);
    context.runtime.setModuleLoader(readModule);
    importAll(context, modules);
    context.runtime.setInterruptHandler(shouldStop);
    return new Machine(wasmMemory, context, context.getProp(context.global, "enter"));
  }

  load(modules: Iterable<string>): void {
    importAll(this.context, modules);
  }

  get bytes(): number {
    return this.memory.buffer.byteLength;
  }

  /** Calls the global `enter`, then settles every promise that can be. */
  enter(text: string): string {
    const { context } = this;
    const answer = context
      .newString(text)
      .consume((argument) => context.unwrapResult(context.callFunction(this.entrance, context.undefined, argument)))
      .consume((result) => context.getString(result));
    context.unwrapResult(context.runtime.executePendingJobs());
    return answer;
  }

  /** Writing over a `spare` copy is several times quicker than making a new one. */
  save(spare: Uint8Array | null = null): Uint8Array {
    const memory = new Uint8Array(this.memory.buffer);
    if (spare?.length !== memory.length) return memory.slice();
    spare.set(memory);
    return spare;
  }

  restore(saved: Uint8Array): void {
    new Uint8Array(this.memory.buffer).set(saved);
  }
}
