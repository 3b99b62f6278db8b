import { createReadStream, fstatSync } from "node:fs";
import { Socket } from "node:net";
import type { Readable } from "node:stream";
import { isatty, ReadStream } from "node:tty";

/** The process's own stdin, which a worker's `process.stdin` is not. */
export function standardInput(): Readable {
  if (isatty(0)) return new ReadStream(0);
  const stat = fstatSync(0);
  // A pipe is told by what it is not, because `isFIFO()` is always false on Windows. Read as a file, a pipe would keep a
  // thread waiting for input, and the process could not exit.
  const isFile = stat.isFile() || stat.isCharacterDevice() || stat.isBlockDevice() || stat.isDirectory();
  return isFile ? createReadStream("", { fd: 0 }) : new Socket({ fd: 0, writable: false });
}

const LINE_FEED = 10;

/** Each line as UTF-8, or null for one over `maxBytes`, which is never held whole. `readline` has no such limit. */
export async function* linesOf(input: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<string | null> {
  let pieces: Buffer[] = [];
  let size = 0;
  const add = (piece: Buffer) => {
    size += piece.length;
    if (size <= maxBytes) pieces.push(piece);
  };
  const take = () => {
    const line = size <= maxBytes ? Buffer.concat(pieces).toString() : null;
    [pieces, size] = [[], 0];
    return line;
  };
  for await (const chunk of input) {
    let from = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, from)) {
      add(chunk.subarray(from, end));
      from = end + 1;
      yield take();
    }
    add(chunk.subarray(from));
  }
  if (size > 0) yield take();
}
