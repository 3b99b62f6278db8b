import { type Context, noteUnmeteredWork } from "../../context/context.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { Program } from "../../context/program.ts";
import { guardHeapWith } from "../../values/memory.ts";
import { Account, MemoryGuard } from "./memory-guard.ts";
import { flushLog } from "./output.ts";
import { releaseLocks } from "./request-batch.ts";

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
  let isLong = false;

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

  program.checkpoint = ({ root, meter }) => {
    const now = performance.now();
    if (meter === null) noteUnmeteredWork(now);
    if (now - lastLook < LOOK_EVERY_MS || program.phase === "loading") return;
    lastLook = now;
    if (turn !== host.turn()) [turn, longAt, isLong] = [host.turn(), now + LONG_COMPUTATION_MS, false];
    else if (now > longAt) {
      longAt = now + LONG_COMPUTATION_MS;
      releaseLocks();
      flushLog();
      if (!isLong) onLongComputation?.();
      isLong = true;
    }
    const account = getOrAdd(accounts, root, () => new Account());
    // What builtins allocated in this turn of the event loop belongs to the work that is being checked.
    if (builtinsTurn === turn) account.add(builtins.net);
    builtinsTurn = -1;
    memory.check(account);
  };
}
