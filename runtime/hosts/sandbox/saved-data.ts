import type { DatabaseFiles } from "./protocol.ts";

/** What a served program has stored, kept outside its worker so that the next run can start with it. */
export class SavedData {
  readonly files = new Map<string, string | Uint8Array>();
  databases: DatabaseFiles = new Map();

  /** Null content deletes the path, and all inside it. */
  change(path: string, content: string | Uint8Array | null): void {
    if (content !== null) return void this.files.set(path, content);
    for (const other of this.files.keys()) if (`${other}/`.startsWith(`${path}/`)) this.files.delete(other);
  }
}
