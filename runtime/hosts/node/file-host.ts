import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { getSystemErrorMap } from "node:util";
import type { FileHost, FileInfo } from "../../context/host-files.ts";
import { andThen } from "../../context/waiting.ts";
import { codeOf, realPathInside, statOf } from "./paths.ts";

/** Reading up to this much at once is quicker than a trip through the thread pool. */
const SMALL_FILE_BYTES = 256 * 1024;

/** Node's own messages hold the absolute path, which is nothing that a program should pass on. */
function throwReason(error: unknown): never {
  const { errno = 0, code } = error as NodeJS.ErrnoException;
  throw new Error(getSystemErrorMap().get(errno)?.[1] ?? code ?? String(error));
}

function withReason<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    return throwReason(error);
  }
}

function fileInfo(path: string): FileInfo | null {
  const stats = statOf(path);
  if (!stats?.isFile() && !stats?.isDirectory()) return null;
  return { kind: stats.isFile() ? "file" : "folder", size: stats.size, modified: stats.mtimeMs };
}

function fileStartsWith(path: string, text: string): boolean {
  const start = Buffer.alloc(text.length);
  const descriptor = fs.openSync(path, "r");
  try {
    fs.readSync(descriptor, start);
  } finally {
    fs.closeSync(descriptor);
  }
  return start.toString("latin1") === text;
}

const draftBeside = (path: string) => join(dirname(path), `.quillo-${randomUUID()}.tmp`);

async function writeFile(path: string, content: string | Uint8Array, mustBeNew = false): Promise<void> {
  const draft = draftBeside(path);
  await fs.promises.mkdir(dirname(path), { recursive: true });
  try {
    await fs.promises.writeFile(draft, content, { flag: "wx", flush: true, mode: statOf(path)?.mode });
    await (mustBeNew ? fs.promises.link(draft, path) : fs.promises.rename(draft, path));
  } finally {
    await fs.promises.rm(draft, { force: true });
  }
}

function keepPrivateFile(path: string, text: string): string {
  if (!fs.existsSync(path)) {
    fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // A link is made whole or not at all, so a process that loses the race never reads a half-written file.
    const draft = draftBeside(path);
    try {
      fs.writeFileSync(draft, text, { flag: "wx", flush: true, mode: 0o600 });
      fs.linkSync(draft, path);
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    } finally {
      fs.rmSync(draft, { force: true });
    }
  }
  return fs.readFileSync(path, "utf8");
}

export function createFileHost(folder: string): FileHost {
  const at = (path: string) => resolve(folder, path);
  const readBytes = (path: string) =>
    (statOf(at(path))?.size ?? 0) <= SMALL_FILE_BYTES
      ? withReason(() => fs.readFileSync(at(path)))
      : fs.promises.readFile(at(path)).catch(throwReason);
  return {
    // The folder is followed each time, since a release is often put in place by moving a link.
    resolvePath: (path) => realPathInside(folder, at(path)),
    fileInfo: (path) => fileInfo(at(path)),
    listFolder: (path) => (statOf(at(path))?.isDirectory() ? withReason(() => fs.readdirSync(at(path))) : null),
    readFile: (path) => andThen(readBytes(path), (bytes) => new TextDecoder().decode(bytes)),
    readBytes,
    fileStartsWith: (path, text) => withReason(() => fileStartsWith(at(path), text)),
    writeFile: (path, content, mustBeNew) => writeFile(at(path), content, mustBeNew).catch(throwReason),
    deleteFile(path) {
      if (statOf(at(path), fs.lstatSync))
        return fs.promises.rm(at(path), { recursive: true, force: true }).catch(throwReason);
    },
    keepPrivateFile: (path, text) => withReason(() => keepPrivateFile(at(path), text)),
  };
}
