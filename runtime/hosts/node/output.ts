import { writeSync } from "node:fs";

// A worker's process.stdout goes through the main thread and may be lost at exit, so these write to the descriptors.

const pause = new Int32Array(new SharedArrayBuffer(4));

function writeAll(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // The reader has gone, as after `| head`.
      if (code === "EPIPE") return;
      if (code !== "EAGAIN") throw error;
      Atomics.wait(pause, 0, 0, 1);
    }
  }
}

export const writeOutput = (text: string): void => writeAll(1, text);
export const writeError = (text: string): void => writeAll(2, text);
