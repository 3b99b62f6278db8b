import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Host } from "../../context/host.ts";
import type { FileHost } from "../../context/host-files.ts";
import { createFileHost } from "./file-host.ts";
import { realPathInside } from "./paths.ts";
import { createSqliteHost } from "./sqlite-host.ts";

/**
 * `--data-dir`: all that a program writes goes to a separate folder, so that its source may be read-only. The program
 * sees the two as one folder, in which a written file hides a shipped one of the same name.
 */
export class DataFolder {
  readonly path: string;
  private readonly written: FileHost;
  private readonly shipped: FileHost;
  /** The data folder's path from the program's folder, in lower case, if it is inside that. */
  private readonly nested: string | null;

  /** Makes the folder if need be. Throws an Error if it cannot be used. */
  constructor(
    given: string,
    private readonly programFolder: string,
  ) {
    this.path = resolve(given);
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    this.written = createFileHost(this.path);
    this.shipped = createFileHost(programFolder);
    // Otherwise the program could read and write its own source and `.env` as data files.
    if (realPathInside(this.path, programFolder)) throw new Error("it must not hold the program's folder");
    this.nested = realPathInside(programFolder, this.path)?.toLowerCase() || null;
  }

  /** The file that a program's path stands for. */
  locate(path: string): string {
    return resolve(this.holderOf(path) === this.shipped ? this.programFolder : this.path, path);
  }

  /** Databases and the key that a run without this folder left beside the program, and that this one would not find. */
  leftBehind(): string[] {
    const databases = readdirSync(this.programFolder).filter((name) => /\.(?:db|sqlite3?)$/i.test(name));
    return [...databases, ".quillo/secret"].filter(
      (name) => existsSync(join(this.programFolder, name)) && !existsSync(join(this.path, name)),
    );
  }

  around(host: Host): Host {
    const { written, shipped } = this;
    return {
      ...host,
      ...this.readers(),
      writeFile: written.writeFile,
      keepPrivateFile: written.keepPrivateFile,
      sqlite: createSqliteHost(this.path),
      listFolder: (path) => {
        const lists = [written.listFolder(path), this.isShipped(path) ? shipped.listFolder(path) : null];
        if (lists.every((list) => list === null)) return null;
        const isSeen = (name: string) => this.nested === null || this.exists(path === "" ? name : `${path}/${name}`);
        return [...new Set(lists.flatMap((list) => list ?? []))].filter(isSeen);
      },
      deleteFile: (path) => {
        if (this.holderOf(path) === shipped) throw new Error("it came with the program, and is not in --data-dir");
        return written.deleteFile(path);
      },
    };
  }

  private exists(path: string): boolean {
    return this.holderOf(path).fileInfo(path) !== null;
  }

  /** Each of the host's file calls, passed to the folder that has the file. */
  private readers(): Partial<FileHost> {
    const reader =
      (name: string) =>
      (path: string, ...rest: unknown[]) =>
        Reflect.get(this.holderOf(path), name)(path, ...rest);
    return Object.fromEntries(Object.keys(this.written).map((name) => [name, reader(name)]));
  }

  private holderOf(path: string): FileHost {
    return this.written.fileInfo(path) === null && this.isShipped(path) ? this.shipped : this.written;
  }

  /**
   * Whether the path is a file in the program's folder. Paths into a nested data folder do not count, or
   * `data/.quillo/secret` would expose the key.
   */
  private isShipped(path: string): boolean {
    if (this.shipped.fileInfo(path) === null) return false;
    return this.nested === null || !`${this.shipped.resolvePath(path)}/`.toLowerCase().startsWith(`${this.nested}/`);
  }
}
