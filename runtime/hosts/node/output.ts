import { writeSync } from "node:fs";
import { jsonLine, type Level } from "../../context/log-lines.ts";
import { LogBuffer, withoutBlocking } from "./log-buffer.ts";

// A worker's process.stdout goes through the main thread and may be lost at exit, so these write to the descriptors.
// A script waits for its reader, since its output is its result. A server must not: see `bufferOutput`.

const STDOUT = 1;
const STDERR = 2;
const FLUSH_AT_EXIT_MS = 1000;

const sleeper = new Int32Array(new SharedArrayBuffer(4));
const pause = () => Atomics.wait(sleeper, 0, 0, 1);

let buffers: { readonly output: LogBuffer; readonly log: LogBuffer } | null = null;
let writesJson = false;

function writeAll(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EAGAIN") pause();
      // After EPIPE the reader has gone, as with `| head`. A fault of stderr has nowhere to be reported.
      else if (code === "EPIPE" || descriptor === STDERR) return;
      else throw error;
    }
  }
}

export function writeOutput(text: string): void {
  if (buffers === null) return void writeAll(STDOUT, text);
  // Both streams often lead to one place, where their order matters.
  buffers.log.flush();
  buffers.output.add(text);
  buffers.output.flush();
}

/** A finished line of the log. A server writes it within a few milliseconds. */
export function writeLog(line: string): void {
  if (buffers === null) writeAll(STDERR, line);
  else buffers.log.add(line);
}

/** Writes a message of the `quillo` command itself, unbuffered. */
export function writeError(text: string, level: Level = "error"): void {
  if (text === "") return;
  const message = text.replace(/^quillo: (?:warning: )?/, "").trimEnd();
  writeLog(writesJson ? `${jsonLine(Date.now(), level, { message })}\n` : text);
  flushLog();
}

/** For `--log json`. */
export function writeErrorsAsJson(): void {
  writesJson = true;
}

export const flushLog = (): void => void buffers?.log.flush();

export const droppedLines = (): number => (buffers ? buffers.log.dropped + buffers.output.dropped : 0);

/** From here on, neither a reader that pauses nor a full disk can stop the process. */
export function bufferOutput(): void {
  if (buffers !== null) return;
  const bufferFor = (descriptor: number, name: string) =>
    new LogBuffer(withoutBlocking(descriptor), (count) =>
      writeError(`quillo: warning: ${count} lines were dropped while ${name} took no more\n`, "warn"),
    );
  const [output, log] = [bufferFor(STDOUT, "stdout"), bufferFor(STDERR, "stderr")];
  buffers = { output, log };
  process.on("exit", () => {
    const deadline = performance.now() + FLUSH_AT_EXIT_MS;
    while ([output.flush(), log.flush()].includes(false) && performance.now() < deadline) pause();
  });
}
