import type { CryptoHost } from "../context/host-crypto.ts";
import type { FileHost, FileInfo } from "../context/host-files.ts";
import { utf8Length } from "../values/text.ts";
import { withoutDots } from "../web/request/url-text.ts";

export const SQLITE_HEADER = "SQLite format 3";

interface Entry {
  /** Null for a folder. */
  readonly content: string | Uint8Array | null;
  readonly modified: number;
}

/** One spelling for each path. One that leads out of the folder opens with `/` or `..`. */
export function plainPath(path: string): string {
  const segments = withoutDots(path.split("/").filter(Boolean));
  return (path.startsWith("/") ? "/" : "") + segments.join("/");
}

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

const isWithin = (path: string, folder: string) => path === folder || path.startsWith(`${folder}/`);

/**
 * A program's folder, held in memory. With a real folder `below`, it starts as a view of that one less its databases
 * and its key, and still never changes it.
 */
export class MemoryFolder {
  private readonly entries = new Map<string, Entry>();
  /** Hears of each write. Null content: the path, and all inside it, was deleted. */
  onChange: ((path: string, content: string | Uint8Array | null) => void) | null = null;
  private readonly deleted = new Set<string>([".quillo"]);

  constructor(
    private readonly host: Pick<CryptoHost, "decodeUtf8"> & { now(): number },
    private readonly below: FileHost | null = null,
  ) {
    this.makeFolder("");
  }

  readonly files: FileHost = {
    resolvePath: (path) => {
      if (this.below) return this.below.resolvePath(path);
      return /^(\/|\.\.(\/|$))/.test(plainPath(path)) ? null : plainPath(path);
    },
    fileInfo: (path) => this.info(plainPath(path)),
    listFolder: (path) => this.list(plainPath(path)),
    readFile: (path) => this.text(path) ?? this.holderOf(path).readFile(path),
    readBytes: (path) => this.content(path) ?? this.holderOf(path).readBytes(path),
    fileStartsWith: (path, text) => this.text(path)?.startsWith(text) ?? this.holderOf(path).fileStartsWith(path, text),
    writeFile: (path, content) => this.write(path, content),
    deleteFile: (path) => this.delete(path),
    keepPrivateFile: (path, text) => {
      if (this.text(path) === null) this.write(path, text);
      return this.text(path) as string;
    },
  };

  /** What was written to a path; null if nothing was. */
  content(path: string): string | Uint8Array | null {
    return this.entries.get(plainPath(path))?.content ?? null;
  }

  text(path: string): string | null {
    const content = this.content(path);
    const text = content instanceof Uint8Array ? this.host.decodeUtf8(content) : content;
    return text?.replace(/^\uFEFF/, "") ?? null;
  }

  write(path: string, content: string | Uint8Array): void {
    const plain = plainPath(path);
    if (this.info(plain)?.kind === "folder") throw new Error("illegal operation on a directory");
    this.makeFolder(parentOf(plain));
    this.entries.set(plain, { content, modified: this.host.now() });
    this.onChange?.(plain, content);
  }

  delete(path: string): void {
    const plain = plainPath(path);
    for (const other of this.entries.keys()) if (isWithin(other, plain)) this.entries.delete(other);
    this.deleted.add(plain);
    this.onChange?.(plain, null);
  }

  private makeFolder(path: string): void {
    if (this.info(path)?.kind === "file") throw new Error("not a directory");
    if (this.entries.has(path)) return;
    if (path !== "") this.makeFolder(parentOf(path));
    this.entries.set(path, { content: null, modified: this.host.now() });
  }

  private holderOf(path: string): FileHost {
    if (this.below && this.infoBelow(plainPath(path))) return this.below;
    throw new Error("no such file or directory");
  }

  private info(path: string): FileInfo | null {
    const entry = this.entries.get(path);
    if (!entry) return this.infoBelow(path);
    const { content, modified } = entry;
    if (content === null) return { kind: "folder", size: 0, modified };
    return { kind: "file", size: typeof content === "string" ? utf8Length(content) : content.length, modified };
  }

  private infoBelow(path: string): FileInfo | null {
    if (!this.below || [...this.deleted].some((gone) => isWithin(path, gone))) return null;
    const info = this.below.fileInfo(path);
    if (info?.kind !== "file") return info;
    return /-(wal|shm|journal)$/.test(path) || this.below.fileStartsWith(path, SQLITE_HEADER) ? null : info;
  }

  private list(folder: string): string[] | null {
    if (this.info(folder)?.kind !== "folder") return null;
    const prefix = folder === "" ? "" : `${folder}/`;
    const own = [...this.entries.keys()].filter(
      (path) => path.startsWith(prefix) && /^(?!\.\.$)[^/]+$/.test(path.slice(prefix.length)),
    );
    const seen = (this.below?.listFolder(folder) ?? []).filter((name) => this.infoBelow(prefix + name));
    return [...new Set([...seen, ...own.map((path) => path.slice(prefix.length))])];
  }
}
