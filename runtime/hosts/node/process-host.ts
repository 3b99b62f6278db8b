import { randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { compileFunction } from "node:vm";
import type { ProcessHost } from "../../context/host.ts";
import { parseEnvFile } from "../common/env-file.ts";
import { writeError, writeLog, writeOutput } from "./output.ts";
import { currentTurn } from "./request-batch.ts";
import { MAX_DELAY_MS } from "./timer-limit.ts";

export interface ProcessOptions {
  /** The main file's folder, as an absolute path. */
  readonly folder: string;
  readonly args?: readonly string[];
}

export const MAX_CALL_DEPTH = 10_000;

function readText(path: string): string | null {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? new TextDecoder().decode(readFileSync(path)) : null;
}

function setTimer(ms: number, callback: () => void, background = false): () => void {
  // `setTimeout` would turn a delay of 0 into 1 ms.
  if (ms === 0 && !background) {
    const immediate = setImmediate(callback);
    return () => clearImmediate(immediate);
  }
  let timer: NodeJS.Timeout;
  const arm = (left: number) => {
    timer = setTimeout(left > MAX_DELAY_MS ? () => arm(left - MAX_DELAY_MS) : callback, Math.min(left, MAX_DELAY_MS));
    if (background) timer.unref();
  };
  arm(ms);
  return () => clearTimeout(timer);
}

/** The process's variables, with those that the folder's `.env` adds. */
export function environmentOf(folder: string, warn?: (text: string) => void): Map<string, string | undefined> {
  return new Map([...parseEnvFile(readText(join(folder, ".env")) ?? "", warn), ...Object.entries(process.env)]);
}

export function createProcessHost({ folder, args = [] }: ProcessOptions): ProcessHost {
  const variables = environmentOf(folder, (text) => writeError(`quillo: warning: ${text}\n`, "warn"));
  return {
    print: (line) => writeOutput(`${line}\n`),
    log: (text) => writeLog(`${text}\n`),
    readSource: (path) => readText(join(folder, path)),
    compileFunction: (parameters, body) => compileFunction(body, parameters) as () => unknown,
    maxCallDepth: MAX_CALL_DEPTH,
    env: (name) => variables.get(name),
    args,
    now: Date.now,
    monotonic: () => performance.now(),
    turn: currentTurn,
    setTimer,
    random: Math.random,
    randomBytes,
  };
}
