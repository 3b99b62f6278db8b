import { existsSync, type FSWatcher, watch } from "node:fs";
import { basename, dirname, extname } from "node:path";

/**
 * The files to watch: programs, migrations, JavaScript modules and folders. A database is left out, since it changes
 * all the time.
 */
const SOURCE_EXTENSIONS = new Set([".qwe", ".sql", ".js", ".mjs", ".cjs", ""]);

/** Hears of changes that are made outside the editor, as by `git switch`. Not every editor can report them. */
export class FolderWatcher {
  private readonly watchers = new Map<string, FSWatcher>();

  constructor(private readonly onChange: () => void) {}

  /** For a folder that is not there yet, the one in which it would appear is watched. */
  add(folder: string): void {
    if (this.watchers.has(folder)) return;
    if (!existsSync(folder)) {
      if (dirname(folder) !== folder) this.add(dirname(folder));
      return;
    }
    const forget = () => {
      this.watchers.get(folder)?.close();
      this.watchers.delete(folder);
    };
    try {
      const watcher = watch(folder, { persistent: false }, (_, name) => {
        // The folder itself was removed or replaced, and its watcher hears no more.
        if (name === basename(folder)) forget();
        if (name === null || (SOURCE_EXTENSIONS.has(extname(name)) && !name.startsWith("."))) this.onChange();
      });
      this.watchers.set(folder, watcher.on("error", forget));
    } catch {
      // The system has no watches left, or the folder cannot be read. Its files are still read again after each edit.
    }
  }
}
