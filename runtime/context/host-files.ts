import type { Eventually } from "../values/value.ts";

export interface FileInfo {
  readonly kind: "file" | "folder";
  /** In bytes. */
  readonly size: number;
  /** Milliseconds since 1970. */
  readonly modified: number;
}

/**
 * The main file's folder. Paths count from it and are joined by `/`; "" is the folder itself. What a program may touch
 * is decided in `web/`. What cannot be done throws an Error whose message is the reason, such as "permission denied".
 */
export interface FileHost {
  /** Where a path, which may be absolute or not exist yet, leads once links are followed; null if out of the folder. */
  resolvePath(path: string): string | null;
  /** Null unless it is a plain file or a folder. */
  fileInfo(path: string): FileInfo | null;
  /** The names in a folder, in any order; null if it is none. */
  listFolder(path: string): string[] | null;
  /** The file as UTF-8 text, less any byte order mark. */
  readFile(path: string): Eventually<string>;
  /** A host that keeps files in memory may give back the text that was written, which stands for its UTF-8. */
  readBytes(path: string): Eventually<string | Uint8Array>;
  /** Whether the file's bytes open with this ASCII text. */
  fileStartsWith(path: string, text: string): boolean;
  /**
   * Makes the folders, and replaces the file in one step. With `mustBeNew`, the caller has found no file there, and one that
   * appears while the content is being written is an error.
   */
  writeFile(path: string, content: string | Uint8Array, mustBeNew?: boolean): Eventually<void>;
  /** A file, a link or a whole folder. A missing one is no error. */
  deleteFile(path: string): Eventually<void>;
  /** Writes a file that only its owner can read, unless it exists. Gives what it then holds. */
  keepPrivateFile(path: string, text: string): string;
}
