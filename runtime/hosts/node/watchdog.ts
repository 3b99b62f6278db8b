import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { guardHeapWith } from "../../values/memory.ts";
import { Account, MemoryGuard } from "./memory-guard.ts";
import { flushLog } from "./output.ts";

/** Little can be allocated in this time, so quick requests seldom pay for a look at the heap. */
const LOOK_EVERY_MS = 1;
const LONG_COMPUTATION_MS = 100;

let guard: MemoryGuard | undefined;

/** Keeps one request from filling the heap. `onLongComputation` is called once in each, while it is still running. */
export function watchOver(program: Program, onLongComputation?: () => void): void {
  guard ??= new MemoryGuard();
  const memory = guard;
  const { host } = program;
  const accounts = new WeakMap<Context, Account>();
  let lastLook = 0;
  let turn = -1;
  let longAt = 0;

  // Code that allocates values has no `Context`. So what a builtin allocates is first charged to this account.
  let builtins = new Account();
  let builtinsTurn = -1;
  guardHeapWith({
    allocate(bytes) {
      if (builtinsTurn !== host.turn()) [builtins, builtinsTurn] = [new Account(), host.turn()];
      memory.check(builtins, bytes);
    },
    checkText: (length) => memory.checkText(length),
  });

  program.checkpoint = ({ root }) => {
    const now = performance.now();
    if (now - lastLook < LOOK_EVERY_MS || program.phase === "loading") return;
    lastLook = now;
    if (turn !== host.turn()) [turn, longAt] = [host.turn(), now + LONG_COMPUTATION_MS];
    else if (now > longAt) {
      longAt = Number.POSITIVE_INFINITY;
      flushLog();
      onLongComputation?.();
    }
    const account = accounts.get(root) ?? new Account();
    accounts.set(root, account);
    // What builtins allocated in this turn of the event loop belongs to the work that is being checked.
    if (builtinsTurn === turn) account.add(builtins.net);
    builtinsTurn = -1;
    memory.check(account);
  };
}
